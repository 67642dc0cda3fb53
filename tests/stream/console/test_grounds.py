"""Why a verdict was given, what its author says to it, and the audit of all that."""

import asyncio
import time
from datetime import UTC, datetime, timedelta

import pytest

from ccc_core.records.decisions import Erased, author_key
from ccc_core.records.verdicts import SiteRule
from ccc_stream import reloader
from ccc_stream.console.store import audit
from ccc_stream.console.store.retention import sweep
from tests.stream.console.records import action_on, allowed, decision, routed, withdrawal
from tests.stream.console.test_safety import MARKUP, PASSWORD, login
from tests.support import eventually
from tests.support.events import comment

POLICY = """
site_rules = [{name = "Be civil", url = "https://forum.example/rules#1"}, {name = "=No spam"}]
[communities.kids]
site_rules = [{name = "No swearing"}]
"""


@pytest.fixture
def console(start_console, tmp_path):
    (tmp_path / "policy.toml").write_text(POLICY)
    return start_console(console_password=PASSWORD, policy=tmp_path / "policy.toml")


def team(console, *names):
    return (console.moderator(headers=login(name)) for name in names)


def appealed(id="a", count=1, **changes):
    return decision(
        id, appeals=count, appeal_reason="It is a quote.", revision=1 + count, **changes
    )


def test_a_digit_gives_the_verdict_with_its_rule_and_undo_takes_both_back(console):
    console.hear(decision("a", toxicity=0.9), decision("b", community="Kids"))
    (ann,) = team(console, "ann")
    ann.press("r")
    assert "No swearing" in ann.send("1", lock="on").text and "2" not in ann.page.keys
    ann.press("1", "u", "u")
    civil = SiteRule(name="Be civil", url="https://forum.example/rules#1")
    assert [(v.verdict, v.broken_rule, v.lock_thread) for v in console.outbox()] == [
        ("toxic", civil, True),
        ("toxic", SiteRule(name="No swearing"), False),
        *[("retracted", None, False)] * 2,
    ]
    assert ann.send("1", answer="harmless").status == 400


def test_a_rule_that_left_the_policy_is_refused_and_not_mistaken(console, runner, monkeypatch):
    monkeypatch.setattr(reloader, "POLL_SECONDS", 0.01)
    console.hear(decision("a"))
    (ann,) = team(console, "ann")
    ann.press("r")
    console.settings.policy.write_text('site_rules = [{name = "Stay on topic"}]')
    eventually(lambda: runner.run(asyncio.sleep(0.05)) or "on topic" in ann.request("/review").text)
    assert "no longer in the policy" in ann.press("1").text and console.outbox() == []


def test_what_users_say_is_shown_as_text(console):
    console.hear(decision("a", reports=1, report_reasons=[MARKUP], appeals=1, appeal_reason=MARKUP))
    page = next(team(console, "ann")).press("r")
    assert page.text.count(MARKUP) == 2 and "<img src=x" not in page.source


def test_a_worker_s_appeal_goes_to_another_moderator(console):
    appeal = {"action": "appeal", "id": "a", "thread_id": "t", "metadata": {"reason": "A quote."}}
    events = [
        comment("p", thread_id="t"),
        comment("a", "p", thread_id="t", text="sensitive"),
        appeal,
    ]
    console.hear(*routed(*events[:2]))
    ann, bob = team(console, "ann", "bob")
    ann.press("r", "1")
    console.hear(*routed(*events, since=2))
    assert "appeals against your own verdicts" in ann.open().press("r").text
    text = bob.open().press("2").text
    assert "The appeal A quote." in text and "It was judged toxic by ann , under “ Be civil" in text
    bob.press("h")
    assert [(v.moderator, v.verdict) for v in console.outbox()] == [
        ("ann", "toxic"),
        ("bob", "harmless"),
    ]
    assert ann.open().page.rows == []
    assert "Nothing was undone" in ann.open("/review").press("u").text


def test_with_a_colleague_at_work_nobody_settles_an_appeal_against_themselves(console):
    console.hear(decision("a", toxicity=0.9), decision("b"))
    ann, bob = team(console, "ann", "bob")
    ann.press("r")
    bob.press("r", "h")
    ann.press("t")
    form = ann.open("/post?id=a").page.keys["harmless"]
    console.hear(appealed())
    assert "a colleague has to judge it" in ann.open().press(appealed().decision_id).text
    assert ann.request(*form).status == 409 and len(console.outbox()) == 2

    bob.open("/post?id=a").press("toxic")
    console.hear(appealed(count=2))
    assert bob.open().press("r").item is None and ann.open().press("r").item


@pytest.mark.parametrize("has_login", [True, False])
def test_someone_who_works_alone_can_pick_their_own_appeal(start_console, has_login):
    console = start_console(console_password=PASSWORD if has_login else None)
    console.hear(decision("a"))
    (ann,) = team(console, "ann")
    ann.press("r", "t")
    console.hear(appealed())
    assert ann.open().press("r").item is None
    assert "Appeal against your verdict" in ann.open().page.text
    ann.press(appealed().decision_id, "h")
    assert [each.verdict for each in console.outbox()] == ["toxic", "harmless"]


def test_undoing_an_appeal_s_verdict_opens_the_appeal_again(console):
    console.hear(decision("a"))
    ann, bob = team(console, "ann", "bob")
    ann.press("r", "t")
    console.hear(appealed())
    assert bob.press("r", "h", "u").item == appealed().decision_id
    assert "judged toxic by ann" in bob.page.text


@pytest.mark.parametrize(
    ("key", "text", "rule"),
    [
        ("t", "words of a.", "Be civil"),
        ("2", "words of a.", "=No spam"),
        ("t", "Other.", None),
        ("h", "words of a.", None),
    ],
)
def test_a_verdict_that_confirms_one_on_the_same_text_keeps_its_rule(console, key, text, rule):
    console.hear(decision("a"))
    ann, bob = team(console, "ann", "bob")
    ann.press("r", "1")
    console.hear(appealed(text=text))
    bob.press("r", key)
    _, second = console.outbox()
    assert (second.broken_rule and second.broken_rule.name) == rule


def test_a_double_tap_that_keeps_a_rule_acts_once(console):
    console.hear(decision("a"))
    ann, bob = team(console, "ann", "bob")
    ann.press("r", "1")
    form = bob.open("/post?id=a").page.keys["toxic"]
    assert [bob.request(*form).status for _ in range(2)] == [200, 200]
    assert [each.broken_rule.name for each in console.outbox()] == ["Be civil"] * 2


@pytest.mark.parametrize("is_refused_first", [False, True])
def test_a_lock_stays_ticked_through_an_edit_and_for_that_post_only(console, is_refused_first):
    def is_ticked(page):
        return any(tag.get("name") == "lock" and "checked" in tag for _, tag in page.tags)

    console.hear(decision("a", toxicity=0.9), decision("b"))
    (ann,) = team(console, "ann")
    ann.press("r")
    console.hear(decision("a", text="Edited.", revision=2))
    if is_refused_first:
        assert is_ticked(ann.send("t", lock="on"))
    else:
        assert not is_ticked(ann.open("/review").page)
    assert is_ticked(ann.send("c", lock="on"))
    assert not is_ticked(ann.send("t", lock="on"))
    assert not is_ticked(ann.request("/review?locking=a"))


@pytest.mark.parametrize("until", ["skipped", "a day"])
def test_a_second_appeal_waits_a_while_for_someone_new(console, monkeypatch, until):
    console.hear(decision("b"))
    ann, bob, cy = team(console, "ann", "bob", "cy")
    cy.press("r", "h")
    for count, judge in enumerate((ann, bob)):
        console.hear(appealed(count=count))
        judge.open().press("r", "t")
    console.hear(second := appealed(count=2))
    assert "You have judged it before" in ann.open().page.text and ann.press("r").item is None
    if until == "skipped":
        assert cy.open().press("r").item == second.decision_id
        cy.press("s")
    else:
        later = time.time() + 86_401
        monkeypatch.setattr(time, "time", lambda: later)
    assert ann.open().press("r").item == second.decision_id


def work(console):
    flag = {"metadata": {"author": "ann_of_elm"}, "community": "=cats", "rule": "new accounts"}
    console.hear(decision("a", **flag))
    ann, bob = team(console, "ann", "bob")
    ann.press("r", "h", "u")
    ann.send("2", lock="on")
    toxic = console.outbox()[-1]
    no_verdict = dict.fromkeys(("verdict", "verdict_id", "moderator", "broken_rule"))
    hold = action_on(toxic, action_id="held", lock_thread=False, **no_verdict)
    console.hear(hold, action_on(toxic, outcome="refused"), topic="ccc.actions")
    console.hear(appealed(**flag))
    bob.open("/post?id=a").send("harmless", note="@her words, quoted")
    return ann


def test_the_audit_has_every_event_with_who_and_why(console, monkeypatch):
    monkeypatch.setattr(audit, "_ROWS_PER_STEP", 2)
    ann = work(console)
    rows = ann.export("/audit.csv")
    names = "event", "what", "outcome", "moderator", "broken_rule", "lock_thread", "note"
    assert [tuple(map(row.get, names)) for row in rows] == [
        ("verdict", "harmless", "", "ann", "", "0", ""),
        ("retraction", "retracted", "", "ann", "", "0", ""),
        ("verdict", "toxic", "", "ann", "'=No spam", "1", ""),
        ("action", "hide", "refused", "ann", "'=No spam", "1", ""),
        ("hold", "hide", "delivered", "", "", "0", ""),
        ("appeal", "", "", "", "", "0", "It is a quote."),
        ("verdict", "harmless", "", "bob", "", "0", "'@her words, quoted"),
    ]
    about = {(row["id"], row["author"], row["community"], row["rule"]) for row in rows}
    assert about == {("a", "ann_of_elm", "'=cats", "new accounts")}
    assert rows[-1]["replaces"] == rows[2]["verdict_id"] == rows[3]["verdict_id"]
    assert abs(datetime.fromisoformat(rows[0]["at"]) - datetime.now(UTC)) < timedelta(minutes=9)

    totals = ann.export("/audit-totals.csv")
    assert [row["count"] for row in totals if row["what"] == "harmless"] == ["2"]
    assert sum(int(row["count"]) for row in totals) == len(rows)
    assert "Verdict toxic – =No spam 1" in ann.open("/audit").page.text
    for path in ("/audit.csv", "/audit-totals.csv"):
        assert ann.export(f"{path}?since=2020-01-01&until=2020-12-31") == []
    for path in ("/audit", "/audit.csv", "/audit-totals.csv"):
        page = ann.request(f"{path}?since=2020-01-02&until=2020-01-01")
        assert page.status == 400 and "ends before it begins" in page.text and "q" in page.keys


def test_a_delete_takes_an_appeal_s_reason_out_of_the_audit(console):
    ann = work(console)
    console.hear(withdrawal("a", revision=9))
    assert {row["note"] for row in ann.export("/audit.csv")} == {""}
    assert b"It is a quote." not in console.bytes_on_disk()


def test_a_request_is_audited_with_its_place(console):
    console.hear(allowed("a", community="cats"))
    (ann,) = team(console, "ann")
    ann.open("/post?id=a").press("b")
    assert [row["community"] for row in ann.export("/audit.csv")] == ["cats"]
    console.hear(decision("a", community="cats", reason="requested", revision=2))
    assert [(r["thread_id"], r["community"]) for r in ann.export("/audit.csv")] == [("t", "cats")]


def test_a_failing_action_is_shown_until_its_outcome_and_is_not_audited(console):
    console.hear(decision("a"))
    (ann,) = team(console, "ann")
    ann.press("r", "t")
    for outcome, events in (("failing", ["verdict"]), ("delivered", ["verdict", "action"])):
        console.hear(action_on(console.outbox()[0], outcome=outcome), topic="ccc.actions")
        assert ("Failing" in ann.open("/post?id=a").page.text) == (outcome == "failing")
        assert [row["event"] for row in ann.export("/audit-totals.csv")] == events


@pytest.mark.parametrize("erased", [{"author_key": author_key("ann_of_elm")}, {"thread_id": "t"}])
def test_the_audit_outlives_the_text_and_an_erasure_still_reaches_it(console, monkeypatch, erased):
    ann, now = work(console), time.time()
    console.hear(*console.outbox(), topic="ccc.verdicts")

    def after(days):
        monkeypatch.setattr(time, "time", lambda: now + days * 86_400)
        list(sweep(console.db, timedelta(30), timedelta(90), timedelta(365)))
        return [(row["author"], row["note"]) for row in ann.export("/audit.csv")]

    assert after(364) == [("ann_of_elm", "")] * 7
    notice = {"erased": Erased(before=datetime.now(UTC), **erased)}
    console.hear(withdrawal("none").model_copy(update=notice), topic="ccc.sample")
    assert after(364) == [("", "")] * 7 and b"ann_of_elm" not in console.bytes_on_disk()
    assert after(366) == []
