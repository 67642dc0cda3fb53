"""What each kind of event does to the cache, and which records it causes."""

from datetime import timedelta

import pytest

from ccc_core import limits, standing_decisions
from ccc_core.errors import CccError
from ccc_core.events.envelope import Arrival, Source
from ccc_core.events.event import Event
from ccc_core.records.decisions import ROUTES
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy import Policy
from ccc_core.threads.cache import Cache, Expiry
from ccc_core.threads.copies import forget_parents
from ccc_core.threads.join import join
from tests.support.events import comment, delete, minute
from tests.support.routing import addressed
from tests.support.scorers import KeywordScorer, ThreadScorer

EVERYWHERE = (*ROUTES, "sample")


class Partition:
    def __init__(self, **policy):
        self.now, self.offset, self.store = 0, 0, {}
        self.cache = Cache(self.store, Expiry(clock=lambda: self.now))
        self.pipeline = Pipeline(lambda _: KeywordScorer(), Policy(**policy))

    def dispatch(self, event, published=None, source=None, **flags):
        self.offset += 1
        source = Source(topic="comments", offset=published or self.offset, **source or {})
        arrival = Arrival(event=Event(**event), source=source, **flags)
        steps = join(self.cache, arrival, self.offset)
        forget_parents(self.cache, steps)
        return addressed(self.pipeline, steps)

    def send(self, event, **options):
        return [
            (record.comment_id, record.reason if record.route == "withdrawn" else record.route, to)
            for record, to in self.dispatch(event, **options)
        ]

    def last(self, event, **options):
        return self.dispatch(event, **options)[-1][0]


@pytest.fixture
def partition():
    return Partition()


def test_an_edit_withdraws_from_the_other_two_topics(partition):
    assert partition.send(comment("a")) == [("a", "allow", ("allow",))]
    assert partition.send(comment("a", text="toxic", action="edit")) == [
        ("a", "superseded", ("review_thread", "allow")),
        ("a", "review_post", ("review_post",)),
    ]


def test_a_repeat_has_the_same_decision_id_and_an_edit_has_another(partition):
    first, repeat = (partition.last(comment("a")) for _ in range(2))
    edit = partition.last(comment("a", text="other words", action="edit"))
    assert first.decision_id == repeat.decision_id != edit.decision_id
    assert [record.revision for record in (first, repeat, edit)] == [1, 2, 3]


@pytest.mark.parametrize(
    ("held", "older"),
    [
        ({"updated_at": minute(2)}, {"updated_at": minute(1), "action": "edit"}),
        ({"created_at": minute(0), "updated_at": minute(2)}, {"created_at": minute(1)}),
        ({"created_at": minute(0), "action": "edit"}, {"created_at": minute(0)}),
        ({"action": "edit"}, {"created_at": minute(0)}),
    ],
)
def test_an_older_version_changes_nothing(partition, held, older):
    partition.send(comment("a", **held))
    before = dict(partition.store)
    assert partition.send(comment("a", text="toxic", **older)) == []
    assert partition.store == before


def test_equal_versions_keep_the_order_of_publishing(partition):
    partition.send(comment("a", action="edit"), published=9)
    assert partition.send(comment("a", text="toxic", action="edit"), published=8) == []


def test_an_edit_with_no_time_or_parent_keeps_both(partition):
    partition.send(comment("a", "p", updated_at=minute(5)))
    assert partition.last(comment("a", text="toxic", action="edit")).parent_id == "p"
    assert partition.send(comment("a", action="edit", updated_at=minute(4))) == []


def test_a_delete_erases_the_text_and_keeps_later_versions_out(partition):
    partition.send(comment("a", text="private words", metadata={"author": "private name"}))
    for _ in range(2):
        assert partition.send(delete("a")) == [("a", "deleted", EVERYWHERE)]
    assert partition.send(comment("a", text="private", action="edit", updated_at=minute(9))) == []
    assert b"private" not in b"".join(partition.store.values())


def test_a_restore_outranks_a_delete_that_was_published_before_it(partition):
    partition.send(comment("a", updated_at=minute(5)), published=1)
    assert partition.last(comment("a", action="restore", created_at=minute(0)), published=3)
    assert partition.send(delete("a"), published=2) == []


def test_a_snapshot_row_does_not_swallow_the_replay_of_an_earlier_event(partition):
    row = comment("a", text="toxic now", updated_at=minute(5))
    assert partition.send(row, published=2, silent=True) == []
    assert partition.last(comment("a", created_at=minute(0)), published=1).text == "toxic now"


def test_a_text_that_comes_back_is_a_new_decision_and_its_redelivery_is_not(partition):
    history = [
        comment("a", text="A"),
        comment("a", text="B", action="edit"),
        comment("a", text="A", action="edit"),
        *[delete("a"), comment("a", text="A", action="restore")] * 2,
        delete("a", thread=None),
        comment("a", text="A", recreate=True),
        delete("a", thread=None),
    ]
    ids = [
        {partition.last(event, published=number).decision_id for _ in range(2)}
        for number, event in enumerate(history, start=1)
    ]
    assert [len(each) for each in ids] == [1] * len(history)
    assert len(set.union(*ids)) == len(history)


@pytest.mark.parametrize("later", [comment("a", text="toxic", action="edit"), delete("a")])
@pytest.mark.parametrize(("where", "counts"), [(0, True), (1, False)])
def test_a_slow_clock_matters_only_between_partitions(partition, later, where, counts):
    partition.send(comment("a", action="restore"), source={"timestamp_ms": 9000})
    assert bool(partition.send(later, source={"timestamp_ms": 1000, "partition": where})) == counts


@pytest.mark.parametrize(
    ("thread", "times", "after", "comes_back"),
    [
        (None, {}, {"text": "new"}, True),
        (None, {}, {"text": "first"}, False),
        (None, {}, {"text": "last"}, False),
        (None, {}, {"text": "new", "action": "edit"}, False),
        (None, {}, {"text": "last", "action": "restore"}, True),
        (None, {"created_at": minute(5)}, {"text": "first", "created_at": minute(6)}, True),
        (None, {"created_at": minute(5)}, {"text": "new", "created_at": minute(4)}, False),
        ("t", {}, {"text": "new"}, False),
        ("t", {}, {"text": "first", "recreate": True}, True),
    ],
)
def test_a_deleted_id_takes_a_new_post_but_no_late_copy(
    partition, thread, times, after, comes_back
):
    history = [
        comment("a", "p", text="first", **times),
        comment("a", text="last", action="edit"),
        delete("a", thread=thread),
        comment("a", **after),
    ]
    records = [record for event in history for record, _ in partition.dispatch(event)]
    assert ("a" in standing_decisions(records)) == comes_back


def test_a_new_post_under_an_old_id_has_no_parent_of_the_old_one(partition):
    partition.send(comment("a", "p"))
    partition.send(delete("a"))
    assert partition.last(comment("a", recreate=True)).context.status == "root"


def test_a_delete_with_no_thread_outranks_every_partition_until_the_id_is_used_again():
    old, home, new = Partition(), Partition(), Partition()
    old.offset, home.offset = 5_000_000, 9_000_000

    def at(published):
        return {"published": published, "source": {"timestamp_ms": 1_790_000_000_000 + published}}

    def deleted(published):
        sent = (
            each.dispatch(delete("a", thread=None), broadcast=each is not home, **at(published))
            for each in (old, home, new)
        )
        return [record for pairs in sent for record, _ in pairs]

    records = [old.last(comment("a"), **at(1)), *deleted(2)]
    assert standing_decisions(records) == {}
    records.append(new.last(comment("a", thread="other", text="toxic"), **at(3)))
    old.offset, home.offset = old.offset + 100, home.offset + 100
    assert standing_decisions(records + deleted(2))["a"].thread_id == "other"
    assert standing_decisions(records + deleted(4)) == {}


def test_a_late_parent_can_raise_and_lower_a_route_when_the_model_reads_parents(partition):
    partition.pipeline = Pipeline(lambda _: ThreadScorer(), Policy())
    partition.send(comment("calm", "p"))
    partition.send(comment("agreeing", "p", text="agreed"))
    again = partition.dispatch(comment("p", text="hateful"), silent=True)
    decided = {r.comment_id: r.scores.in_context for r, _ in again if r.route != "withdrawn"}
    assert decided == {"calm": 0.1, "agreeing": 0.9}
    for name in decided:
        told = [topic for record, topics in again if record.comment_id == name for topic in topics]
        assert sorted(told) == sorted(ROUTES)


def test_only_the_partition_that_holds_the_comment_answers_a_broadcast(partition):
    partition.send(comment("held"))
    for _ in range(2):
        assert partition.send(delete("held", thread=None), broadcast=True) != []
        assert partition.send(delete("elsewhere", thread=None), broadcast=True) == []
    assert partition.send(comment("elsewhere"), published=1) == []


def test_a_late_parent_sends_only_the_replies_under_review(partition):
    for name, text in (("calm", "fine"), ("flagged", "fine"), ("gone", "sensitive")):
        assert partition.last(comment(name, "p", text=text)).context.status == "missing"
    partition.send(comment("flagged", "p", text="sensitive now", action="edit"))
    partition.send(delete("gone"))

    ((again, _),) = partition.dispatch(comment("p", text="the parent"), silent=True)
    assert (again.comment_id, again.text, again.revision) == ("flagged", "sensitive now", 6)
    assert again.context.ancestors[0].text == "the parent"
    assert {name for name, *_ in partition.send(comment("p", action="edit"))} == {"p"}


def test_a_missing_parent_keeps_100_replies_and_counts_the_rest(partition):
    for number in range(103):
        partition.send(comment(f"r{number}", "p", text="sensitive"))
    assert partition.cache.waiting_for("p").turned_away == 3
    assert len(partition.send(comment("p"))) == 1 + 100


def test_the_status_of_each_kind_of_parent(partition):
    for event in (
        comment("here"),
        comment("away", thread="other"),
        comment("gone"),
        delete("gone"),
    ):
        partition.send(event)

    def status(parent, **more):
        return partition.last(comment(f"reply-{partition.offset}", parent, **more)).context.status

    assert [status(parent) for parent in (None, "here", "away", "never", "gone")] == [
        "root",
        "found",
        "missing",
        "missing",
        "deleted",
    ]
    assert status("never", parent_text="given") == "found"
    assert status("gone", parent_text="given") == "deleted"


def test_ancestors_are_capped_in_number_and_length(partition):
    for number in range(8):
        partition.send(comment(number, number - 1, text="x" * (limits.ANCESTOR_CHARS + number - 6)))
    ancestors = partition.last(comment("leaf", 7, text="sensitive")).context.ancestors
    assert [(a.id, a.truncated) for a in ancestors] == [(n, n == "7") for n in "76543"]
    assert len(ancestors[0].text) == limits.ANCESTOR_CHARS


def test_a_loop_of_parents_ends(partition):
    for name, parent in ("ab", "bc", "cb"):
        partition.send(comment(name, parent))
    ancestors = partition.last(comment("a", "b", action="edit")).context.ancestors
    assert [ancestor.id for ancestor in ancestors] == ["b", "c"]


def test_comments_expire_and_markers_outlive_them(partition):
    partition.send(comment("old"))
    partition.send(delete("gone"))
    partition.now = timedelta(days=31).total_seconds()
    assert partition.last(comment("a", "old")).context.status == "missing"
    assert partition.send(comment("gone")) == []


def test_a_sample_carries_text_and_weight_while_allow_carries_none():
    partition = Partition(sample_share=0.25)
    partition.send(comment("p"))
    sent = [d for number in range(400) for d in partition.dispatch(comment(number, "p"))]
    samples = [record for record, to in sent if to == ("sample",)]
    assert 75 < len(samples) < 125
    assert all(s.text and s.context.ancestors[0].text and s.sample_weight == 4 for s in samples)
    allowed = [record for record, to in sent if to == ("allow",)]
    assert [(a.text, a.context.ancestors[0].text) for a in allowed] == [(None, None)] * 400


VERSION_1 = {
    b"c:p": b'{"format_version":1,"id":"p","stored_at":0.0,"kind":"comment","thread_id":"t",'
    b'"parent_id":null,"text":"stored","markup":"plain","metadata":{},"version":{"written_at":null,'
    b'"is_edit":false,"position":[0,0]},"silent":false,"void_before":null}',
    b"c:gone": b'{"format_version":1,"id":"gone","stored_at":0.0,"kind":"marker","thread_id":"t",'
    b'"parent_id":null,"void_before":[0,0],"final":false}',
    b"w:late": b'{"format_version":1,"id":"late","stored_at":0.0,"kind":"waiting","replies":["r"],'
    b'"turned_away":0,"answered_at":null}',
}


def test_entries_of_format_version_1_open(partition):
    partition.store.update(VERSION_1)
    assert partition.cache.comment("p").text == "stored"
    assert partition.send(comment("gone")) == []
    assert partition.cache.waiting_for("late").replies == ("r",)


def test_an_entry_of_a_later_version_stops_the_worker(partition):
    partition.store[b"c:p"] = VERSION_1[b"c:p"].replace(b'version":1', b'version":2')
    with pytest.raises(CccError, match="format version 1"):
        partition.send(comment("a", "p"))
