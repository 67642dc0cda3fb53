import json

import jsonschema
import pytest

from ccc_core.rollout.lineup import Lineup
from ccc_stream.demo import SAMPLE_THREADS
from tests.stream.serve.servers import FullScorer, serve_in_thread
from tests.stream.serve.threads import by_thread, checked, routed, standing
from tests.support import ROOT, data_file
from tests.support.events import CALM, RUDE, comment, delete

AWKWARD = [
    comment("late", "root", thread="x", text="Exactly, well said."),
    comment("root", thread="x", text=f"<p>{RUDE}</p>", markup="html", metadata={"author": "a"}),
    comment("quote", "root", thread="x", text=f"> {RUDE}\n\nNo.", markup="markdown"),
    comment("deep", "quote", thread="x", text=RUDE),
    comment("orphan", "lost", thread="x", text=RUDE, parent_text=CALM),
    comment("edited", thread="x"),
    comment("edited", thread="x", text=RUDE, action="edit"),
    comment("gone", thread="x"),
    delete("gone", thread="x"),
    comment("under-gone", "gone", thread="x"),
]


def events_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_it_agrees_with_ccc_route(real):
    events = [*AWKWARD, *events_in(SAMPLE_THREADS)]
    expected = routed(events)
    assert len({each["route"] for each in expected.values()}) > 1
    assert checked(real, events) == expected

    thread = [event | {"snapshot": True} for event in AWKWARD[1:3]]
    *context, reply = real.check([*thread, AWKWARD[3]]).body
    assert context == [None, None]
    # A snapshot's rows are not scored, so they add nothing to the heat.
    assert reply["scores"]["heat"] != expected["deep"]["scores"]["heat"]
    reply["scores"]["heat"] = expected["deep"]["scores"]["heat"]
    assert standing([json.dumps(reply)]) == {"deep": expected["deep"]}
    assert standing([json.dumps(real.check(AWKWARD[4]).body)]) == {"orphan": expected["orphan"]}


def test_it_agrees_with_ccc_route_on_real_threads(real):
    threads = by_thread(events_in(data_file("wiki_threads.jsonl")))[::100]
    events = [event for thread in threads for event in thread]
    expected = routed(events)
    assert len(expected) > 25
    assert checked(real, events) == expected


def test_a_reply_is_decided_under_a_parent_that_comes_after_it(api):
    events = [comment("b", "a", text="agreed"), comment("a", text="hateful")]
    reply, parent = api.check(events).body
    assert (reply["comment_id"], reply["scores"]["in_context"]) == ("b", 0.9)
    assert (parent["comment_id"], parent["route"]) == ("a", "allow")


def test_nothing_is_remembered_between_requests(api):
    api.check(comment("a", text="hateful"))
    assert api.check(comment("b", "a")).body["context"]["status"] == "missing"


def test_a_text_that_was_cut_is_not_allowed(api):
    record = api.check(comment("a", text="calm " * 1000)).body
    assert (record["route"], record["reason"]) == ("review_post", "too_long")


def test_a_bad_event_fails_alone(api):
    bad, poison = {"id": "b", "thread_id": "t"}, comment("c", text="poison")
    good, *failed = api.check([comment("a"), bad, poison, 7]).body
    assert good["route"] == "allow"
    assert [each["error"]["code"] for each in failed] == [400, 500, 400]
    alone = api.check(bad)
    assert (alone.status, alone.body) == (400, failed[0])
    assert "text is missing" in alone.message


def test_the_servers_format_and_policy_apply():
    post = (ROOT / "tests/fixtures/events/reddit.jsonl").read_bytes().splitlines()[0]
    with serve_in_thread(Lineup(FullScorer()), format="reddit", toxicity_threshold=0.1) as api:
        assert api.check(post).body["route"] != "allow"
        assert api.check(comment("a"), "?native=true").body["route"] == "review_post"


@pytest.mark.parametrize(
    "events", [comment("a", text="toxic"), {}, [*AWKWARD, comment("s", snapshot=True)]]
)
def test_the_openapi_description_fits(api, events):
    description = api.send("/openapi.json").body
    operation = description["paths"]["/v1/check"]["post"]

    def fits(value, part):
        schema = part["content"]["application/json"]["schema"]
        return jsonschema.Draft202012Validator(description | schema).is_valid(value)

    reply = api.check(events, "?explain=true")
    assert description["servers"] == [{"url": api.url}]
    assert fits(events, operation["requestBody"]) == (reply.status == 200)
    assert fits(reply.body, operation["responses"][str(reply.status)])
    assert not fits({"route": "allow"}, operation["responses"]["200"])
