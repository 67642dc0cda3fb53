"""The tree around a post, and the flags that are reviewed together."""

import re
import time
from datetime import UTC, datetime, timedelta

import pytest

from ccc_stream.console.store import conversation, exchanges
from ccc_stream.console.store.assignments import HOLD_SECONDS
from tests.stream.console.records import allowed, decision, heated, withdrawal

START = datetime(2026, 1, 1, tzinfo=UTC)


def under(*ids):
    return {"above": {each: f"words of {each}." for each in ids}}


def piling(id, toxicity=0.2, **changes):
    return decision(id, reason="pile_on", pile_on="p", toxicity=toxicity, **changes)


def handed(moderator, keys):
    """The id of the post that each key brings."""
    texts = (moderator.press(key).text for key in keys)
    return ["".join(re.findall(r"Comment (.+?) Thread", text)[:1]) for text in texts]


def test_the_tree_shows_flags_heat_and_posts_without_text(console):
    console.hear(
        allowed("root", **under(), scores=heated(0.1), metadata={"author": "ann"}),
        allowed("aside", **under("root"), scores=heated(0.31), metadata={"author": "bob"}),
        allowed("gone", **under("root")),
        decision("flag", **under("gone", "root"), scores=heated(0.8, 0.9)),
        decision("below", **under("flag", "gone", "root"), scores=heated(0.9)),
        allowed("elsewhere", **under(), thread_id="other", metadata={"author": "stranger"}),
        withdrawal("gone"),
    )
    text = console.moderator().press("r").text.partition("The conversation")[2]
    shown = [
        *("ann", "Heat 10% words of root.", "bob", "Heat 31% Its text is not kept."),
        *("This post was deleted.", "Flagged Heat 80% This post", "Heat 90% words of below."),
    ]
    assert sorted(shown, key=text.index) == shown and "stranger" not in text


@pytest.mark.parametrize("shape", ["flat", "line", "no parents", "bushy"])
def test_the_tree_costs_no_more_in_a_thread_of_100_000(console, shape):
    parent = {"flat": "'0'", "line": "n - 1", "no parents": "NULL", "bushy": "n / 3"}[shape]
    console.hear(decision("0", **under(), written_at=datetime.fromtimestamp(0, UTC)))

    def grow_to(size):
        console.db.execute(
            f"""WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted LIMIT ?)
            INSERT OR IGNORE INTO posts (comment_id, thread, parent_id, written_at, decided_at)
            SELECT n, (SELECT thread FROM posts), {parent}, n, n FROM counted""",
            [size],
        )
        steps = []
        console.db.set_progress_handler(lambda: steps.append(1), 100)
        shown = [each.comment_id for each in conversation.around(console.db, "20").posts()]
        console.db.set_progress_handler(None, 0)
        assert "20" in shown and 5 < len(set(shown)) == len(shown) <= conversation.MOST_POSTS
        return len(steps)

    assert grow_to(10_000) * 1.1 >= grow_to(100_000)


def test_posts_that_answer_each_other_are_shown_once(console):
    console.hear(decision("a", **under("b")), decision("b", **under("a")))
    console.hear(decision("own", **under("own")))
    for focus, ids in {"a": ["a", "b"], "own": ["own"]}.items():
        assert sorted(p.comment_id for p in conversation.around(console.db, focus).posts()) == ids
        console.moderator(f"/post?id={focus}")


def test_an_exchange_goes_to_one_moderator_in_the_order_of_its_writing(console):
    later, sooner = ({"written_at": START + timedelta(minutes=n)} for n in (2, 1))
    console.hear(
        piling("worst", 0.9),
        piling("later", 0.3, **later),
        piling("sooner", **sooner),
        decision("answer", toxicity=0.1, **under("between", "later")),
        decision("apart", toxicity=0.8),
        decision("sample", "allow", sample_weight=9, **under("worst")),
    )
    one, other = console.moderator(), console.moderator()
    assert "4 of 4 flags left" in one.press("r").text
    console.hear(piling("late", 1))
    assert "another moderator has it" in other.press(piling("later").decision_id).text
    assert handed(other, "rh") == ["apart", ""]
    assert handed(one, "thtth") == ["sooner", "later", "answer", "late", ""]
    assert [each.verdict[0] for each in console.outbox()] == list("hthtth")


def test_the_post_in_hand_brings_the_pile_on_that_it_turns_out_to_be_part_of(console):
    console.hear(decision("first"))
    console.moderator().press("r")
    console.hear(piling("second"), piling("first", revision=2))
    assert console.moderator().press("r").item is None


def test_a_time_at_the_calendar_s_edge_breaks_no_page(console):
    edges = "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00"
    console.hear(decision("a"), *(allowed(each, written_at=each) for each in edges))
    assert console.moderator().press("r").text.count("Its text is not kept") == 2


def test_an_exchange_is_bounded(console):
    console.hear(decision("root", toxicity=1, **under()))
    console.hear(*(decision(f"c{n}", **under("root")) for n in range(50)))
    console.moderator().press("r")
    console.hear(decision("late", **under("root")))
    assert (
        console.db.execute("SELECT count(*) FROM exchanges").fetchone()[0] == exchanges.MOST_FLAGS
    )
    assert console.moderator().press("r").item


def test_an_exchange_returns_with_a_skip_or_a_lapsed_hold(console, monkeypatch):
    console.hear(*(piling(f"c{n}", 0.9 - n / 10) for n in range(3)))
    one, other = console.moderator(), console.moderator()
    assert handed(one, "rs") == ["c0", "c1"]
    assert handed(other, "rh") == ["c0", ""]
    later = time.time() + HOLD_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert handed(other.open(), "rh") == ["c1", "c2"]


def test_someone_at_risk_comes_before_the_rest_of_an_exchange(console):
    console.hear(piling("a", 0.9), piling("b"))
    (moderator := console.moderator()).press("r")
    console.hear(decision("at risk", "review_post", reason="self_harm", toxicity=0))
    assert handed(moderator, "hh") == ["at risk", "b"]


def test_a_blind_rating_is_shown_nothing_of_its_exchange(console):
    known = {"metadata": {"author": "ann"}, "report_reasons": ["a report's words"]}
    console.hear(piling("a", scores=heated(0.7, 0.9), **known), piling("b"))
    moderator = console.moderator()
    for key in "2t":
        pages = [moderator.press(key), moderator.request("/post?id=a")]
        for hint in ("words of b", "exchange", "Pile-on", "round on", "Heat", "90%", "report's"):
            assert not any(hint in page.text for page in pages)
        assert "words of a" not in moderator.request("/post?id=b").text
        assert "round on" not in moderator.request("/author?name=ann").text
    assert "read alone?" not in moderator.press("t").text and moderator.press("h")
    assert [each.verdict_alone for each in console.outbox()] == ["toxic", None]


def test_a_post_that_was_seen_in_the_tree_is_not_rated_alone(console):
    console.hear(decision("a", toxicity=0.9), decision("seen", "allow", sample_weight=2))
    moderator = console.moderator()
    assert "words of seen" in moderator.press("r").text
    moderator.press("h", "q")
    assert "read alone?" not in moderator.press("2").text and moderator.page.item
    moderator.press("s")
    assert "read alone?" in console.moderator().press("2").text
