"""Any history, any crashes, any order of topics: each live comment ends with its newest text."""

import re
from dataclasses import dataclass
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccc_core import limits
from ccc_core.events.envelope import Arrival, Source
from ccc_core.events.event import ERASURES, Event
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy import Policy
from ccc_core.standing import standing_decisions
from ccc_core.threads.cache import Cache, comment_key
from ccc_core.threads.copies import forget_parents, has_unlisted_replies, take_unlisted_copies
from ccc_core.threads.erasure import erase
from ccc_core.threads.join import join
from tests.support.effort import examples
from tests.support.routing import addressed
from tests.support.scorers import ArbitraryScorer

PARENTS = {"root": None, "reply": "root", "leaf": "reply"}
NO_THREAD = {"thread_id": None}
FATES = [st.just(True), st.just(False), st.booleans()]
ACTIONS = ["create", "edit", "edit", "delete", "restore", "repeat", "snapshot", "delete anywhere"]
ACTIONS += ["report", "delete_thread", "erase_author"]
AUTHORS = {"root": "ann", "reply": "bob", "leaf": "ann"}


@dataclass
class Truth:
    """What the forum knows of one comment. It shares no code with the join."""

    text: str | None = None
    time: int = 0
    deleted: bool = False
    id_is_free: bool = False
    announced: bool = False
    current: bool = False
    """False when its newest text came in a snapshot row, which is not decided."""
    erased: str | None = None
    reports: int = 0
    deleted_until: int = 0
    """No text of it from before this time may be left."""


def is_erasing(events):
    return any(event["action"] in ERASURES for event in events)


@st.composite
def histories(draw):
    truths = {name: Truth() for name in PARENTS}
    events = []
    # Few kinds in one history make their rare orders likely.
    names, actions = (st.lists(st.sampled_from(list(of)), min_size=1) for of in (PARENTS, ACTIONS))
    steps = st.tuples(st.sampled_from(draw(names)), st.sampled_from(["create", *draw(actions)]))
    for time, (name, action) in enumerate(draw(st.lists(steps, min_size=2, max_size=10)), 1):
        truth = truths[name]
        event = {"id": name, "thread_id": "t", "parent_id": PARENTS[name]}
        if action == "repeat":
            earlier = [e for e in events if e["id"] == name and e["action"] in ("create", "edit")]
            # A version from a deleted spell that is newer than the restore has no right answer.
            earlier = [e for e in earlier if e["updated_at"] <= truth.time and not e["snapshot"]]
            if earlier:
                events.append(draw(st.sampled_from(earlier)))
        elif action == "report":
            if truth.text is not None:
                truth.reports += 1
                truth.current = truth.announced = not truth.deleted
                events.append(event | {"action": action})
        elif action in ERASURES:
            for other, each in truths.items():
                is_meant = action == "delete_thread" or AUTHORS[other] == AUTHORS[name]
                if is_meant and each.text is not None:
                    each.deleted, each.erased = True, each.erased or action
                    each.deleted_until = time
            events.append({"id": None, "action": action, "thread_id": "t", "author": AUTHORS[name]})
        elif truth.erased or (truth.text is None and truth.deleted and is_erasing(events)):
            continue  # What brings an erased post back has tests of its own.
        elif action.startswith("delete"):
            truth.deleted, truth.id_is_free = True, truth.id_is_free or action != "delete"
            truth.deleted_until = time
            events.append(event | {"action": "delete"} | ({} if action == "delete" else NO_THREAD))
        else:
            text, snapshot = f"{name} at {time}", action == "snapshot"
            reuses_id = truth.id_is_free and action in ("create", "snapshot")
            if not truth.deleted or action == "restore" or reuses_id:
                truth.announced &= not truth.deleted
                truth.reports *= not truth.deleted
                truth.text, truth.time, truth.deleted, truth.id_is_free = text, time, False, False
                truth.current = not snapshot
                truth.announced |= truth.current
            action = "create" if snapshot else action
            if (parent := truths.get(PARENTS[name])) and not parent.deleted and draw(st.booleans()):
                event["parent_text"] = parent.text
            events.append(
                event | {"action": action, "text": text, "updated_at": time, "snapshot": snapshot}
            )
    return events, truths


class Recording(dict):
    """A store that remembers its writes, so that a crash can lose some."""

    def __init__(self, durable):
        super().__init__(durable)
        self.writes = []

    def __setitem__(self, key, value):
        super().__setitem__(key, value)
        self.writes.append((key, value))


def steps_of(store, arrival, offset):
    cache, is_erasure = Cache(store), arrival.event.action in ERASURES
    steps = [] if is_erasure else join(cache, arrival, offset)
    if is_erasure or has_unlisted_replies(cache, arrival):
        entries = sorted(each for each in store.items() if each[0] > comment_key(""))
        take = erase if is_erasure else take_unlisted_copies
        steps += take(cache, arrival, entries, offset).steps
    return steps


def run_with_crashes(arrivals, data, policy):
    """Returns each topic's records, and the cache. Every life but the last ends in a crash."""
    durable, topics, committed = {}, {}, 0
    for crashes_left in range(data.draw(st.integers(1, 3), "crashes"), -1, -1):
        scorer = ArbitraryScorer(data.draw(st.sampled_from("ab"), "model"))
        store, pipeline = Recording(durable), Pipeline(lambda _, scorer=scorer: scorer, policy)
        reached = acked = len(arrivals)
        if crashes_left:
            reached -= data.draw(st.integers(0, reached - committed), "not reached")
            acked = data.draw(st.integers(committed, reached), "acked")
        write_survives, output_survives = (data.draw(st.sampled_from(FATES)) for _ in range(2))
        for offset in range(committed, reached):
            store.writes.clear()
            pairs = addressed(pipeline, steps := steps_of(store, arrivals[offset], offset))
            if offset < acked:
                forget_parents(Cache(store), steps)
            outputs = [(topic, record) for record, to in pairs for topic in to]
            durable.update(w for w in store.writes if offset < acked or data.draw(write_survives))
            for topic, record in outputs:
                if topic != "sample" and (offset < acked or data.draw(output_survives)):
                    topics.setdefault(topic, []).append(record)
        committed = acked
    return topics, store


def interleave(topics, data):
    turns = data.draw(st.permutations([topic for topic in topics for _ in topics[topic]]))
    readers = {topic: iter(records) for topic, records in topics.items()}
    return [next(readers[topic]) for topic in turns]


def arrivals_of(events, clock=lambda offset: 0):
    return [
        Arrival.of(event, Source(topic="comments", offset=n, timestamp_ms=clock(n)))
        for n, event in enumerate(map(Event.model_validate, events))
    ]


@pytest.mark.parametrize("most_copies", [limits.WAITING_REPLIES, 0])
@examples(1500)
@given(histories(), st.data())
def test_each_live_comment_ends_with_one_route_on_its_newest_text(most_copies, history, data):
    events, truths = history
    # Metadata tells which text was decided, also on the allow topic.
    # Times are after the clock's, as those of posts that are written after an erasure are.
    events = [e | {"updated_at": 2 * 10**9 + e["updated_at"]} if "text" in e else e for e in events]
    marked = (
        event | {"metadata": {"text": event.get("text"), "author": AUTHORS.get(event["id"])}}
        for event in events
    )
    # Producers' clocks may stand still, or run backwards.
    pace = data.draw(st.sampled_from([0, 1, -1]), "clock")
    arrivals = arrivals_of(marked, lambda offset: 1_790_000_000_000 + pace * offset)
    # The first stage can crash too, and then sends its last records again.
    arrivals += arrivals[len(arrivals) - data.draw(st.integers(0, len(arrivals)), "repeated") :]
    with patch.object(limits, "WAITING_REPLIES", most_copies):
        topics, store = run_with_crashes(arrivals, data, Policy(review_budget=0.4))
    standing = standing_decisions(interleave(topics, data))

    cached = b"".join(store.values()).decode()
    for name, truth in truths.items():
        left = [int(time) for time in re.findall(rf"{name} at (\d+)", cached)]
        assert all(time > truth.deleted_until and not truth.deleted for time in left)
        if truth.deleted or truth.text is None:
            assert name not in standing
        elif truth.current:
            assert standing[name].metadata["text"] == truth.text
            assert standing[name].reports == truth.reports
        elif truth.announced:
            assert name in standing
    shown = {each.id for one in standing.values() for each in one.context.ancestors}
    assert not any(truths[name].erased == "erase_author" for name in shown)


@examples(300)
@given(st.permutations(list(PARENTS)), st.lists(st.sampled_from(list(PARENTS))), st.data())
def test_a_reply_under_review_ends_with_its_parent(order, edited, data):
    events = [
        {"id": name, "thread_id": "t", "parent_id": PARENTS[name], "text": name, "action": action}
        for names, action in ((order, "create"), (edited[:3], "edit"))
        for name in names
    ]
    topics, _ = run_with_crashes(arrivals_of(events), data, Policy(review_budget=1))
    standing = standing_decisions(interleave(topics, data))
    assert [standing[name].context.status for name in PARENTS] == ["root", "found", "found"]
