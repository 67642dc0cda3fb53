from datetime import UTC, datetime, timedelta

import pytest

from ccc_core.records.verdicts import Verdict
from ccc_core.rollout.registry import Registry
from ccc_stream.console.accounts import Accounts
from ccc_stream.console.store import verdicts
from tests.stream.console.records import decision, scored, withdrawal
from tests.support import eventually
from tests.support.past import forum


@pytest.fixture
def console(start_console, tmp_path, monkeypatch):
    # The forum's own format must not be taken for that of the verdicts.
    monkeypatch.setenv("CCC_FORMAT", "reddit")
    monkeypatch.setenv("CCC_MULTILINGUAL_MODEL", "none")
    return start_console(registry=tmp_path / "registry")


def judge(console, events):
    flags = [decision(e["id"], text=e["text"], thread_id=e["thread_id"], above={}) for e in events]
    console.hear(*flags)
    with console.db:
        for flag, event in zip(flags, events, strict=True):
            rating = "toxic" if event["metadata"]["removed"] else "harmless"
            verdicts.give(console.db, Verdict.on(flag, rating))


def learn(admin):
    assert "Learning." in admin.press("learn").text
    eventually(lambda: "Learning." not in admin.open("/model").page.text)
    return admin.page.text


def test_an_admin_goes_from_verdicts_to_a_promoted_model_and_back(console, pytestconfig):
    if pytestconfig.getoption("--no-processes"):
        pytest.skip("a process")  # The console's own thread starts it, where a skip is lost.
    events = forum({"personal_abuse": False, "slang_abuse": True}, each=120)
    registry = Registry(console.settings.registry)
    judge(console, events[:99])
    admin = console.moderator("/model")
    assert (
        "Learning needs 100, and 15 of each" in admin.page.text and "learn" not in admin.page.keys
    )
    judge(console, events[99:])
    assert "240 are new, which is enough" in admin.open("/model").page.text

    text = learn(admin)
    (name,) = registry.read().versions
    assert f"{name} not in use" in text and "from 240 posts" in text and "Only 0 came since" in text
    assert "promote" not in admin.page.keys and registry.read().plan.roles == {}
    stale = admin.page.keys["shadow"]
    admin.press("shadow")
    assert registry.read().plan.roles == {"shadow": name}
    admin.press("promote")
    assert registry.read().plan.roles == {"live": name}
    refusal = admin.request(*stale)
    assert refusal.status == 409 and "the registry has changed" in refusal.text

    assert "The last try gave no model: too few labels: only 0 are new" in learn(admin)
    admin.press("rollback")
    assert (registry.read().plan.roles, registry.read().versions) == ({}, [name])


def test_it_is_for_admins(console):
    accounts = Accounts(console.settings.accounts_file)
    accounts.save("Ann", "admin", "a password for tests")
    accounts.save("Bob", "moderator", "a password for tests")
    bob = console.moderator("/sign-in")
    form = bob.send("sign-in", name="Bob", password="a password for tests").keys["sign-out"][1]
    asked = [("/model", None), ("/model/learn", form), ("/model/rollout", form)]
    assert [bob.request(*each).status for each in asked] == [403] * 3


def test_a_lead_gets_the_threshold_for_a_days_load(start_console):
    console, now = start_console(), datetime.now(UTC)
    admin = console.moderator("/model")
    assert "needs an hour of traffic" in admin.page.text and "CCC_REGISTRY" in admin.page.text
    # Two days of 200 posts, whose scores are spread evenly.
    posts = [
        decision(f"c{n}", "review_post" if n >= 200 else "allow", scores=scored(n / 400))
        .model_copy(update={"written_at": now - timedelta(days=2) * n / 399})
        for n in range(400)
    ]  # fmt: skip
    backlog = decision("old", scores=scored(0.99), written_at=now - timedelta(days=30))
    console.hear(*posts, *posts[-50:], backlog, withdrawal("c399"))
    text = admin.open("/model?flags=20").page.text
    assert "200 posts a day" in text
    assert "abuse_threshold = 0.898 at the top of the policy file, for about 20 flags" in text

    console.hear(*(decision(f"r{n}", reason="reported", scores=scored(0)) for n in range(60)))
    assert "for about 30 flags a day. No threshold gives" in admin.open("/model?flags=20").page.text
