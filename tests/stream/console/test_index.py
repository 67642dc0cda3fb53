"""Posts that were allowed: found without their text, brought to review, and forgotten."""

import time
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest

from ccc_core.records.decisions import Erased, author_key
from ccc_stream.console.store import links, recalls, retention, search
from tests.stream.console.records import allowed, decision, withdrawal
from tests.stream.console.running import depth, start
from tests.support import eventually
from tests.support.events import CALM, comment

SHARED_AS = {
    "https://forum.example/t/70/3": [
        "http://www.forum.example/t/10-tips/70/3?u=ann#reply",
        "FORUM.example/t/70/3/",
    ],
    "https://forum.example/t/70/1": ["https://forum.example/t/%E7%8C%AB/70?u=ann"],
    "https://forum.example/t/a-slug/71/3?u=bob": ["https://forum.example/t/71/3"],
    "https://www.reddit.com/r/cats/comments/ab1/a_slug/cd2/": [
        "https://old.reddit.com/comments/ab1/_/cd2",
        "https://www.reddit.com/r/Cats/comments/ab1/comment/cd2/?utm_source=share&context=3",
    ],
    "https://www.reddit.com/comments/ab1/": ["https://reddit.com/r/cats/comments/ab1/a_slug/"],
    "https://www.youtube.com/watch?v=V&lc=One": ["https://m.youtube.com/watch?lc=One&si=x&v=V"],
    "https://www.youtube.com/watch?v=V&lc=Two": [],
    "https://github.com/a/b/issues/1": ["https://github.com/a/b/issues/1#top"],
    "https://github.com/a/b/issues/1#issuecomment-5": [],
    "https://flarum.example/d/70-a-slug/3": ["https://flarum.example/d/70/3"],
    "https://xen.example/threads/a-slug.70/post-3": ["https://xen.example/threads/70/post-3"],
    "https://nodebb.example/topic/70/a-slug/3": ["https://nodebb.example/topic/70/3"],
}
ANN = {"author": "Ann_of_Elm", "url": "https://forum.example/t/70/3", "native_id": 907}


def found(moderator, q, **filters):
    return moderator.open(f"/?{urlencode({'q': q, **filters})}").page.posts


def test_a_link_finds_its_own_post_however_it_is_shared(console):
    console.hear(*(allowed(f"post of {url}", metadata={"url": url}) for url in SHARED_AS))
    for url, others in SHARED_AS.items():
        for each in (url, *others):
            assert search.by_name(console.db, each).posts == [f"post of {url}"], each
    for other in ("https://forum.example/t/70/4", "https://other.example/t/70/3", "http://[", "/"):
        assert search.by_name(console.db, other).posts == []
    assert len([*links.meant_by("a.example?" + "&".join(f"{n}=1" for n in range(99)) + "#a")]) < 600


def test_an_allowed_post_is_found_by_its_id_link_or_author(console):
    console.hear(allowed("a.example/70:3", metadata=ANN, id_scope="a.example", community="Cats"))
    console.hear(allowed("a.example/9", id_scope="a.example"), allowed("other"))
    moderator = console.moderator()
    for query in ("a.example/70:3", "907", ANN["url"], "Ann_of_Elm", "@ann_of_elm"):
        assert found(moderator, query, community="cats") == ["a.example/70:3"]
    assert "whose text is not kept. Allowed cats Ann_of_Elm" in moderator.page.text
    assert found(moderator, "9") == ["a.example/9"]
    assert found(moderator, "Ann_of_Elm", community="dogs") == []
    assert found(moderator, ANN["url"], community="dogs") == ["a.example/70:3"]
    assert "0 waiting, 1 allowed" in moderator.open("/author?name=Ann_of_Elm").page.text


@pytest.mark.parametrize(
    "erased", [None, {"author_key": author_key("Ann_of_Elm")}, {"thread_id": "t"}]
)
def test_a_delete_or_an_erasure_reaches_the_index(console, erased):
    console.hear(
        allowed("a", metadata=ANN), allowed("b", thread_id="u", metadata={"author": "bob"})
    )
    moderator = console.moderator("/post?id=a")
    moderator.press("b")
    assert b"Ann_of_Elm" in console.bytes_on_disk()
    notice = {"comment_id": "none", "erased": Erased(before=datetime.now(UTC), **erased or {})}
    console.hear(withdrawal("a").model_copy(update=notice if erased else {}))
    assert [found(moderator, each) for each in ("a", *ANN.values(), "bob")] == [*[[]] * 4, ["b"]]
    assert "This post was deleted" in moderator.open("/post?id=a").page.text
    assert b"Ann_of_Elm" not in console.bytes_on_disk() and recalls.unsent(console.db) == []


def test_retention_reaches_the_index(console, monkeypatch):
    monkeypatch.setattr(retention, "_ROWS_PER_STEP", 2)
    old = {"decided_at": datetime.now(UTC) - timedelta(31)}
    console.hear(*(allowed(f"old {n}", metadata=ANN, **old) for n in range(5)))
    console.hear(allowed("new"), decision("flagged", **old), allowed("old", **old))
    list(retention.sweep(console.db, timedelta(30), timedelta(90), timedelta(365)))
    assert [each for (each,) in console.db.execute("SELECT comment_id FROM posts ORDER BY id")] == [
        "new",
        "flagged",
    ]
    assert console.db.execute("SELECT * FROM authors").fetchall() == []


def test_the_page_says_how_far_a_request_has_come(console, monkeypatch):
    console.hear(allowed("a"))
    moderator = console.moderator("/post?id=a")
    form = moderator.page.keys["b"]
    assert "The request is stored" in moderator.open(*form).open(*form).page.text
    assert moderator.page.text.count("Asked for") == 1 and recalls.unsent(console.db) == ["a"]
    recalls.mark_sent(console.db, "a")
    assert "have been asked" in moderator.open("/post?id=a").page.text
    later = time.time() + recalls.ANSWER_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)
    assert "No worker has answered" in moderator.open("/post?id=a").page.text
    assert moderator.press("b") and recalls.unsent(console.db) == ["a"]


def test_a_worker_brings_an_allowed_post_to_review_with_its_thread(forum, visit):
    forum.worker()
    console = start(forum)
    forum.publish([comment("root", text="The seed list is up."), comment("reply", "root")])
    moderator = visit(console.port)
    eventually(lambda: found(moderator, "reply"))
    assert CALM not in moderator.open("/post?id=reply").page.text and depth(console) == 0
    moderator.press("b")
    eventually(lambda: depth(console) == 1)
    text = moderator.open("/post?id=reply").press("r").text
    assert all(each in text for each in (CALM, "The seed list is up.", "A moderator asked to see"))
