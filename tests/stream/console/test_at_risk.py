"""A post whose author may be at risk comes before every other."""

from datetime import UTC, datetime, timedelta

import pytest

from ccc_stream.console.store import queue
from tests.stream.console.records import decision, scored


def post(id, days_old, abuse, reason="toxic"):
    known = {"decided_at": datetime.now(UTC) - timedelta(days_old), "metadata": {"author": "ann"}}
    return decision(id, "review_post", reason=reason, scores=scored(abuse), **known)


AT_RISK = post("at risk", 2, 0.01, "self_harm")
OTHERS = post("old", 3, 0.9), post("new", 1, 0.99)


@pytest.mark.parametrize("sort", queue.ORDERS)
@pytest.mark.parametrize("path", ["/?", "/?route=review_post&", "/?q=words&", "/author?name=ann&"])
def test_it_heads_every_list(console, path, sort):
    console.hear(*OTHERS, AT_RISK)
    page = console.moderator(f"{path}sort={sort}").page
    assert len(page.rows) == 3 and page.text.partition("words of ")[2].startswith("at risk")


@pytest.mark.parametrize("key", ["r", "2"])
@pytest.mark.parametrize("sort", queue.ORDERS)
def test_it_is_taken_first_and_shown_with_its_reason(console, sort, key):
    sample = (decision(f"s{n}", "allow", sample_weight=9) for n in range(30))
    console.hear(*OTHERS, AT_RISK, *sample)
    page = console.moderator(f"/?sort={sort}").press(key)
    assert page.item == AT_RISK.decision_id and "may be at risk of self-harm" in page.text


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_pages_run_on_from_such_posts_to_the_rest(console, size):
    urgent = [post(f"u{n}", 1, 0.3 - n / 10, "self_harm") for n in range(3)]
    rest = [post(f"r{n}", 1, 0.9 - n / 10) for n in range(4)]
    console.hear(*rest, *urgent)
    pages = (queue.first(console.db, queue.Filter(), size, skip=at) for at in range(0, 7, size))
    assert [each for page in pages for each in page] == urgent + rest
