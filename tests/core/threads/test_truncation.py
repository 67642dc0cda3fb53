"""A truncated table, over several partitions, through crashes and with ids that are used again."""

from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccc_core import Policy, Router
from ccc_core.events.envelope import Arrival, Source, Truncation
from ccc_core.events.event import Event
from ccc_core.formats import reader
from ccc_core.routing.pipeline import Pipeline
from ccc_core.standing import standing_decisions
from ccc_core.threads.cache import Cache, Expiry, comment_ids
from ccc_core.threads.join import join
from ccc_core.threads.truncation import truncate
from tests.support.effort import examples
from tests.support.routing import addressed
from tests.support.scorers import KeywordScorer

PIPELINE = Pipeline(lambda _: KeywordScorer(), Policy())
THREADS = "0", "1"
DAY = 86_400


def source(offset):
    return Source(topic="comments", offset=offset, timestamp_ms=1_790_000_000_000 + offset)


def truncation(offset):
    return Truncation(kind="truncation", source=source(offset))


def row(offset, id, thread, **fields):
    # A table that is loaded again may hold older rows than before.
    fields = {"text": f"text {offset}", "created_at": 1_790_000_000 - offset} | fields
    event = Event(id=id, thread_id=thread, metadata={"offset": offset}, **fields)
    return Arrival(event=event, source=source(offset))


@st.composite
def histories(draw):
    """The input topic, and each row that is in the table at the end, with its last change."""
    table, log = {}, []
    steps = st.tuples(st.sampled_from("abc*"), st.sampled_from(THREADS), st.booleans())
    for offset, (id, thread, deletes) in enumerate(draw(st.lists(steps, max_size=12))):
        if id == "*":
            table = {}
            log.append(truncation(offset))
        elif id not in table:
            table[id] = thread, offset
            log.append(row(offset, id, thread, recreate=True))
        elif deletes:
            del table[id]
            log.append(row(offset, id, None, action="delete"))
        else:
            table[id] = table[id][0], offset
            log.append(row(offset, id, table[id][0], action="edit", created_at=None))
    return log, {id: offset for id, (_, offset) in table.items()}


def test_a_reply_that_came_between_two_pages_loses_its_copy_of_a_truncated_parent():
    store = {}
    join(cache := Cache(store), row(0, "p", "0"), 0)
    truncate(cache, truncation(1), [], 1)
    join(cache, reply := row(2, "r", "0", parent_id="p"), 2)
    truncate(cache, truncation(1), comment_ids(store), 3)
    assert join(cache, reply, 4) == [], "its decision stands"
    assert b"text 2" in store[b"c:r"] and b"text 0" not in b"".join(store.values())


def copy_for(thread, item):
    if isinstance(item, Truncation) or item.event.thread_id == thread:
        return [item]
    return [] if item.event.thread_id else [item.model_copy(update={"broadcast": True})]


def run_partition(items, data, first_offset):
    """Pages hold one id, and queue behind the events. A crash loses a batch's writes or records."""
    store, sent, topic, offset = {}, [], deque(items), first_offset
    while topic:
        batch = [topic.popleft() for _ in range(data.draw(st.integers(1, len(topic)), "batch"))]
        for lost in (*data.draw(st.lists(st.sampled_from(["writes", "records"]), max_size=1)), ""):
            before, steps, rest = dict(store), [], []
            for number, item in enumerate(batch, offset):
                if isinstance(item, Arrival):
                    steps += join(Cache(store), item, number)
                    continue
                page = [id for id in sorted(comment_ids(store)) if id > item.after][:1]
                steps += truncate(Cache(store), item, page, number)
                rest += [item.model_copy(update={"after": id}) for id in page]
            if lost != "records":
                sent += [record for record, to in addressed(PIPELINE, steps) if to != ("sample",)]
                topic += rest
            if lost == "writes":
                store = before
        offset += len(batch)
    return sent, store


@examples(400)
@given(histories(), st.data())
def test_just_the_rows_that_are_in_the_table_keep_a_decision(history, data):
    log, table = history
    # The first stage can crash too, and then sends its last records again.
    log += log[len(log) - data.draw(st.integers(0, len(log)), "repeated") :]
    records = []
    for thread, first_offset in zip(THREADS, (0, 500), strict=True):
        items = [copy for item in log for copy in copy_for(thread, item)]
        sent, store = run_partition(items, data, first_offset)
        records += sent
        kept = {id for id in "abc" if hasattr(Cache(store).comment(id), "text")}
        assert kept <= table.keys()
    standing = standing_decisions(records)
    assert {id: each.metadata["offset"] for id, each in standing.items()} == table


def test_a_decision_that_outlived_its_cache_entry_in_a_crash_is_withdrawn_on_replay():
    insert = row(0, "a", "0")
    sent = join(Cache({}), insert, 0)
    # Of the batch's writes, only the truncation's marker survived.
    truncate(cache := Cache({}), truncation(1), [], 1)
    sent += join(cache, insert, 0)
    assert standing_decisions(record for record, _ in addressed(PIPELINE, sent)) == {}


def test_revisions_do_not_fall_once_a_marker_would_have_expired():
    now = [0]
    cache = Cache({}, Expiry(clock=lambda: now[0]))
    truncate(cache, truncation(0), [], 0)
    revisions = []
    for offset, day in enumerate([80, 160], 1):
        now[0] = day * DAY
        (case,) = join(cache, row(offset, "a", "0", action="edit"), offset)
        revisions.append(case.revision)
    assert revisions[0] < revisions[1]


@pytest.mark.parametrize(
    ("name", "wrap"),
    [
        ("debezium", lambda change: change),
        ("debezium", lambda change: {"schema": {}, "payload": change}),
        ("cloudevents", lambda c: {"specversion": "1.0", "type": "io.debezium.x", "data": c}),
    ],
)
def test_a_truncation_in_a_file_withdraws_what_came_before(name, wrap):
    def insert(id):
        return {"op": "c", "after": {"id": id, "thread_id": 1, "body": "Well said."}}

    changes = [insert(1), insert(2), {"op": "t"}, insert(2), insert(3), {"op": "m"}]
    assert set(Router(KeywordScorer()).route(map(wrap, changes), reader(name))) == {"2", "3"}
