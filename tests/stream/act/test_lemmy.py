import sys
from datetime import UTC, datetime
from functools import partial

import pytest

from ccc_core.records.verdicts import SiteRule
from ccc_stream.act.calls import Refused, Unavailable
from ccc_stream.act.lemmy import LemmyForum
from tests.stream import test_ingest
from tests.stream.act import telling
from tests.stream.act.running import start
from tests.stream.console import running as console
from tests.support import ROOT, eventually
from tests.support.events import RUDE
from tests.support.fediverse import TOKEN, LemmySite
from tests.support.sites import serving
from tests.support.sources import samples

POST, COMMENT, _ = samples("lemmy")
tell = partial(telling.tell, LemmyForum, comment_id="comment:7", native_id="7")


@pytest.fixture
def lemmy():
    with serving(LemmySite()) as site:
        yield site


def test_from_the_poller_through_the_console_to_a_removal_and_back(forum, lemmy, visit):
    comment = lemmy.add(COMMENT, content=RUDE, published=datetime.now(UTC).isoformat())
    forum.worker()
    start(forum, lemmy, action_format="lemmy", action_secret=TOKEN)
    ingest, pages = test_ingest.start(forum, format="lemmy"), console.start(forum)
    script = "env", f"LEMMY_TOKEN={TOKEN}", sys.executable, ROOT / "examples" / "lemmy_poller.py"
    flags = "--seconds", "0.1", "--cursor", forum.folder / "cursor"
    addresses = lemmy.url, f"http://127.0.0.1:{ingest.port}"
    forum.start([*script, *flags, *addresses], webhook_secret=test_ingest.SECRET)
    eventually(lambda: console.depth(pages) == 1)

    moderator = visit(pages.port).open()
    assert RUDE in moderator.press("r").text and not comment["removed"]
    moderator.press("t")
    eventually(lambda: comment["removed"])
    # Our own removal comes in again before the undo.
    seen = lemmy.rounds
    eventually(lambda: lemmy.rounds > seen + 1)
    forum.settle()
    assert forum.standing()["comment:7"].text == RUDE
    moderator.press("u")
    eventually(lambda: not comment["removed"])

    eventually(lambda: len(test_ingest.published(forum)) == 2)
    forum.settle()
    assert len({each.decision_id for each in forum.records() if each.route != "withdrawn"}) == 1
    assert [each["removed"] for each in lemmy.modlog] == [True, False]


@pytest.mark.parametrize("kind", ["post", "comment"])
def test_only_the_named_kind_is_removed_and_a_repeat_is_not_logged(lemmy, kind):
    rows = {"post": lemmy.add(POST), "comment": lemmy.add(COMMENT)}
    named = {"comment_id": f"{kind}:7", "url": rows[kind]["ap_id"]}
    tell(lemmy, "keep", "hide", "hide", **named)
    assert [name for name, row in rows.items() if row["removed"]] == [kind]
    tell(lemmy, "restore", "restore", **named)
    assert [each["removed"] for each in lemmy.modlog] == [True, False]


@pytest.mark.parametrize("kind", ["post", "comment"])
def test_a_verdict_after_a_hold_logs_its_reason_and_locks_the_post_once(lemmy, kind):
    thread, _ = lemmy.add(POST), lemmy.add(COMMENT)
    named = {"comment_id": f"{kind}:7"}
    rule = SiteRule(name="Be kind", url="https://lemmy.example/rules")
    tell(lemmy, "hide", verdict=None, **named)
    tell(lemmy, "hide", "hide", "keep", broken_rule=rule, lock_thread=True, **named)
    assert [each.get("reason") for each in lemmy.modlog] == [
        "Held until a moderator has read it",
        "Judged toxic by a moderator, under the rule “Be kind” (https://lemmy.example/rules)",
        None,
    ]
    assert thread["locked"]


def test_a_deleted_comment_is_left_alone(lemmy):
    lemmy.add(COMMENT, deleted=True)
    tell(lemmy, "hide")
    assert not lemmy.modlog


def test_the_rate_limit_is_waited_out_and_a_missing_right_is_named(lemmy):
    lemmy.add(COMMENT)
    lemmy.over_limit, lemmy.is_moderator = 1, False
    with pytest.raises(Unavailable, match="rate_limit_error"):
        tell(lemmy, "hide")
    with pytest.raises(Refused, match="not_a_mod_or_admin"):
        tell(lemmy, "hide")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"native_id": None}, "no native_id"),
        ({"comment_id": "7"}, "no native_id"),
        ({"comment_id": "comment:8", "native_id": "8"}, "couldnt_find_comment"),
        ({"url": "https://other.example/comment/7"}, "is another post"),
        ({"comment_id": "other.example/comment:7"}, "another site"),
        ({"token": "wrong"}, "incorrect_login"),
    ],
)
def test_no_wrong_comment_is_removed(lemmy, changes, cause):
    comment = lemmy.add(COMMENT)
    with pytest.raises(Refused, match=cause):
        tell(lemmy, "hide", **changes)
    assert not comment["removed"]
