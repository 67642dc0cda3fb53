"""Google's batches, written by hand. `test_clients.py` sends those of Google's own client."""

import email
import json
from contextlib import closing
from http.client import HTTPConnection

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import REGISTRY

from ccc_core.rollout.lineup import Lineup
from tests.stream.serve.servers import (
    ANALYZE,
    KEYS,
    SUGGEST,
    FullScorer,
    HeldScorer,
    analysis,
    serve_in_thread,
)
from tests.support import eventually

MIXED = {"Content-Type": "multipart/mixed; boundary=edge"}


def call(text="calm", path=ANALYZE, header="Accept: */*"):
    return (
        f"POST {path} HTTP/1.1\r\n{header}\r\n\r\n{json.dumps(analysis(text), ensure_ascii=False)}"
    )


def batch(*calls, kind="application/http"):
    parts = (
        f"--edge\r\nContent-Type: {kind}\r\nContent-ID: <item{number}>\r\n\r\n{each}\r\n"
        for number, each in enumerate(calls)
    )
    return f"{''.join(parts)}--edge--\r\n".encode()


def answers(reply):
    """The status and the document of each part, by its id."""
    assert reply.status == 200, reply.body
    head = f"Content-Type: {reply.headers['Content-Type']}\r\n\r\n"
    texts = {
        part["Content-ID"]: part.get_payload()
        for part in email.message_from_string(head + reply.body).get_payload()
    }
    return {
        id: (int(text.split()[1]), json.loads(text.partition("\r\n\r\n")[2]))
        for id, text in texts.items()
    }


def statuses(reply):
    return [status for status, _ in answers(reply).values()]


def test_a_bad_part_spoils_no_other_and_each_is_counted(api):
    def counts():
        series = [("batch", "200"), ("analyze", "200"), ("analyze", "500"), ("suggestscore", "400")]
        name = "ccc_serve_requests_total"
        return [REGISTRY.get_sample_value(name, {"method": m, "code": c}) for m, c in series]

    calls = [
        (call("toxic café 🌻"), 200),
        ("", 400),
        (call(""), 400),
        (call("poison"), 500),
        (call(path="/batch"), 404),
        (call().replace("POST", "GET"), 404),
        (call(path=SUGGEST), 400),
        (call(path=f"/behind/a/proxy{ANALYZE}"), 200),
    ]
    before = counts()
    reply = api.send("/batch", batch(*(each for each, _ in calls)), MIXED)
    assert [now - then for now, then in zip(counts(), before, strict=True)] == [1, 2, 1, 1]
    assert statuses(reply) == [status for _, status in calls]
    assert answers(reply)["<response-item0>"][1] == api.analyze("toxic café 🌻").body


def test_a_key_counts_for_its_own_part_or_for_all_that_have_none(real):
    good, bad = (call(path=f"{ANALYZE}?key={key}") for key in (KEYS[0], "wrong"))
    in_header = call(header=f"x-goog-api-key: {KEYS[1]}")
    body = batch(good, in_header, bad, call())
    assert statuses(real.send("/batch", body, MIXED)) == [200, 200, 400, 403]
    assert statuses(real.send(f"/batch?key={KEYS[0]}", body, MIXED)) == [200, 200, 400, 200]
    assert real.send("/batch", batch(call()), MIXED).status == 403
    assert "key not valid" in real.send("/batch", batch(bad), MIXED).message


def test_batches_that_have_shown_no_key_cannot_fill_the_queue():
    with serve_in_thread(Lineup(FullScorer()), api_keys=KEYS[0], serve_requests=4) as api:
        keyed = batch(call(path=f"{ANALYZE}?key={KEYS[0]}"))
        with closing(HTTPConnection("127.0.0.1", api.port)) as slow:
            slow.request("POST", "/batch", b"--", MIXED | {"Content-Length": "100"})
            eventually(lambda: REGISTRY.get_sample_value("ccc_serve_requests_in_hand"), pause=0.01)
            assert api.send("/batch", keyed, MIXED).status == 429
            assert api.send(f"/batch?key={KEYS[0]}", keyed, MIXED).status == 200
        eventually(lambda: api.send("/batch", keyed, MIXED).status == 200, pause=0.01)


def test_a_slow_part_runs_out_of_time_alone():
    scorer = HeldScorer()
    with serve_in_thread(Lineup(scorer), serve_seconds=1) as api:
        api.analyze("calm")
        reply = api.send("/batch", batch(call("hold on a while"), call("calm")), MIXED)
        scorer.release.set()
    assert statuses(reply) == [504, 200]


@pytest.mark.parametrize(
    ("body", "headers", "status", "words"),
    [
        (batch(*[call()] * 101), MIXED, 413, "100 requests (CCC_SERVE_BATCH)"),
        (batch("\n" * 20_000), MIXED, 413, "20,000 lines"),
        (b"", MIXED | {"Content-Length": 2**22}, 413, "CCC_SERVE_BYTES"),
        (batch(call()), {"Content-Type": "application/json"}, 400, "multipart/mixed"),
        (batch(call()), {"Content-Type": "multipart/mixed"}, 400, "boundary"),
        (
            batch(call()),
            {"Content-Type": "multipart/mixed; boundary*=a; boundary*0=b"},
            400,
            "Type",
        ),
        (batch(), MIXED, 400, "no part"),
    ],
    ids=["parts", "lines", "bytes", "type", "no boundary", "two boundaries", "empty"],
)
def test_a_batch_that_is_refused_whole(api, body, headers, status, words):
    reply = api.send("/batch", body, headers)
    assert (reply.status, words in reply.message) == (status, True)


def test_the_largest_batch_is_taken_and_nested_parts_are_not_opened(api):
    assert statuses(api.send("/batch", batch(*[call()] * 100), MIXED)) == [200] * 100
    nested = batch("Content-Type: message/rfc822\r\n\r\n" * 3000, kind="message/rfc822")
    assert statuses(api.send("/batch", nested, MIXED)) == [404]


@given(
    st.integers(len("--edge\r\n"), len(batch(call())) - 20),
    st.integers(0, 5),
    st.binary(max_size=5),
)
def test_damage_to_one_part(api, start, length, patch):
    body = batch(call(), call("toxic"))
    reply = api.send("/batch", body[:start] + patch + body[start + length :], MIXED)
    assert max(statuses(reply)) < 500
    assert answers(reply)["<response-item1>"][0] == 200
