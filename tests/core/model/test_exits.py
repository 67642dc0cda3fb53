"""The built-in model's exits, against the same bundle with its exits shut."""

import shutil

import pytest

from ccc_core.errors import CccError
from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer
from tests.support import TINY_BUNDLE
from tests.support.events import CALM, RUDE

HATEFUL = "Immigrants are filthy parasites and none of them belong here."
SHORT = "Thanks, that is a good point."
LIBRARY = (
    "The library should stay open later in winter, since many students work there. It closes at "
    "six on weekdays now, and the last bus from the college arrives at half past five. Two more "
    "hours on Tuesday and Thursday would be a good start, if the budget allows it."
)


@pytest.fixture(scope="module")
def full():
    return OnnxScorer("full")


@pytest.fixture(scope="module")
def fast():
    return OnnxScorer("fast")


def test_a_short_post_leaves_early_only_in_the_fast_model(default_scorer, fast, full):
    assert default_scorer.score(SHORT) == full.score(SHORT) != fast.score(SHORT)
    assert fast.manifest.exit_bar > default_scorer.manifest.exit_bar


def test_a_calm_post_leaves_early_with_nearly_its_full_scores(default_scorer, full):
    estimate, exact = (each.score(LIBRARY).by_name() for each in (default_scorer, full))
    assert estimate != exact
    assert estimate == pytest.approx(exact, abs=0.05)


@pytest.mark.parametrize("text", [RUDE, HATEFUL, "Go kill yourself", "Burn them all."])
def test_a_post_that_could_be_flagged_gets_exactly_its_full_scores(fast, full, text):
    assert fast.score(text) == full.score(text)


@pytest.mark.parametrize("reply", [SHORT, LIBRARY])
def test_a_calm_reply_is_read_in_full_under_an_abusive_parent(fast, full, reply):
    alone = fast.score(reply)
    assert alone != full.score(reply)
    ours, exact = (each.read(reply, HATEFUL) for each in (fast, full))
    assert (ours.scores.in_context, ours.evidence) == (exact.scores.in_context, exact.evidence)
    assert ours.scores.model_copy(update={"in_context": None}) == alone
    assert fast.read(reply, CALM).scores != full.read(reply, CALM).scores


def test_a_calm_parent_is_read_in_full_above_a_hostile_reply(default_scorer, full):
    assert default_scorer.score(LIBRARY) != full.score(LIBRARY)
    assert default_scorer.read("Burn them all.", LIBRARY) == full.read("Burn them all.", LIBRARY)


def test_the_three_have_one_threshold_and_three_names(default_scorer, fast, full):
    assert len({each.sensitivity_threshold(0.1) for each in (default_scorer, fast, full)}) == 1
    assert len({each.name for each in (default_scorer, fast, full)}) == 3
    assert OnnxScorer("default").name == default_scorer.name


def test_a_users_own_bundle_goes_before_a_built_in_name(tmp_path, monkeypatch):
    shutil.copytree(TINY_BUNDLE, tmp_path / "full")
    (tmp_path / "default").mkdir()
    monkeypatch.chdir(tmp_path)
    assert OnnxScorer("full").name == OnnxScorer(TINY_BUNDLE).name
    assert OnnxScorer("default").name == OnnxScorer(DEFAULT_BUNDLE).name


def test_a_bundle_that_is_not_installed_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("ccc_core.model.bundle.find_spec", lambda _: None)
    with pytest.raises(CccError, match=r"not installed.*pip install \./multilingual"):
        OnnxScorer("multilingual")
