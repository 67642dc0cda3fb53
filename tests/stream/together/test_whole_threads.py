"""Heat and pile-ons in a worker, against `ccc route`, through any edits, deletes and erasures."""

import json
import random
from itertools import count
from unittest import mock

from hypothesis import given, note
from hypothesis import strategies as st

from ccc_core import Policy, Router, limits, read_record, standing_decisions
from ccc_stream.worker import route_stage
from tests.stream.together.programs import INPUT, NAMES, STEPS_OF_A_ROUND, Worker
from tests.stream.together.topics import Topics
from tests.support.events import appeal, by, delete, erase, minute, report
from tests.support.scorers import MoodScorer

AUTHORS = "victor", "annika", "bartek", "carmen", "dmitri"
WORDS = "sneers", "sneers", "sneers", "toxic", "calm", "sneers and cheers", "@victor sneers"
POLICY = Policy(heat_threshold=0.12, pile_on_minutes=15)
MOST_BYTES = 300 + 120 * limits.PILE_ON_POSTS


def history(chance, *, only_new=False):
    events = [by(AUTHORS[0], "root", text="calm", created_at=minute(0))]
    live = [*events]
    for number in range(1, chance.randint(5, 30)):
        post, words, now = chance.choice(live), chance.choice(WORDS), minute(number)
        kind = (
            "new" if only_new else chance.choice([*["new"] * 7, "edit", "edit", "complain", "go"])
        )
        if kind == "new":
            parent = chance.choice((live[0], live[0], post))["id"]
            live.append(
                by(chance.choice(AUTHORS), f"p{number}", parent, text=words, created_at=now)
            )
            events.append(live[-1])
        elif kind == "edit":
            events.append(post | {"action": "edit", "text": words, "updated_at": now})
        elif kind == "complain":
            events.append(chance.choice((report, appeal))(post["id"], created_at=now))
        elif post["metadata"] != live[0]["metadata"] and chance.random() < 0.5:
            events.append(erase(post["metadata"]["author"], created_at=now))
            live = [each for each in live if each["metadata"] != post["metadata"]]
        elif post is not live[0]:
            events.append(delete(post["id"]))
            live.remove(post)
    return events


def through_a_worker(events, chance, crashes):
    topics = Topics(chance, count(2e9).__next__)
    worker = Worker(topics, MoodScorer(), POLICY)
    for event in events:
        topics.append(INPUT, b"t", json.dumps(event).encode())
        worker.rekey()
        if crashes and chance.random() < 0.2:
            worker.crash(chance.choice(STEPS_OF_A_ROUND), loses_disk=chance.random() < 0.5)
        elif chance.random() < 0.3:
            worker.route(chance.choice((0.5, 1)))
            if chance.random() < 0.5:
                worker.commit()
    while worker.route():
        pass
    records = (read_record(each.value) for each in topics.unread(NAMES.routing, {}))
    return standing_decisions(records), worker


def pile_ons(decisions):
    return {id: each.pile_on for id, each in decisions.items() if each.pile_on}


@given(st.integers(0, 2**32))
def test_a_worker_agrees_with_ccc_route_however_its_batches_fall(seed):
    chance = random.Random(seed)
    note(events := history(chance))
    with mock.patch.object(route_stage, "ERASURE_PAGE", chance.choice((2, 2000))):
        streamed, _ = through_a_worker(events, chance, crashes=False)
    local = Router(MoodScorer(), POLICY).route(events)
    assert pile_ons(streamed) == pile_ons(local)
    for id, each in local.items():
        assert (streamed[id].route, streamed[id].reason) == (each.route, each.reason), id
        assert streamed[id].scores.heat == each.scores.heat, id


@given(st.integers(0, 2**32))
def test_crashes_change_no_heat_and_no_pile_on(seed):
    chance = random.Random(seed)
    note(events := history(chance, only_new=True))
    streamed, _ = through_a_worker(events, chance, crashes=True)
    local = Router(MoodScorer(), POLICY).route(events)
    assert pile_ons(streamed) == pile_ons(local)
    assert {id: (each.reason, each.scores) for id, each in streamed.items()} == {
        id: (each.reason, each.scores) for id, each in local.items()
    }


@given(st.integers(0, 2**32))
def test_after_any_crash_each_noted_pile_on_is_out_and_nothing_gone_is_noted(seed):
    chance = random.Random(seed)
    note(events := history(chance))
    streamed, worker = through_a_worker(events, chance, crashes=True)
    assert streamed.keys() == Router(MoodScorer(), POLICY).route(events).keys()
    for disks in (worker.disks, worker.restored()):
        for value in (value for disk in disks.values() for value in disk.values()):
            entry = json.loads(value)
            if entry["kind"] == "pile":
                assert {each["id"] for each in entry["posts"]} <= streamed.keys()
                assert len(value) < MOST_BYTES
            elif entry["kind"] == "note" and entry["id"] not in streamed:
                assert (entry["mood"], entry["target"], entry["pile_on"]) == (None, None, None)
            elif entry["kind"] == "note" and streamed[entry["id"]].context.status == "found":
                assert entry["pile_on"] == streamed[entry["id"]].pile_on


def test_the_histories_reach_pile_ons_and_heating():
    router = Router(MoodScorer(), POLICY)
    made = [router.route(history(random.Random(seed))).values() for seed in range(20)]
    for reason in ("pile_on", "thread_heating"):
        assert sum(any(each.reason == reason for each in some) for some in made) >= 5
