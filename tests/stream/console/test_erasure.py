"""Erasures of posts that have left the workers' caches, and the export of plain verdicts."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from ccc_core.records.decisions import Ancestor, Context, Erased, author_key
from ccc_export.data.reader import read_examples
from ccc_stream.console.store import queue
from tests.stream.console.records import decision, withdrawal


def notice(**erased):
    return withdrawal("none").model_copy(
        update={"erased": Erased(before=datetime.now(UTC), **erased)}
    )


def post(id, author="ann", site="one.example", **changes):
    return decision(id, metadata={"author": author, "url": f"https://{site}/t/1"}, **changes)


def waiting(console):
    return {each.comment_id for each in queue.first(console.db, queue.Filter(), 100)}


def test_an_author_s_old_posts_go_with_their_verdict_s_name_and_from_above_replies(console):
    console.hear(post("judged", "ann_of_elm_street"))
    console.moderator().press("r", "t")
    above = Ancestor(id="allowed", text="said long ago", author="ann_of_elm_street")
    console.hear(post("reply", "bob", context=Context(status="found", ancestors=[above])))
    console.hear(*console.outbox(), topic="ccc.verdicts")

    console.hear(notice(author_key=author_key("ann_of_elm_street")), topic="ccc.sample")
    assert waiting(console) == {"reply"}
    for gone in (b"words of judged", b"said long ago", b"ann_of_elm_street"):
        assert gone not in console.bytes_on_disk()


@pytest.mark.parametrize(
    ("erased", "gone"),
    [
        ({"thread_id": "u"}, {"elsewhere"}),
        ({"author_key": author_key("ann"), "id_scope": "two.example"}, {"other site"}),
        ({"author_key": author_key("ann")}, {"plain", "elsewhere", "other site"}),
    ],
)
def test_only_what_is_meant_goes(console, erased, gone):
    later = post("later", decided_at=datetime.now(UTC) + timedelta(hours=1))
    console.hear(post("plain"), post("elsewhere", thread_id="u"), post("bob's", "bob"), later)
    console.hear(post("other site", site="two.example"), decision("anonymous"))
    before = waiting(console)
    console.hear(notice(**erased), topic="ccc.sample")
    assert before - waiting(console) == gone


@pytest.mark.parametrize("own", [None, "a.example"])
@pytest.mark.parametrize(
    ("erased", "left"),
    [({}, "b.example/5"), ({"id_scope": "b.example", "prefixed": True}, "5")],
)
def test_an_erasure_stays_on_its_site_where_posts_have_no_address(console, erased, left, own):
    ann = {"metadata": {"author": "ann"}}
    console.hear(decision("5", id_scope=own, **ann))
    console.hear(decision("b.example/5", id_scope="b.example", **ann))
    console.hear(notice(author_key=author_key("ann"), **erased), topic="ccc.sample")
    assert waiting(console) == {left}


def test_a_parent_text_with_no_id_goes_from_a_judged_reply(console):
    given = Context(status="found", ancestors=[Ancestor(id=None, text="said long ago")])
    console.hear(first := decision("r", parent_id=None, context=given))
    console.moderator().press("r", "t")
    assert b"said long ago" in console.bytes_on_disk()
    changes = {"decision_id": "again", "revision": 9, "context": Context(status="deleted")}
    console.hear(withdrawal("r", 9, "superseded"), first.model_copy(update=changes))
    assert b"said long ago" not in console.bytes_on_disk()


def test_plain_verdicts_are_exported_for_training(console, tmp_path):
    console.hear(
        decision("a", text="=rude", toxicity=0.9), decision("b"), decision("c", toxicity=0)
    )
    (moderator := console.moderator()).press("r", "t", "h")
    exported = moderator.request("/verdicts.csv").source
    assert next(csv.DictReader(io.StringIO(exported)))["parent_text"] == "words of the parent"
    (file := tmp_path / "verdicts.csv").write_text(exported, newline="")
    assert [(p.text, p.labels) for p in read_examples(file)] == [
        ("=rude", {"toxicity": 1}),
        ("words of b.", {"toxicity": 0}),
    ]
