"""The exits of a bundle of format 3, against the same bundle with its exits shut."""

from dataclasses import replace

import pytest

from ccc_core.model import OnnxScorer
from ccc_core.model.bundle import Bundle
from tests.support.events import CALM, RUDE

HATEFUL = "Immigrants are filthy parasites and none of them belong here."
SHORT = "Thanks, that is a good point."
LIBRARY = (
    "The library should stay open later in winter, since many students work there. It closes at "
    "six on weekdays now, and the last bus from the college arrives at half past five. Two more "
    "hours on Tuesday and Thursday would be a good start, if the budget allows it."
)


@pytest.fixture(scope="module")
def with_exits(stored_bundles, tmp_path_factory):
    def scorer(**exits):
        bundle, folder = Bundle.read(stored_bundles[3]), tmp_path_factory.mktemp("exits")
        replace(bundle, manifest=bundle.manifest.model_copy(update=exits)).write(folder)
        return OnnxScorer(folder)

    return scorer


@pytest.fixture(scope="module")
def stored(stored_bundles):
    return OnnxScorer(stored_bundles[3])


@pytest.fixture(scope="module")
def full(with_exits):
    return with_exits(exit_bar=None, exit_tokens=None)


@pytest.fixture(scope="module")
def fast(with_exits):
    return with_exits(exit_bar=-7.75, exit_tokens=None)


def test_a_short_post_leaves_early_only_where_the_manifest_lets_it(stored, fast, full):
    assert stored.score(SHORT) == full.score(SHORT) != fast.score(SHORT)


def test_a_calm_post_leaves_early_with_nearly_its_full_scores(stored, full):
    estimate, exact = (each.score(LIBRARY).by_name() for each in (stored, full))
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


def test_a_calm_parent_is_read_in_full_above_a_hostile_reply(stored, full):
    assert stored.score(LIBRARY) != full.score(LIBRARY)
    assert stored.read("Burn them all.", LIBRARY) == full.read("Burn them all.", LIBRARY)


def test_other_exits_make_another_name(stored, fast, full):
    assert len({each.name for each in (stored, fast, full)}) == 3
