import time

from ccc_stream.console.store import statistics
from tests.stream.console.records import decision
from tests.stream.console.test_safety import PASSWORD, login


def work(console, moderator, name, keys, **changes):
    console.hear(decision(name, **changes))
    moderator.open().press(*keys)


def test_by_model_and_the_estimate_of_misses(console):
    moderator = console.moderator()
    for number, keys in enumerate(["2th", "2th", "2ht", "2hh", "rt"]):
        work(console, moderator, f"c{number}", keys)
    sample = {"route": "allow", "sample_weight": 50, "model": "second"}
    for number, keys in enumerate(["2tt", "2hh", "2hh", "", "", ""]):
        work(console, moderator, f"s{number}", keys, **sample)

    text = moderator.open("/stats").page.text
    assert "first Thread review 5 2 (40%) 4 3 (75%) 2 1" in text
    # A third of the rated ones is toxic, and the three that nobody has rated count too.
    assert "second missed about 100 toxic replies among 300" in text
    assert "Going by 3 rated samples, the 95% interval is 18 to 238" in text

    console.hear(*(decision(id, reports=1, revision=2) for id in ("s0", "s3", "s4", "s5")))
    assert "about 50 toxic replies among 150" in moderator.open("/stats").page.text


def test_period_community_and_moderator_narrow_it(start_console, monkeypatch):
    console = start_console(console_password=PASSWORD)
    ann, bob = (console.moderator(headers=login(name)) for name in ("ann", "bob"))
    work(console, ann, "a", "rt", community="kids")
    work(console, bob, "b", "rh", route="review_post")
    work(console, bob, "c", "rtuhu", community="kids")

    def shown(query=""):
        return ann.open(f"/stats?{query}").page.text

    assert "Backlog 1 flagged" in shown() and "and 2 in all" in shown()
    assert "harmless in its thread 1 1 (100%) Looks abusive 1 0 (0%)" in shown()
    assert "<1 min on average, and 100% within an hour" in shown()
    assert "and 1 in all" in shown("community=kids") and "bob 1 1" not in shown("community=kids")
    assert "and 1 in all" in shown("moderator=bob") and "ann 1 1" not in shown("moderator=bob")

    later = time.time() + 3 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert "and 0 in all" in shown("days=1") and "Oldest item 3 days" in shown("days=1")
    assert statistics.backlog_by_day(console.db, statistics.Scope(days=6)) == [0, 0, 1, 1, 1, 1]


def test_the_export_page_explains_each_column_of_each_file(console):
    moderator = console.moderator("/export")
    for path in ("/export.csv", "/verdicts.csv"):
        header = moderator.request(path).source.strip()
        assert header.startswith("\ufeff")
        for column in header[1:].split(","):
            assert f"<code>{column[1:-1]}</code></dt><dd>" in moderator.page.source
