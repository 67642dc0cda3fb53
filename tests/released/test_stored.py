"""What a release stored opens whole. The release of each format version wrote its samples."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from pydantic import TypeAdapter

from ccc_core import Policy, standing_decisions
from ccc_core.events.envelope import Arrival, Source, Truncation
from ccc_core.events.event import ERASURES, Event
from ccc_core.rollout.comparison import compare
from ccc_core.rollout.registry import Registry
from ccc_core.rollout.trials import Trial
from ccc_core.routing.pipeline import Pipeline
from ccc_core.threads.cache import Cache, Expiry, comment_ids
from ccc_core.threads.erasure import erase
from ccc_core.threads.join import join
from ccc_core.threads.truncation import truncate
from ccc_stream.console.accounts import Accounts
from ccc_stream.console.store import (
    audit,
    conversation,
    exports,
    history,
    queue,
    search,
    statistics,
    verdicts,
)
from ccc_stream.console.store.assignments import Assignments
from ccc_stream.console.store.file import open_database
from ccc_stream.console.store.intake import take_in
from ccc_stream.settings import WorkerSettings
from ccc_stream.worker.state_dir import prepare_cache_dir
from tests.stream.console.records import decision
from tests.support import ROOT
from tests.support.events import comment
from tests.support.routing import addressed
from tests.support.scorers import KeywordScorer

STORED = ROOT / "tests/fixtures/version_1"
RELEASED_POLICY = Policy(review_budget=0.1, toxicity_threshold=0.5)


def lines(name, version=1):
    return (STORED.with_name(f"version_{version}") / name).read_bytes().splitlines()


def standing_after(arrivals, store):
    cache = Cache(store, Expiry(clock=lambda: 1_796_119_300))
    pipeline = Pipeline(lambda _: KeywordScorer(), RELEASED_POLICY)
    steps = []
    for each in arrivals:
        if isinstance(each, Truncation):
            steps += truncate(cache, each, comment_ids(store), each.source.offset)
        elif each.event.action in ERASURES:
            entries = sorted(entry for entry in store.items() if entry[0].startswith(b"c:"))
            steps += erase(cache, each, entries, each.source.offset).steps
        else:
            steps += join(cache, each, each.source.offset)
    return standing_decisions(record for record, _ in addressed(pipeline, steps))


def test_a_cache_rebuilt_from_the_changelog_knows_its_threads_deletes_and_waiting_replies():
    events = [
        comment("new", "open", text="sensitive"),
        comment("gone"),
        comment("orphan", "anywhere"),
        comment("late", text="The late parent."),
        comment("judged", action="edit"),
    ]
    arrivals = [
        Arrival(event=Event(**event), source=Source(topic="comments", offset=n, timestamp_ms=2**41))
        for n, event in enumerate(events, start=7)
    ]
    store = dict(line.split(b"\t") for line in lines("cache-changelog.tsv"))
    standing = standing_after(arrivals, store)
    above = {key: [each.text for each in d.context.ancestors] for key, d in standing.items()}
    assert above["new"] == ["A sensitive reply.", "The seed list is up."]
    assert above["early"] == ["The late parent."]
    assert standing["orphan"].context.status == "deleted"
    assert standing["judged"].parent_id == "root"
    assert "gone" not in standing


def test_records_that_wait_in_the_thread_keyed_topic_are_routed_under_their_released_ids(tmp_path):
    standing = standing_after(map(Arrival.model_validate_json, lines("by-thread.jsonl")), {})
    assert standing.keys() == {"root", "judged", "open", "early"}
    with open_database(copy("ccc.console.sqlite3", tmp_path)) as db:
        queued = dict(db.execute("SELECT comment_id, decision_id FROM items").fetchall())
    assert queued == {key: standing[key].decision_id for key in ("judged", "open", "early")}


def test_reports_erasures_and_truncations_that_wait_in_the_thread_keyed_topic_are_carried_out():
    read = TypeAdapter(Arrival | Truncation).validate_json
    standing = standing_after(map(read, lines("by-thread.jsonl", 2)), {})
    assert standing.keys() == {"root", "judged", "open", "reported", "answer"}
    assert (standing["reported"].reason, standing["reported"].reports) == ("reported", 1)
    assert standing["answer"].context.status == "deleted"


def copy(name, folder, version=1):
    folder.mkdir(exist_ok=True)
    return shutil.copy(STORED.with_name(f"version_{version}") / name, folder / name)


@pytest.mark.parametrize(("version", "second"), [(1, "early"), (2, "early"), (3, "reported")])
def test_the_console_file_keeps_its_queue_ratings_and_unsent_verdicts(tmp_path, version, second):
    file = copy("ccc.console.sqlite3", tmp_path, version)
    for _ in ("migrated", "opened again"):
        with open_database(file) as db:
            waiting = queue.first(db, queue.Filter(), 10)
            assert [each.comment_id for each in waiting] == ["open", second]
            _, rated = exports.rated_posts(db)
            assert rated[:6] == (
                "judged",
                "[1]",
                "A toxic reply.",
                1,
                "The *seed* list is up.",
                "[0]",
            )
            (unsent,) = verdicts.unsent(db).values()
            assert Assignments(db, "browser").last_act().verdict_id == unsent.verdict_id
            (tally,) = statistics.by(db, statistics.Scope(days=10**5), "reason")
            assert (tally["reason"], tally["judged"], tally["to_harmless"]) == ("toxic", 1, 1)
            assert len(search.by_words(db, "toxic reply", queue.Filter(), "newest").posts) == 1
            assert [row["kind"] for row in history.of_post(db, "judged")] == [
                "verdict",
                "review_post",
            ]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_older_console_file_has_its_posts_indexed_and_its_verdicts_audited(tmp_path, version):
    with open_database(copy("ccc.console.sqlite3", tmp_path, version)) as db:
        for comment_id in ("root", "judged", "open"):
            assert search.by_name(db, comment_id).posts == [comment_id]
        assert search.by_name(db, "gone").posts == []
        assert {"judged", "open"} <= {p.comment_id for p in conversation.around(db, "open").posts()}
        totals = audit.totals(db, audit.Period(0, 2**40))
        assert [tuple(row) for row in totals] == [("verdict", "harmless", "", "", 1)]


@pytest.mark.parametrize("version", [2, 3])
def test_a_verdict_that_an_appeal_replaced_goes_back_to_its_moderator(tmp_path, version):
    file = copy("ccc.console.sqlite3", tmp_path, version)
    with closing(sqlite3.connect(file)) as db, db:
        db.execute(
            """INSERT INTO history SELECT comment_id, 'first', judged_at - 1e-4, 'verdict', 'toxic',
            'ann' FROM verdicts"""
        )
    with open_database(file) as db:
        counted = statistics.by(db, statistics.Scope(days=10**5, moderator="ann"), "moderator")
        assert [(row["judged"], row["overturned"]) for row in counted] == [(1, 1)]
        (_, rated), (_, judged) = exports.rated_posts(db), exports.judged_posts(db)
        assert (rated[1], rated[5], judged[4]) == ("[1]", "[1]", 0)


def test_a_console_file_of_version_2_goes_on_counting_and_learns_languages(tmp_path):
    with open_database(copy("ccc.console.sqlite3", tmp_path, 2)) as db:
        for language in ("es", "fr", None):
            take_in(db, decision(f"new-{language}", language=language))
        assert queue.depths_by(db, "language") == {"es": 1, "fr": 1}
        (flow,) = db.execute("SELECT sum(change) FROM flow").fetchone()
        assert queue.depth(db, queue.Filter()) == flow == 5


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_older_console_file_starts_to_count_traffic(tmp_path, version):
    with open_database(copy("ccc.console.sqlite3", tmp_path, version)) as db:
        take_in(db, decision("new", "allow"))
        assert db.execute("SELECT sum(posts) FROM traffic").fetchone()[0] == 1


def test_a_migration_that_breaks_off_leaves_the_console_file_as_it_was(tmp_path, monkeypatch):
    def dump():
        with closing(sqlite3.connect(file)) as db:
            return [*db.iterdump(), *db.execute("PRAGMA user_version")]

    file = copy("ccc.console.sqlite3", tmp_path)
    before = dump()
    monkeypatch.setattr(verdicts, "apply", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError), open_database(file):
        pass
    assert dump() == before


def test_the_accounts_keep_their_roles_and_passwords(tmp_path):
    accounts = Accounts(copy("ccc.accounts.sqlite3", tmp_path))
    assert accounts.all() == [("Ada", "admin"), ("mod", "moderator")]
    assert accounts.verify("ada", "a sample password")
    assert not accounts.verify("mod", "a sample password")


def test_the_registry_keeps_its_roles_and_its_log(tmp_path):
    log = Registry(copy("registry.json", tmp_path).parent).read()
    assert log.plan.live == "minilm-l6-acaa974d3b"
    assert [change.action for change in log.changes] == ["add", "shadow", "canary", "promote"]


def test_shadow_records_are_compared():
    result = compare(map(Trial.model_validate_json, lines("shadow.jsonl")), {}, top=1)
    assert (result.posts, result.agreement, result.candidate.reviews) == (2, 1, 1)


def test_a_state_folder_is_kept_on_its_own_cluster(tmp_path):
    folder = copy("origin.json", tmp_path / "ccc.cache").parent
    (folder / "entries").write_text("kept")
    assert prepare_cache_dir(WorkerSettings(state_dir=tmp_path), "the-cluster") == folder
    assert (folder / "entries").read_text() == "kept"
