"""`ccc backtest` and `ccc learn` as commands. The how-to page's test takes the usual path."""

import json

from ccc_stream.cli.past import caveats
from tests.stream.console.moderator import Page
from tests.support import ccc, one_line_error
from tests.support.events import CALM, RUDE, comment, delete
from tests.support.past import STRICT, forum, past_of, save

HOSTILE = '<script>alert(1)</script><img src="http://127.0.0.1:9/x"> {{ 7 * 7 }}'
EVENTS = [
    comment("caught", text=RUDE, removed=True),
    comment(HOSTILE, text=f"{RUDE} {HOSTILE}", parent_text=HOSTILE, community=HOSTILE, removed=0),
    comment("missed", text="What a lovely garden.", parent_text="Look at this.", removed=True),
    comment("fine", text=CALM, removed=False),
    comment("also fine", text="See you on Monday.", removed=False),
]


def test_the_page_stands_alone_and_posts_stay_text(tmp_path):
    out = tmp_path / "report.html"
    done = ccc("backtest", save(tmp_path / "<b>.jsonl", EVENTS), "--out", out, "--json")
    figures, page = json.loads(done.stdout), Page(200, {}, out.read_text())
    assert (figures["recall"], figures["precision"], figures["total"]["flags"]) == (0.5, 0.5, 2)
    assert f"AUC {figures['auc'] * 100:.1f}" in page.text
    assert "It catches 50% of removed posts, with 400 flags in 1,000 posts" in page.text
    assert "Look at this. What a lovely garden. missed scores" in page.text
    assert page.text.count("<script>alert(1)</script>") == 4
    assert not {"script", "img", "b", "link"} & {tag for tag, _ in page.tags}
    assert not any({"src", "href"} & given.keys() for _, given in page.tags)


def test_two_policies_are_compared_on_posts_with_no_labels(tmp_path):
    (old := tmp_path / "old.toml").write_text('abuse_threshold = 1\nwatchlist = ["map"]')
    events = save(tmp_path / "events.jsonl", [comment(1, text=RUDE), comment(2), comment(3)])
    out = tmp_path / "report.html"
    figures = json.loads(ccc("backtest", events, "--against", old, "--out", out, "--json").stdout)
    assert (figures["auc"], figures["total"]["flags"]) == (None, 1)
    assert figures["against"]["total"]["flags"] == 2
    text = Page(200, {}, out.read_text()).text
    assert f"allows these. {RUDE}" in text and f"flags these. {CALM}" in text
    assert "Expect 333 flags in 1,000 posts" in text and "against 667" in text


def test_nothing_but_a_page_is_written_over(tmp_path):
    events = save(tmp_path / "events.jsonl", EVENTS)
    assert "is no page" in one_line_error(ccc("backtest", events, "--out", events, check=False))


def test_an_export_that_would_mislead_gets_a_caveat():
    (deleted,) = caveats(past_of([comment("a"), comment("b"), delete("b")]))
    assert "1 deleted posts" in deleted and "--label action=delete" in deleted
    (unmarked,) = caveats(past_of([comment("a", removed=True), comment("b")]))
    assert "No post is marked as kept" in unmarked and not caveats(past_of(EVENTS))


def test_learning_that_fails_says_why_and_writes_nothing(tmp_path):
    events = [each | {"metadata": {"gone": n % 2}} for n, each in enumerate(forum(STRICT, each=30))]
    command = "learn", save(tmp_path / "events.jsonl", events), "--out", tmp_path / "bundle"
    assert "name that field with --label" in one_line_error(ccc(*command, check=False))
    done = ccc(*command, "--label", "metadata.gone", check=False, multilingual_model="none")
    refusal = one_line_error(done)
    assert "nothing was written" in refusal and not (tmp_path / "bundle").exists()
