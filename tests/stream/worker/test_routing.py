import json
import time
from collections import Counter
from datetime import UTC, datetime

from ccc_core.records import Withdrawal, read_record
from ccc_core.standing import standing_decisions
from tests.support import TINY_BUNDLE, ccc, data_file, eventually
from tests.support.events import CALM, RUDE, chains, comment, delete, minute


def routed_without_a_broker(events, **settings):
    done = ccc("route", "-", stdin="".join(json.dumps(e) + "\n" for e in events), **settings)
    return standing_decisions(map(read_record, done.stdout.splitlines()))


def comparable(decisions, but=()):
    return {k: d.model_dump(exclude={"revision", "decided_at", *but}) for k, d in decisions.items()}


def test_real_threads_get_the_decisions_of_ccc_route(forum):
    events = [json.loads(line) for line in data_file("wiki_threads.jsonl").open()]
    forum.publish(events)
    # This is about the threads' shapes. The built-in model would add two minutes.
    forum.worker(model=TINY_BUNDLE)
    expected = routed_without_a_broker(events, model=TINY_BUNDLE)
    forum.settle(240)

    standing = forum.standing()
    statuses = Counter(decision.context.status for decision in standing.values())
    assert statuses == {"root": 1013, "found": 2729, "missing": 229}
    assert comparable(standing) == comparable(expected)
    assert forum.dead_letters() == []


def test_edits_deletes_and_restores(forum):
    history = [
        comment("edited", text=RUDE, created_at=minute(0)),
        comment("edited", action="edit", updated_at=minute(5)),
        comment("edited", text=RUDE, created_at=minute(0)),
        comment("gone", text=RUDE),
        delete("gone"),
        comment("orphan", "gone", parent_text="what the forum remembers"),
        comment("back", text=RUDE),
        delete("back"),
        comment("back", text=RUDE, action="restore"),
        comment("row", snapshot=True),
        comment("answer", "row"),
        *(comment(f"anywhere-{n}", thread=f"t{n}", text=RUDE) for n in range(8)),
    ]
    threadless = [delete(f"anywhere-{n}", thread=None) for n in range(8)]
    forum.worker()
    for events in (history, threadless):
        forum.publish(events)
        forum.settle()

    standing = forum.standing()
    assert {key: (d.route, d.context.status) for key, d in standing.items()} == {
        "edited": ("allow", "root"),
        "orphan": ("allow", "deleted"),
        "back": ("review_post", "root"),
        "answer": ("allow", "found"),
    }
    # The id of a later version holds its place in the input, which a file does not share.
    expected, but = routed_without_a_broker(history + threadless), ["decision_id"]
    assert comparable(standing, but) == comparable(expected, but)

    # What compaction would leave: each key's last value.
    for topic in (*forum.names.routing, forum.names.changelog):
        kept = {message.key(): message.value() for message in forum.read(topic)}
        assert {k for k, value in kept.items() if RUDE.encode() in value} <= {b"back", b"c:back"}
    withdrawals = Counter(
        r.comment_id
        for r in forum.records()
        if r.reason == "deleted" and r.comment_id.startswith("anywhere")
    )
    assert set(withdrawals.values()) <= {3, 6} and len(withdrawals) == 8

    forum.publish(comment(f"anywhere-{n}", thread=f"t{n % 4}") for n in range(8))
    forum.settle()
    assert {f"anywhere-{n}" for n in range(8)} <= forum.standing().keys()


def test_replies_that_come_first_end_with_their_parent(forum):
    events = chains(threads=20, depth=4)
    forum.publish(reversed(events), key="id")
    worker = forum.worker(review_budget=1)
    forum.settle()

    texts = {event["id"]: event["text"] for event in events}
    replies = [d for d in forum.standing().values() if d.parent_id]
    assert len(replies) == 60
    for reply in replies:
        assert (reply.route, reply.context.status) == ("review_thread", "found")
        assert reply.context.ancestors[0].text == texts[reply.parent_id]
    assert worker.metric("ccc_reviews_total", route="review_thread", reason="context_sensitive")


def test_bad_records_become_dead_letters_and_odd_ones_are_decided(forum):
    secret = "a post that no log may hold"
    bad = {
        b"{" + secret.encode(): "not valid JSON",
        b"\xff\xfe": "not valid JSON",
        b"": "not valid JSON",
        json.dumps({"id": "x", "text": secret}).encode(): "thread_id is missing",
        json.dumps(comment("x", text=secret * 4000)).encode(): "limit of 100,000 characters",
    }
    odd = [
        comment("nul", text="a\0b\x1b[2J"),
        comment("empty", text=""),
        comment("half-emoji", text="cut \ud83d"),
        comment("self", "self"),
        comment("hen", "egg"),
        comment("egg", "hen"),
        comment(7, text="\0" * 100_000),
    ]
    forum.publish([*bad, None, *odd])
    worker = forum.worker(log_level="debug")
    forum.settle()

    assert set(forum.standing()) == {str(event["id"]) for event in odd}
    letters = {letter.original: letter for letter in forum.dead_letters()}
    assert letters.keys() == bad.keys()
    for original, cause in bad.items():
        assert cause in letters[original].cause
        assert letters[original].topic == forum.settings["input_topic"]
    assert worker.metric("ccc_dead_letters_total", cause="invalid_json") == 3
    assert worker.metric("ccc_skipped_total") == 1
    assert secret not in worker.log
    assert all(json.loads(line)["message"] for line in worker.log.splitlines())


def test_compressed_input_is_read(forum):
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        forum.publish([comment(codec, text=CALM * 40)], config={"compression.type": codec})
    forum.worker()
    forum.settle()
    assert set(forum.standing()) == set(codecs)


def test_records_from_before_the_start_only_fill_the_cache(forum):
    start = time.time() - 60
    early = int((start - 60) * 1000)
    forum.publish([comment("old"), comment("gone"), delete("gone")], timestamp=early)
    forum.publish([comment("new", "old")])
    forum.worker(start=datetime.fromtimestamp(start, UTC).isoformat())
    forum.settle()

    (record,) = forum.records()
    assert not isinstance(record, Withdrawal)
    assert (record.comment_id, record.context.status) == ("new", "found")


def test_expired_entries_leave_the_store_and_the_changelog(forum):
    # No replies and a fast model: no entry may expire while its own batch is in hand.
    forum.publish([*chains(threads=300, depth=1), delete("gone")])
    worker = forum.worker(cache_days=5 / 86_400, model=TINY_BUNDLE)
    forum.settle()

    def kept():
        latest = {message.key(): message.value() for message in forum.read(forum.names.changelog)}
        return [key for key, value in latest.items() if value]

    eventually(lambda: kept() == [b"c:gone"], pause=1)
    assert worker.metric("ccc_cache_expired_total") >= 300
    forum.publish([comment("gone")])
    forum.settle()
    assert "gone" not in forum.standing()
