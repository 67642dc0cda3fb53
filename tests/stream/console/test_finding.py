"""Search, filters, and the pages of a post and an author."""

from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest

from ccc_core.model.scores import Attributes, Scores
from ccc_stream.console.store import search, terms
from ccc_stream.console.web import marks
from tests.stream.console.records import action_on, decision, withdrawal

THREAT = Attributes(insult=0, threat=0.8, identity_attack=0, profanity=0)
POSTS = {
    "judged": decision(
        "70:3",
        text="The café burns tonight.",
        metadata={"author": "Old_Trowel", "url": "https://forum.example/t/70/3"},
        community="kids",
        scores=Scores(delta=0, sensitivity=0, toxicity=0.9, attributes=THREAT),
    ),
    "older": decision(
        "b",
        "review_post",
        text="Tonight the slugs. 我們見面吧. Привет!",
        links=["link: https://spam.example/win"],
        toxicity=0.2,
        language="zh",
        decided_at=datetime.now(UTC) - timedelta(days=2),
    ),
    "newer": decision(
        "c", text="Slugs, the end.", community="kids", metadata={"author": "Old_Trowel"}
    ),
}


@pytest.fixture
def found(console):
    console.hear(*POSTS.values())
    (moderator := console.moderator()).press("r", "t")
    names = {
        key: name for name, each in POSTS.items() for key in (each.decision_id, each.comment_id)
    }

    def listed(path="/", **query):
        page = moderator.open(f"{path}?{urlencode(query)}").page
        return [names[each] for each in (page.posts if {"q", "name"} & {*query} else page.rows)]

    return listed


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"q": "TONIGHT"}, ["judged", "older"]),
        ({"q": "cafe"}, ["judged"]),
        ({"q": "slugs the"}, ["newer", "older"]),
        ({"q": '"the slugs"'}, ["older"]),
        *(({"q": q}, ["older"]) for q in ("見面", "привет", "spam.example")),
        *(({"q": q}, ["judged"]) for q in ("70:3", "https://forum.example/t/70/3")),
        ({"q": "old_trowel", "sort": "newest"}, ["newer", "judged"]),
        ({"q": "the", "attribute": "threat"}, ["judged"]),
        ({"q": "slugs", "community": "kids"}, ["newer"]),
        ({"q": "slugs", "reason": "toxic"}, ["older"]),
        *(({"q": q}, []) for q in ('"', "*", "slugs OR cafe", "NEAR(a b)", "\0", "parent")),
        ({}, ["newer", "older"]),
        ({"language": "zh"}, ["older"]),
        ({"q": "slugs", "language": "zh"}, ["older"]),
        ({"q": "slugs", "language": "es"}, []),
        ({"sort": "oldest"}, ["older", "newer"]),
        ({"community": "KIDS"}, ["newer"]),
        ({"community": "kids", "route": "review_post"}, []),
        ({"attribute": "threat"}, []),
        ({"page": 9}, ["newer", "older"]),
    ],
)
def test_what_is_listed(found, query, names):
    assert found(**query) == names


def test_an_author_s_page(found, console):
    assert found("/author", name="Old_Trowel") == ["newer", "judged"]
    text = console.moderator("/author?name=Old_Trowel").page.text
    assert "1 judged toxic, 0 judged harmless, 1 waiting, 0 allowed" in text


def test_erased_words_leave_the_index(found, console):
    (term,) = terms.of_query("burns")
    console.hear(withdrawal("70:3"))
    assert found(q="burns") == [] and b"burns" not in console.bytes_on_disk()
    list(search.tidy(console.db))
    blocks = b"".join(block for (block,) in console.db.execute("SELECT block FROM search_data"))
    assert term[3:].encode() not in blocks and terms.of_query("slugs")[0][3:].encode() in blocks
    console.db.execute("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)")


def test_an_appeal_is_settled_on_the_post_s_page_which_shows_its_history(found, console):
    (toxic,) = console.outbox()
    console.hear(action_on(toxic), topic="ccc.actions")
    one, other = (console.moderator("/post?id=70:3") for _ in range(2))
    action, fields = one.page.keys["harmless"]
    form = action, fields | {"note": "It is a line from a play."}
    text = one.open(*form).page.text
    for event in ("on a second look It is a line from a play.", "Judged toxic", "to hide it: done"):
        assert event in text.partition("History")[2]

    assert "The verdict is recorded" in one.open(*form).page.text
    assert "someone else has just changed it" in other.send("toxic").text
    assert [each.verdict for each in console.outbox()] == ["toxic", "harmless"]
    assert "line from" not in console.outbox()[1].model_dump_json()

    console.hear(withdrawal("70:3"))
    assert "This post was deleted" in one.open("/post?id=70:3").page.text
    assert b"line from a play" not in console.bytes_on_disk()
    assert one.request("/post?id=unknown").status == 404


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("@sam هذا الكلام غير صحيح", "rtl"),
        ("זה פשוט לא נכון", "rtl"),
        ("I typed سلام here", "auto"),
    ],
)
def test_a_post_runs_in_the_direction_of_most_of_its_letters(text, direction):
    assert marks.direction(text) == direction
