"""The policy file in running processes, and on the command line."""

import json

import pytest

from ccc_stream.demo import SAMPLE_THREADS
from ccc_stream.policy_reloader import REFUSED, PolicyReloader
from ccc_stream.settings.routing import PolicySettings
from tests.support import TINY_BUNDLE, ccc, eventually, one_line_error
from tests.support.events import comment

CALM = "review_budget = 0\ntoxicity_threshold = 1\n"
KIDS = CALM + '[communities.kids]\nwatchlist = ["meet up"]\n'


def post(id, community="kids"):
    return comment(id, text="Shall we meet up? [bold]\x1b", community=community)


@pytest.mark.parametrize(
    ("variables", "flags", "file", "lines"),
    [
        ({}, {}, None, (0.5, None)),
        ({}, {"abuse_threshold": "0.7"}, None, (0.7, None)),
        ({"CCC_TOXICITY_THRESHOLD": "0.9"}, {}, None, (None, 0.9)),
        ({}, {"toxicity_threshold": "0.9"}, KIDS.removeprefix(CALM), (None, 0.9)),
        ({"CCC_REVIEW_BUDGET": "0.1"}, {}, "toxicity_threshold = 0.9", (None, 0.9)),
        ({"CCC_ABUSE_THRESHOLD": "0.5"}, {"toxicity_threshold": "0.9"}, None, (0.5, 0.9)),
        ({"CCC_ABUSE_THRESHOLD": "0.5"}, {}, "toxicity_threshold = 0.9", (0.5, 0.9)),
        ({"CCC_TOXICITY_THRESHOLD": "0.9"}, {}, "abuse_threshold = 0.7", (0.7, 0.9)),
    ],
)
def test_only_the_thresholds_that_are_set_route(
    monkeypatch, tmp_path, variables, flags, file, lines
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    (path := tmp_path / "policy.toml").write_text(file or "")
    rules = PolicySettings.load(**flags, policy=file and path).load_policy().for_community("kids")
    assert (rules.abuse_threshold, rules.toxicity_threshold) == lines


def test_a_worker_takes_up_a_new_file_and_keeps_it_when_the_next_is_wrong(forum, tmp_path):
    (file := tmp_path / "policy.toml").write_text(CALM)
    worker = forum.worker(model=TINY_BUNDLE, policy=file).ready()

    def decided(id):
        forum.publish([post(id)])
        forum.settle()
        return forum.standing()[id]

    first = decided("a")
    file.write_text(KIDS)
    eventually(lambda: not worker.metric("ccc_policy", policy=first.policy))
    second = decided("b")
    file.write_text(KIDS + "review_budget = 2")
    eventually(lambda: worker.metric("ccc_policy_refused"))
    third = decided("c")
    assert [each.reason for each in (first, second, third)] == [
        "below_thresholds",
        *["watchlist"] * 2,
    ]
    assert first.policy != second.policy == third.policy
    assert worker.log.count("policy.toml, line 5") == 1


def test_a_file_that_is_half_written_or_briefly_gone_changes_nothing(tmp_path):
    (file := tmp_path / "policy.toml").write_text(KIDS)
    reloader = PolicyReloader(PolicySettings(policy=file))
    first = reloader.policy
    for content in ("", CALM, None, None, KIDS, KIDS):
        file.unlink(missing_ok=True) if content is None else file.write_text(content)
        reloader.refresh()
        assert reloader.policy is first


@pytest.mark.parametrize("blank", ["", " \r\n", "\ufeff"])
def test_a_file_that_stays_empty_is_refused_and_a_comment_is_not(tmp_path, blank):
    (file := tmp_path / "policy.toml").write_text(KIDS)
    reloader = PolicyReloader(PolicySettings(policy=file))

    def after_saving(content):
        file.write_text(content)
        for _ in range(3):
            reloader.refresh()
        return list(reloader.policy.communities), REFUSED.collect()[0].samples[0].value

    assert after_saving(blank) == (["kids"], 1)
    assert after_saving("# No rules.") == ([], 0)
    assert after_saving(blank) == ([], 0)


def test_route_shows_what_a_new_policy_would_change(tmp_path):
    old, new = tmp_path / "old.toml", tmp_path / "new.toml"
    old.write_text(CALM)
    new.write_text(KIDS)
    events = "".join(json.dumps(each) + "\n" for each in (post("one"), post("two", "adults")))
    shown = ccc("route", "--policy", new, "--against", old, "-", stdin=events).stdout
    assert "1 of 2 posts would change" in shown and "1 from allow to review_post in kids" in shown
    assert "one: Shall we meet up? [bold]" in shown and "two:" not in shown and "\x1b" not in shown

    old.write_text("review_budget = high")
    refusal = ccc("route", "--against", old, "-", stdin=events, check=False)
    assert "old.toml, line 1" in one_line_error(refusal)


def test_a_comparison_counts_the_posts_of_a_pile_on(tmp_path):
    (old := tmp_path / "old.toml").write_text("pile_on_authors = 0")
    shown = ccc("route", "--against", old, SAMPLE_THREADS).stdout
    assert "3 of 22 posts would change" in shown and "3 from allow to review_thread" in shown
