import random
import re
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccc_core.errors import CccError
from ccc_core.records.decisions import ROUTES
from ccc_core.standing import standing_decisions
from ccc_stream.console.store import queue
from ccc_stream.console.store.file import open_database
from ccc_stream.console.store.intake import take_in
from ccc_stream.console.store.retention import sweep
from ccc_stream.mirror import offsets
from ccc_stream.mirror.follower import NewerRecord
from tests.stream.console.records import decision, withdrawal
from tests.support.effort import examples

KINDS = queue.Filter(), queue.Filter(sampled=True)
IDS, REVISIONS = st.sampled_from("ab"), st.integers(0, 3)
RECORDS = st.one_of(
    st.builds(
        decision, IDS, st.sampled_from(ROUTES), revision=REVISIONS, text=st.sampled_from("xy")
    ),
    st.builds(withdrawal, IDS, REVISIONS, st.just("superseded")),
    st.builds(withdrawal, IDS, REVISIONS | st.none()),
)


def waiting(db):
    return [each for kind in KINDS for each in queue.first(db, kind, 10_000)]


@examples(60)
@given(st.lists(RECORDS, max_size=12))
def test_the_queue_is_what_the_consumers_rule_leaves(records):
    with TemporaryDirectory() as folder, open_database(Path(folder) / "file") as db:
        for count, record in enumerate(records, start=1):
            take_in(db, record)
            flagged = [
                d for d in standing_decisions(records[:count]).values() if d.route != "allow"
            ]
            assert sorted(waiting(db), key=lambda d: d.comment_id) == sorted(
                flagged, key=lambda d: d.comment_id
            )
            assert queue.depth(db, queue.Filter()) == len(flagged)


@pytest.mark.parametrize("order", [1, -1])
def test_a_sample_and_its_allow_record_make_one_item_in_either_order(console, order):
    sampled = decision("a", "allow", sample_weight=20)
    allowed = sampled.without_text().model_copy(update={"sample_weight": None})
    console.hear(*[sampled, allowed][::order])
    assert waiting(console.db) == [sampled]


def test_a_delete_erases_the_text_from_pages_export_and_file(console):
    secret = "words that were taken back"
    above = {"gone": secret, "root": "words of the root"}
    gone = decision("gone", text=secret, toxicity=0.9, metadata={"author": "its author"})
    console.hear(gone)
    (moderator := console.moderator()).press("2", "t", "t")
    console.hear(decision("rated", above=above, toxicity=0.8), decision("next", above=above))
    assert secret in moderator.open().press("2", "t", "h", "t").text
    assert [secret in row.values() for row in moderator.export()] == [True, True]
    assert secret.encode() in console.bytes_on_disk()

    late = decision("late", above={"next": "words of next.", **above})
    console.hear(withdrawal("gone"), gone, late)
    pages = [moderator.request(path) for path in ("/", "/review", "/stats", "/export.csv")]
    pages.append(moderator.open().press(late.decision_id))
    assert not any(secret in page.source for page in pages)
    assert "words of the root This post was deleted." in pages[-1].text
    assert [(row["id"], row["parent"]) for row in moderator.export()] == [("rated", "")]
    assert secret.encode() not in console.bytes_on_disk()
    assert b"its author" not in console.bytes_on_disk()


def test_no_copy_of_deleted_text_is_left_where_sqlite_moved_rows(console):
    chance, live, records = random.Random(0), [], []
    for number in range(2000):
        live.append(str(number))
        text = f"<{number}>" * chance.randint(1, 300)
        records.append(decision(str(number), text=text, above={}))
        if chance.random() < 0.7:
            records.append(withdrawal(live.pop(chance.randrange(len(live)))))
    console.hear(*records)
    assert set(re.findall(r"<(\d+)>", console.bytes_on_disk().decode("latin-1"))) <= set(live)
    assert {each.comment_id for each in waiting(console.db)} == set(live)


def test_text_that_a_reader_kept_in_the_log_is_erased_once_it_leaves(console):
    console.hear(decision("a"))
    with closing(sqlite3.connect(console.settings.file)) as backup:
        backup.execute("BEGIN").execute("SELECT * FROM items")
        console.hear(withdrawal("a"))
        assert waiting(console.db) == []
    console.hear()
    assert b"words of a." not in console.bytes_on_disk()


def test_junk_is_passed_over_and_a_newer_record_is_not(console, caplog):
    console.hear(b"{secret", None, decision("huge", revision=2**70), decision("a"))
    assert [each.comment_id for each in waiting(console.db)] == ["a"]
    assert len(caplog.records) == 3 and "secret" not in caplog.text

    with pytest.raises(NewerRecord, match=r"ccc.allow, partition 0, offset 0 has schema version 2"):
        console.hear(b'{"schema_version": 2}', topic="ccc.allow")
    assert [row["topic"] for row in console.db.execute("SELECT * FROM offsets")] == [
        "ccc.review-thread"
    ]


@pytest.mark.parametrize(
    ("cluster", "end", "afresh"), [("same", 9, False), ("other", 9, True), ("same", 8, True)]
)
def test_offsets_and_revisions_hold_only_on_their_own_topics(console, cluster, end, afresh):
    db = console.db
    offsets.resume(db, "same", {})
    take_in(db, decision("a", revision=50, text="old"))
    offsets.save(db, "topic", 0, 9)
    assert offsets.resume(db, cluster, {("topic", 0): end}) == ({} if afresh else {("topic", 0): 9})
    take_in(db, decision("a", revision=0, text="new"))
    assert [each.text for each in waiting(db)] == ["new" if afresh else "old"]


def test_the_sweep_spares_flagged_posts_and_ratings(console, monkeypatch):
    moderator = console.moderator()
    for name, keys in {"rated": "2th", "judged": "rt"}.items():
        console.hear(decision(name))
        moderator.open().press(*keys)
    console.hear(decision("flagged"), decision("sampled", "allow", sample_weight=2))
    console.hear(withdrawal("gone"))

    def kept(table, days):
        later = (datetime.now(UTC) + timedelta(days)).timestamp()
        monkeypatch.setattr(time, "time", lambda: later)
        list(sweep(console.db, timedelta(30), timedelta(90), timedelta(365)))
        return {comment for (comment,) in console.db.execute(f"SELECT comment_id FROM {table}")}

    assert kept("items", 29) == {"rated", "judged", "flagged", "sampled"}
    assert kept("items", 31) == {"rated", "flagged"}
    assert "gone" in kept("standing", 89)
    assert kept("standing", 91) == {"rated", "flagged"}


def test_a_file_that_is_in_use_newer_or_damaged_is_refused(tmp_path):
    path = tmp_path / "console.sqlite3"

    def refusal():
        with pytest.raises(CccError) as refused, open_database(path):
            pass
        return str(refused.value)

    with open_database(path) as db:
        assert "another console" in refusal()
        db.execute("PRAGMA user_version = 99")
    assert "schema version 99" in refusal()
    assert path.stat().st_mode & 0o777 == 0o600
    path.write_text("some other file, " * 100)
    assert "not a database" in refusal()
