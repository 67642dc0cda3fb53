"""Erasing an author or a thread, through crashes, pages and replays."""

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccc_core import CccError, Policy, Router, limits, reader
from ccc_core.threads.cache import Expiry
from tests.core.threads.paged import EVERYTHING, Partition
from tests.support import ROOT
from tests.support.effort import examples
from tests.support.events import by, comment, delete, delete_thread, erase, minute, report
from tests.support.scorers import KeywordScorer, ThreadScorer

THREAD = [by("ann", "a"), by("bob", "b", "a"), by("cy", "c", "b"), by("ann", "x", thread="u")]


def test_an_author_goes_from_every_thread_and_from_above_other_posts():
    partition = Partition().publish(*THREAD)
    assert "by ann" in partition.standing()["c"].model_dump_json()
    standing = partition.publish(erase("ann")).standing()
    assert {id: each.context.status for id, each in standing.items()} == {
        "b": "deleted",
        "c": "found",
    }
    assert "by ann" not in partition.remains() and '"ann"' not in partition.remains()


def test_a_post_that_was_deleted_earlier_goes_from_above_its_replies():
    assert "by ann" not in Partition().publish(*THREAD, delete("a"), erase("ann")).remains()


def test_the_sample_topic_loses_it_too():
    partition = Partition(policy=Policy(sample_share=1)).publish(*THREAD)
    assert "by ann" in partition.standing()["b"].model_dump_json() + partition.remains()
    assert "by ann" not in partition.publish(erase("ann")).remains()


def test_a_reply_that_comes_between_two_pages_never_shows_it():
    partition = Partition().publish(by("bob", "1"), by("ann", "z"))
    partition.publish(erase("ann"), by("bob", "0", "z"))
    assert partition.standing()["0"].context.status == "deleted"


@pytest.mark.parametrize("erasure", [erase("ann"), delete_thread("u")])
@pytest.mark.parametrize(
    "replayed",
    [
        by("ann", "x", thread="u"),
        by("ann", "x", thread="u", recreate=True),
        by("ann", "x", thread="u", action="edit", updated_at=minute(1)),
        by("ann", "never seen", thread="u", created_at=minute(1)),
    ],
)
def test_a_replay_brings_nothing_back(erasure, replayed):
    partition = Partition().publish(THREAD[-1], erasure).publish(replayed)
    assert partition.standing() == {} and "by ann" not in partition.remains()


@pytest.mark.parametrize("erasure", [erase("ann"), delete_thread("u")])
@pytest.mark.parametrize(
    "later",
    [by("ann", "new", thread="u"), by("ann", "x", thread="u", action="edit", updated_at=2 * 10**9)],
)
def test_what_is_written_afterwards_is_still_moderated(erasure, later):
    assert Partition().publish(THREAD[-1], erasure, later).standing().keys() == {later["id"]}


def test_a_restore_undoes_the_delete_of_a_thread_and_not_the_erasure_of_an_author():
    restore = by("ann", "a", action="restore", created_at=minute(1))
    assert Partition().publish(*THREAD, delete_thread(), restore).standing().keys() == {"a", "x"}
    assert "a" not in Partition().publish(*THREAD, erase("ann"), restore).standing()


@pytest.mark.parametrize("erasure", [erase("ann"), delete_thread()])
@pytest.mark.parametrize("time", [{"created_at": minute(3)}, {}])
def test_an_erasure_that_is_sent_again_takes_no_later_post(erasure, time):
    erasure = erasure | {"created_at": minute(2)}
    history = [by("ann", "old", created_at=minute(1)), erasure, by("ann", "new", **time)]
    partition = Partition().publish(*history).publish(erasure)
    assert partition.standing().keys() == {"new"}
    assert Router(KeywordScorer()).route([*history, erasure]).keys() == {"new"}
    notices = {record.erased.before.minute for record, _ in partition.sent if is_notice(record)}
    assert notices == {2}
    assert partition.publish(erasure | {"created_at": minute(4)}).standing() == {}


def is_notice(record):
    return record.route == "withdrawn" and record.erased


def test_a_late_erasure_spares_what_was_written_after_it():
    posts = [by("ann", n, created_at=minute(n)) for n in (1, 3)]
    assert Partition().publish(*posts, erase("ann", created_at=minute(2))).standing().keys() == {
        "3"
    }


def test_an_erasure_dated_in_the_future_exempts_nobody():
    events = erase("ann", created_at=3 * 10**9), by("ann", "a", created_at=2 * 10**9)
    assert Partition().publish(*events).standing().keys() == {"a"}


@pytest.mark.parametrize("parent_id", ["p", None])
@pytest.mark.parametrize("order", ["rpe", "pre", "rep", "rpde"])
def test_erased_text_goes_from_a_parent_text(parent_id, order):
    parent = by("ann", "p", created_at=minute(1))
    reply = by("bob", "r", parent_id, parent_text=parent["text"])
    events = {"p": parent, "r": reply, "e": erase("ann"), "d": delete("p")}
    partition = Partition()
    for letter in order:
        partition.publish(events[letter])
    assert partition.publish(reply).standing().keys() == {"r"}
    assert "by ann" not in partition.remains()


def test_it_goes_from_more_replies_than_can_wait_and_from_a_snapshot():
    replies = [comment(n, "p", parent_text="words by ann") for n in range(102)]
    replies += [comment("silent", "p", parent_text="words by ann", snapshot=True)]
    partition = Partition().publish(*replies, by("ann", "p"), erase("ann"))
    assert len(partition.standing()) == 102 and "by ann" not in partition.remains()


HATEFUL = by("ann", "p", text="hateful words by ann", created_at=minute(1))


def agreeing(id, parent="p", **more):
    return comment(id, parent, text="agreed", created_at=minute(3), **more)


def reading_threads(**options):
    return Partition(policy=Policy(), scorer=ThreadScorer, **options)


def holding(partition, text="hateful"):
    return [key for key, value in partition.store.items() if text.encode() in value]


@pytest.mark.parametrize(
    "end",
    [delete("p"), delete("p", thread=None), delete_thread(created_at=minute(2)), erase("ann")],
    ids=["delete", "threadless", "thread", "author"],
)
@pytest.mark.parametrize("order", ["pr", "rp", "prs", "pg", "gp", "gps", "pn", "np"])
def test_deleted_text_is_nowhere_in_the_cache_and_the_flag_stands(end, order):
    events = {
        "p": HATEFUL,
        "s": HATEFUL | {"action": "edit", "text": "Sorry."},
        "r": agreeing("r"),
        "g": agreeing("r", parent_text=HATEFUL["text"]),
        "n": agreeing("r", None, parent_text=HATEFUL["text"]),
    }
    history = [events[letter] for letter in order]
    partition = reading_threads().publish(*history)
    assert b"c:r" in holding(partition)
    for then in ([end], history, [report("r")]):
        assert partition.publish(*then).standing()["r"].route == "review_thread"
        assert holding(partition) == []


def test_a_delete_takes_a_parent_text_from_a_snapshot_and_decides_nothing_about_it():
    row = agreeing("r", parent_text=HATEFUL["text"], snapshot=True)
    partition = reading_threads().publish(row, delete("p"))
    assert holding(partition) == [] and partition.standing() == {}
    assert partition.publish(row | {"snapshot": False}).standing().keys() == {"r"}


@pytest.mark.parametrize("given", [{}, {"parent_text": HATEFUL["text"]}])
@pytest.mark.parametrize("end", [delete("p"), HATEFUL | {"action": "edit", "text": "Sorry."}])
def test_replies_past_the_bound_keep_their_flags_and_no_copy_outlasts_a_delete(given, end):
    replies = [agreeing(n, **given) for n in range(limits.WAITING_REPLIES + 5)]
    partition = reading_threads().publish(*([] if given else [HATEFUL]), *replies)
    standing = partition.publish(end, *replies).standing()
    assert {standing[str(each["id"])].scores.in_context for each in replies} == {0.9}
    assert holding(partition.publish(delete("p"))) == []


def test_a_reply_past_the_bound_is_not_accused_of_a_parent_s_later_text():
    replies = [agreeing(n) for n in range(limits.WAITING_REPLIES)]
    partition = reading_threads().publish(HATEFUL | {"text": "Tomatoes."}, *replies, agreeing("r"))
    assert partition.publish(report("r")).standing()["r"].context.ancestors[0].text == "Tomatoes."
    after = partition.publish(HATEFUL | {"action": "edit"}, report("r")).standing()["r"]
    assert (after.reason, after.context.ancestors[0].text) == ("reported", "Tomatoes.")


@pytest.mark.parametrize("then", [[], [HATEFUL | {"action": "edit", "text": "Sorry."}]])
def test_a_delete_finds_a_long_post_that_came_as_a_parent_text_with_no_id(then):
    text = HATEFUL["text"] + " and so on" * limits.ANCESTOR_CHARS
    history = [HATEFUL | {"text": text}, agreeing("r", None, parent_text=text), *then]
    partition = reading_threads().publish(*history, delete("p"))
    assert holding(partition) == [] and partition.standing()["r"].route == "review_thread"


def test_a_delete_finds_a_copy_that_has_outlived_the_parent_s_entry():
    days = [0]
    partition = reading_threads(expiry=Expiry(clock=lambda: days[0] * 86_400))
    for days[0], events in (
        (0, [HATEFUL, agreeing("r")]),
        (20, [report("r")]),
        (40, [delete("p")]),
    ):
        partition.publish(*events)
    assert holding(partition) == []


def test_the_first_release_s_entries_are_erased_too():
    lines = (ROOT / "tests/fixtures/version_1/cache-changelog.tsv").read_bytes().splitlines()
    store = dict(line.split(b"\t") for line in lines)
    store[b"c:root"] = orjson.dumps(orjson.loads(store[b"c:root"]) | {"metadata": {"author": 7}})
    partition = Partition(store, expiry=Expiry(clock=lambda: 1_796_119_300))
    standing = partition.publish(erase(7)).standing()
    assert standing["open"].context.status == "deleted" and "list is up" not in partition.remains()


def test_a_file_is_routed_alike():
    router = Router(KeywordScorer(), EVERYTHING)
    assert router.route([*THREAD, erase("ann"), *THREAD]).keys() == {"b", "c"}
    assert router.route([*THREAD, delete_thread()]).keys() == {"x"}


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"action": "erase_author", "id": "a"}, "author is missing"),
        ({"action": "delete_thread", "id": "a"}, "thread_id is missing"),
        ({"action": "report", "id": "a"}, "thread_id is missing"),
    ],
)
def test_one_that_names_nothing_is_refused(event, cause):
    with pytest.raises(CccError, match=cause):
        Router(KeywordScorer()).route([event])


def on(site, event):
    return event | {"id_scope": site}


def test_two_sites_with_the_same_ids_stay_apart():
    both = [on(site, event) for event in THREAD[:2] for site in ("one.example", "two.example")]
    partition = Partition(site="one.example").publish(*both, on("two.example", report("b")))
    standing = partition.standing()
    assert {id: (each.parent_id, each.reports) for id, each in standing.items()} == {
        "a": (None, 0),
        "b": ("a", 0),
        "two.example/a": (None, 0),
        "two.example/b": ("two.example/a", 1),
    }
    partition.publish(on("two.example", erase("ann")), on("one.example", delete("b")))
    assert partition.standing().keys() == {"a", "two.example/b"}
    assert partition.publish(on("two.example", delete_thread())).standing().keys() == {"a"}


@pytest.mark.parametrize("sites", [("a.example", "b.example"), ("b.example", "a.example")])
@pytest.mark.parametrize(
    ("setting", "ids"),
    [
        (None, {"a.example/5", "b.example/5"}),
        ("a.example", {"5", "b.example/5"}),
        ("https://A.example/", {"5", "b.example/5"}),
    ],
)
def test_ids_do_not_depend_on_which_site_came_first(sites, setting, ids):
    events = [on(site, comment(5)) for site in sites]
    assert Router(KeywordScorer()).route(events, reader(site=setting)).keys() == ids


def test_a_decision_names_its_site_also_where_the_ids_stay_bare():
    events = [on("a.example", comment(5)), comment(6), on("b.example", comment(5))]
    standing = Router(KeywordScorer()).route(events, reader(site="https://A.example/"))
    sites = {id: each.id_scope for id, each in standing.items()}
    assert sites == {"5": "a.example", "6": "a.example", "b.example/5": "b.example"}


def test_an_event_with_no_site_is_not_the_first_site_s():
    events = [comment(5, text="toxic"), on("b.example", comment(5))]
    routes = {id: each.route for id, each in Router(KeywordScorer()).route(events).items()}
    assert routes == {"5": "review_post", "b.example/5": "allow"}


def stored(site):
    """A cache that the second release wrote, with each kind of marker."""
    lines = (ROOT / "tests/fixtures/version_2/cache-changelog.tsv").read_bytes().splitlines()
    expiry = Expiry(clock=lambda: 1_796_119_300)
    store = dict(line.split(b"\t") for line in lines)
    assert not any(map(expiry.has_expired, store.values()))
    return Partition(store, expiry=expiry, site=site)


def test_a_stored_cache_goes_on_with_its_ids_erasures_and_deletes():
    void = [by("ann", "y", created_at=minute(0)), comment("z", thread="u", created_at=minute(0))]
    replies = [on(site, comment("b", "a")) for site in ("one.example", "two.example")]
    partition = stored("one.example").publish(*void, comment("gone"), *replies, report("a"))
    standing = partition.standing()
    assert standing.keys() == {"a", "b", "two.example/b"} and standing["a"].reports == 2
    assert standing["two.example/b"].context.ancestors[0].id == "two.example/a"
    assert standing["b"].revision > 10**15, "the truncation's lift"
    assert partition.publish(erase("dee")).standing()["quoting"].context.status == "deleted"


@pytest.mark.parametrize(("setting", "site"), [(None, "one.example"), ("two.example",) * 2])
def test_a_stored_cache_says_what_to_set_before_any_id_changes(setting, site):
    partition = stored(setting)
    before = dict(partition.store)
    with pytest.raises(CccError, match=r"set CCC_SITE=one\.example"):
        partition.publish(on(site, comment("a")))
    assert partition.store == before


@examples(200)
@given(st.lists(st.sampled_from("abcde"), min_size=1), st.data())
def test_however_deep_the_thread_no_record_keeps_the_text(ids, data):
    names = st.sampled_from(["ann", "bob"])
    authors = {id: data.draw(names) for id in "abcde"}
    parents = dict(zip("bcde", "abcd", strict=True))
    events = [by(authors[id], id, parents.get(id)) for id in ids]
    events.insert(data.draw(st.integers(0, len(events))), delete(data.draw(st.sampled_from(ids))))
    events += [erase("ann"), comment("last", data.draw(st.sampled_from(ids)))]
    assert "by ann" not in Partition().publish(*events).remains()
