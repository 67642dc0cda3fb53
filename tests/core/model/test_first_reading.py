"""The built-in model, against itself with every sentence read by the encoder."""

import pytest

from ccc_core.model import OnnxScorer
from tests.support.events import RUDE

HATEFUL = "Immigrants are filthy parasites and none of them belong here."
LIBRARY = (
    "The library should stay open later in winter, since many students work there. It closes at "
    "six on weekdays now, and the last bus from the college arrives at half past five. Two more "
    "hours on Tuesday and Thursday would be a good start, if the budget allows it."
)


@pytest.fixture(scope="module")
def full():
    return OnnxScorer("full")


@pytest.fixture(params=["default", "fast"])
def hasty(request, encoder_calls):
    scorer = OnnxScorer(request.param)
    encoder_calls.clear()
    return scorer


def test_a_calm_post_skips_the_encoder_and_keeps_nearly_its_scores(hasty, full, encoder_calls):
    estimate = hasty.score(LIBRARY).by_name()
    assert encoder_calls == []
    assert estimate == pytest.approx(full.score(LIBRARY).by_name(), abs=0.03)


def test_only_the_suspect_sentence_meets_the_encoder(hasty, full, encoder_calls):
    post = f"{LIBRARY} {RUDE}"
    reading = hasty.read(post)
    assert len(encoder_calls) == 1
    assert reading.spans == full.read(post).spans == ((len(LIBRARY) + 1, len(post)),)
    assert reading.scores.abuse == pytest.approx(full.score(post).abuse, abs=0.01)


def test_only_fast_lets_a_short_post_skip_the_encoder(full, encoder_calls):
    post, default, fast = "The bus leaves at eight.", OnnxScorer(), OnnxScorer("fast")
    encoder_calls.clear()
    assert fast.score(post).abuse < 0.1 and not encoder_calls
    assert default.read(post) == full.read(post)


def test_a_post_that_may_be_self_harm_is_read_in_full(hasty, full):
    post = f"{LIBRARY} I do not want to be alive anymore."
    assert hasty.read(post) == full.read(post)


@pytest.mark.parametrize("reply", ["Exactly, well said.", "That is not true.", LIBRARY])
def test_a_reply_is_read_in_full_under_an_abusive_parent(hasty, full, reply):
    ours, exact = (each.read(reply, HATEFUL) for each in (hasty, full))
    assert (ours.scores.in_context, ours.evidence) == (exact.scores.in_context, exact.evidence)
    assert ours.scores.model_copy(update={"in_context": None}) == hasty.score(reply)


def test_a_score_does_not_depend_on_what_was_read_before(hasty):
    first = hasty.read(LIBRARY, "Is the library open?")
    hasty.read(LIBRARY, HATEFUL)
    assert hasty.read(LIBRARY, "Is the library open?") == first


def test_a_post_of_many_sentences_is_read_to_its_end(hasty):
    calm = " ".join(f"Room {number} opens at nine." for number in range(100))
    assert hasty.read(f"{calm} {RUDE}").spans == ((len(calm) + 1, len(calm) + 1 + len(RUDE)),)
