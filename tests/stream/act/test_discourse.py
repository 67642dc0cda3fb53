import asyncio
from datetime import UTC, datetime
from urllib.parse import parse_qsl

import aiohttp
import pytest

from ccc_core.formats.common import site_of
from ccc_core.records.actions import Action
from ccc_core.records.verdicts import SiteRule
from ccc_stream.act.calls import Refused
from ccc_stream.act.discourse import DiscourseForum
from tests.stream import test_ingest
from tests.stream.act.running import start
from tests.stream.console import running as console
from tests.support import eventually
from tests.support.events import RUDE
from tests.support.sites import API_KEY, DiscourseSite, serving
from tests.support.sources import discourse_post


class WithStaffTools(DiscourseSite):
    """Follows `topics#status` and `posts#notice`."""

    closed = ()

    def answer(self, method, path, headers, body):
        form = dict(parse_qsl(body.decode()))
        match method, path.split("/"):
            case "PUT", ["", "t", topic, "status.json"]:
                if form == {"status": "closed", "enabled": "true"}:
                    self.closed = {*self.closed, int(topic)}
            case "PUT", ["", "posts", number, "notice.json"]:
                notice = {"type": "custom", "raw": form["notice"]} if form else None
                self.posts[int(number)]["notice"] = notice
            case _:
                return super().answer(method, path, headers, body)
        return 200, {}, None


@pytest.fixture
def discourse():
    with serving(WithStaffTools()) as site:
        yield site


@pytest.fixture
def post(discourse):
    discourse.posts[907] = discourse_post(raw=RUDE, category_slug="cycling")["post"]
    return discourse.posts[907]


def test_from_a_webhook_through_the_console_to_a_hidden_post_and_back(
    forum, discourse, post, visit
):
    forum.worker()
    ingest, pages = test_ingest.start(forum), console.start(forum)
    start(forum, discourse, action_format="discourse", action_secret=API_KEY)
    assert (
        test_ingest.send_as_discourse(ingest, "post_created", {"post": post}, discourse.url) == 200
    )
    eventually(lambda: console.depth(pages) == 1)

    moderator = visit(pages.port).open()
    assert RUDE in moderator.press("r").text and not post["hidden"]
    moderator.press("t")
    eventually(lambda: post["hidden"])
    moderator.press("u")
    eventually(lambda: not post["hidden"])

    subjects = {(v.native_id, v.url, v.author, v.community) for v in console.published(forum)}
    assert subjects == {("907", f"{discourse.url}/t/70/3", "user3", "cycling")}


def tell(site, *kinds, key=API_KEY, **changes):
    fields = {"comment_id": "70:3", "thread_id": "70", "native_id": "907", "decision_id": "d"}
    fields |= {
        "action_id": "a",
        "verdict_id": None,
        "verdict": None,
        "caused_at": datetime.now(UTC),
    }

    async def send():
        async with aiohttp.ClientSession() as session:
            for kind in kinds:
                action = Action(action=kind, **fields | changes)
                await DiscourseForum(session, site.url, key, "system")(action)

    asyncio.run(send())


def test_a_repeat_is_harmless(discourse, post):
    tell(discourse, "hide", "hide", "keep")
    assert post["hidden"]
    tell(discourse, "restore", "restore")
    assert not post["hidden"] and not discourse.flagged


@pytest.mark.parametrize("kind", ["hide", "restore", "keep"])
def test_a_lock_closes_the_topic_whatever_happens_to_the_post(discourse, post, kind):
    tell(discourse, "hide")
    assert not discourse.closed
    tell(discourse, kind, lock_thread=True)
    assert (discourse.closed, post["hidden"]) == ({70}, kind != "restore")


def test_a_refused_flag_does_not_keep_the_topic_open(discourse, post):
    discourse.handled.add(907)
    with pytest.raises(Refused, match="422"):
        tell(discourse, "hide", lock_thread=True)
    assert discourse.closed == {70}


def test_the_broken_rule_is_a_notice_on_a_held_post_until_it_is_restored(discourse, post):
    judged = {"verdict": "toxic", "broken_rule": SiteRule(name="Be kind")}
    tell(discourse, "hide")
    tell(discourse, "hide", **judged)
    assert "Be kind" in post["notice"]["raw"]
    tell(discourse, "restore")
    assert not post["notice"]

    post.update(hidden=True, notice={"type": "custom", "raw": "From the staff"})
    tell(discourse, "hide", "restore", **judged)
    assert post["notice"]["raw"] == "From the staff"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"native_id": None}, "no native_id"),
        ({"native_id": "907/../../admin"}, "no native_id"),
        ({"native_id": "1"}, "status 404"),
        ({"comment_id": "71:3"}, "is another post"),
        ({"url": "https://other.example/t/70/3"}, "another site"),
        ({"id_scope": "other.example"}, "another site"),
        ({"comment_id": "other.example/70:3"}, "another site"),
        ({"key": "wrong"}, "status 403"),
    ],
)
def test_no_wrong_post_is_hidden(discourse, post, changes, cause):
    with pytest.raises(Refused, match=cause):
        tell(discourse, "hide", **changes)
    assert not post["hidden"]


def test_a_site_is_its_whole_base_address(discourse, post):
    for other in (f"{discourse.url}/second", f"{discourse.url}0", "http://127.0.0.1"):
        for named in ({"url": f"{other}/t/70/3"}, {"id_scope": site_of(other)}):
            with pytest.raises(Refused, match="another site"):
                tell(discourse, "hide", **named)
    assert not post["hidden"]
    ours = site_of(discourse.url)
    tell(discourse, "hide", id_scope=ours, comment_id=f"{ours}/70:3")
    assert post["hidden"]


def test_a_post_that_its_author_s_edit_unhid_is_hidden_again(discourse, post):
    tell(discourse, "hide")
    discourse.edit(907)
    assert not post["hidden"]
    tell(discourse, "hide")
    assert post["hidden"]


def test_a_flag_that_hides_nothing_does_not_pass_for_done(discourse, post):
    discourse.is_staff = False
    with pytest.raises(Refused, match="must be staff"):
        tell(discourse, "hide")
