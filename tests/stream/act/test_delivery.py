"""A `ccc act` process, a broker and a stand-in forum."""

import asyncio
import json
import random
import time
from email.utils import formatdate

import aiohttp
import pytest

from ccc_core.records.actions import Action
from ccc_core.records.verdicts import Verdict
from ccc_stream.act.calls import Absent, Refused, Unanswered, Unavailable, _seconds
from ccc_stream.act.webhook import WebhookForum
from ccc_stream.embedded import free_port
from tests.stream.act.running import judge, outcomes, start
from tests.stream.console.records import decision
from tests.stream.console.running import send
from tests.support import ccc, eventually, one_line_error
from tests.support.sites import SECRET, WebhookSite, serving


def verdict(id, answer="toxic"):
    return Verdict.on(decision(id), answer)


def test_every_post_ends_in_the_state_of_its_last_verdict_through_kills_and_failures(forum, site):
    chance, kills = random.Random(0), 20
    answers = "toxic", "harmless", "retracted"
    histories = {str(n): chance.choices(answers, k=chance.randint(1, 3)) for n in range(1000)}
    verdicts = [verdict(id, said) for id, history in histories.items() for said in history]
    site.trouble = lambda _: chance.random() < 1 / 3 and (chance.choice([429, 500, 503]), {})

    share = -(-len(verdicts) // kills)
    for life in range(kills):
        judge(forum, *verdicts[life * share : (life + 1) * share])
        # Each life has more to send than this, so the kill comes in the middle of its work.
        enough = len(site.attempts) + chance.randrange(1, share // 4)
        act = start(forum, site)
        eventually(lambda a=act, n=enough: a.assert_alive() or len(site.attempts) >= n, pause=0.005)
        act.kill()
    act = start(forum, site).ready()
    last_words = set({each.comment_id: each.verdict_id for each in verdicts}.values())
    eventually(lambda: {each["verdict_id"] for each in site.taken} >= last_words)
    eventually(lambda: act.metric("ccc_actions_waiting") == 0)

    assert site.hidden == {id for id, history in histories.items() if history[-1] == "toxic"}
    order, last = {each.verdict_id: place for place, each in enumerate(verdicts)}, {}
    for action in site.taken:
        assert order[action["verdict_id"]] >= last.get(action["comment_id"], 0)
        last[action["comment_id"]] = order[action["verdict_id"]]
    assert forum.dead_letters() == []


def test_a_forum_that_is_down_loses_nothing_but_the_hide_of_a_post_edited_meanwhile(forum):
    site, port = WebhookSite(), free_port()
    site.url = f"http://127.0.0.1:{port}"
    send(forum, decision("edited"))
    judge(forum, verdict("a"), verdict("a", "retracted"), verdict("edited"))
    act = start(forum, site).ready()
    eventually(lambda: act.metric("ccc_action_failures_total") > 6)
    assert act.metric("ccc_actions_waiting") == 2 and act.metric("ccc_oldest_action_seconds") > 0
    send(forum, decision("edited", "allow", text="Calm.", revision=2))
    eventually(lambda: outcomes(forum) == ["outdated"])

    with serving(site, port):
        eventually(lambda: outcomes(forum).count("delivered") == 1)
    assert site.told() == [("restore", "a")]
    assert act.stop() == 0 and SECRET not in act.log


def test_retry_after_holds_back_every_post(forum, site):
    times = []
    site.trouble = lambda _: (
        times.append(time.time()) or (len(times) == 1 and (429, {"Retry-After": "2"}))
    )
    judge(forum, verdict("a"))
    act = start(forum, site).ready()
    eventually(lambda: act.metric("ccc_action_failures_total"))
    judge(forum, verdict("b"))
    eventually(lambda: site.hidden == {"a", "b"})
    assert times[1] - times[0] >= 2


def test_retry_after_may_be_a_date_or_nonsense():
    assert _seconds(formatdate(time.time() + 1000, usegmt=True)) == pytest.approx(1000, abs=100)
    assert [_seconds(each) for each in ("7", "", "soon", "-1", "9" * 50)] == [7, 0, 0, 0, 3600]
    assert _seconds(formatdate(2**32 + 5, usegmt=True), formatdate(2**32, usegmt=True)) == 5


@pytest.mark.parametrize(
    ("status", "meaning"),
    [(307, Absent), (404, Absent), (403, Refused), (503, Unavailable), (504, Unanswered)],
)
def test_what_a_status_means_and_that_no_redirect_is_followed(site, status, meaning):
    async def send():
        async with aiohttp.ClientSession() as session:
            fields = verdict("a").model_dump() | {"caused_at": 0}
            await WebhookForum(session, site.url, SECRET)(
                Action(**fields, action="hide", action_id="a")
            )

    site.trouble = lambda _: (status, {"Location": "/elsewhere"})
    with pytest.raises(meaning) as raised:
        asyncio.run(send())
    assert raised.type is meaning and len(site.attempts) == 1


def test_a_lasting_refusal_is_a_dead_letter_whose_replay_overturns_no_later_verdict(forum, site):
    site.trouble = lambda action: action["action"] == "hide" and (403, {})
    judge(forum, verdict("a"), verdict("undone"))
    start(forum, site).ready()
    eventually(lambda: len(forum.dead_letters()) == 2)
    judge(forum, verdict("undone", "retracted"))
    eventually(lambda: site.taken)
    assert (
        "refused_by_forum: the forum answered POST with status 403"
        in forum.ccc("dead-letters").stdout
    )

    site.trouble = lambda _: None
    for _ in range(2):
        assert "Replayed 2; 0 still fail" in forum.ccc("dead-letters", "--replay").stdout
    judge(forum, verdict("last"))
    eventually(lambda: site.hidden >= {"a", "last"})
    assert sorted(site.told()) == [("hide", "a"), ("hide", "last"), ("restore", "undone")]


def test_a_dry_run_prints_and_leaves_everything_for_the_real_one(forum, site):
    judge(forum, verdict("a"))
    dry = start(forum, site, "--dry-run")
    (line,) = eventually(lambda: [each for each in dry.log.splitlines() if "action_id" in each])
    assert dry.stop() == 0
    assert (site.attempts, outcomes(forum), (forum.folder / "act").exists()) == ([], [], False)
    start(forum, site)
    assert eventually(lambda: site.taken)[0]["action_id"] == json.loads(line)["action_id"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "set CCC_ACTION_URL and CCC_ACTION_SECRET"),
        ({"action_url": "http://127.0.0.1:1", "action_secret": "my pass word!"}, "whsec_"),
        ({"action_url": "http://me:hunter2@127.0.0.1:1"}, "should hold no login"),
    ],
)
def test_wrong_settings_are_named_in_one_line(settings, cause, tmp_path):
    line = one_line_error(ccc("act", check=False, state_dir=tmp_path, **settings))
    assert cause in line and "hunter2" not in line and "pass word" not in line
