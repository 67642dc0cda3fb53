import json

import pytest

from ccc_core import Policy, Router, reader
from ccc_core.errors import BadRecord
from ccc_core.markup import read_post
from tests.support.scorers import KeywordScorer
from tests.support.sources import parsed, samples

ROOT, REPLY, EDITED = samples("mastodon")


def routed(*documents, **options):
    router = Router(KeywordScorer(), Policy(review_budget=1))
    return router.route(documents, reader("mastodon", **options))


def report(*statuses, by="40", comment="rude", event="report.created"):
    fields = {"id": "3", "comment": comment, "statuses": statuses, "target_account": {"id": "32"}}
    return {"event": event, "object": fields | {"account": {"id": by, "email": "a@b.example"}}}


def test_a_warning_a_poll_and_a_description_are_read_as_plain_text():
    media = [{"description": None}, {"description": "<blockquote>a tray</blockquote>"}]
    event = parsed("mastodon", ROOT | {"spoiler_text": "a <b> c", "media_attachments": media})
    assert read_post(event.text, event.markup).own.split("\n\n") == [
        "a <b> c",
        "Which compost do you use for seedlings?",
        "Peat-free",
        "Home-made",
        "<blockquote>a tray</blockquote>",
    ]


@pytest.mark.parametrize(
    "documents",
    [[ROOT, REPLY, EDITED], [{"ancestors": [ROOT], "descendants": [REPLY, EDITED["object"]]}]],
)
def test_a_reply_to_a_reply_has_its_thread_and_its_ancestors(documents):
    decision = routed(*documents)[EDITED["object"]["id"]]
    assert decision.thread_id == ROOT["id"]
    assert [each.author for each in decision.context.ancestors] == ["bob@far.example", "ann"]
    assert decision.metadata["url"] == EDITED["object"]["url"]


def test_a_retried_webhook_does_not_take_an_edit_back():
    first = EDITED["object"] | {"edited_at": None, "content": "<p>Old words</p>"}
    (decision,) = routed(EDITED, {"event": "status.updated", "object": first}).values()
    assert decision.text == "Thanks, I will try that."


@pytest.mark.parametrize(
    "document",
    [
        REPLY | {"content": "", "reblog": ROOT},
        {"event": "account.created", "object": {"id": "31"}},
        report(REPLY, event="report.updated"),
        report(REPLY, comment="ccc-router: status 2 was judged toxic"),
        report(),
    ],
)
def test_what_is_no_post_is_skipped(document):
    assert routed(document) == {}


@pytest.mark.parametrize("visibility", ["private", "direct", "limited"])
def test_a_private_status_is_read_only_if_that_is_asked_for(visibility):
    status = REPLY | {"visibility": visibility}
    for document in (status, {"event": "status.created", "object": status}, report(status)):
        assert routed(document) == {}
        assert routed(document, private_messages=True).keys() == {REPLY["id"]}


def test_a_report_brings_its_statuses_and_counts_once_for_each_reporter():
    decisions = routed(report(ROOT, REPLY), report(REPLY), report(REPLY, by="41"))
    assert {name: each.reports for name, each in decisions.items()} == {
        ROOT["id"]: 1,
        REPLY["id"]: 2,
    }
    assert "a@b.example" not in json.dumps([each.metadata for each in decisions.values()])


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"id": "1", "in_reply_to_id": None}, "content is missing"),
        ({"event": "status.created", "object": None}, "object is missing"),
        ({"event": "report.created", "object": {}}, "object.statuses is missing"),
        (ROOT | {"visibility": "circle"}, "visibility is none of"),
        (ROOT | {"poll": {"options": [{}]}}, "title"),
        (samples("lemmy")[0], "looks like lemmy"),
    ],
)
def test_a_bad_record_names_its_fault(document, cause):
    with pytest.raises(BadRecord, match=cause):
        parsed("mastodon", document)
