"""The English weights stand in, with a line for Spanish."""

from dataclasses import replace

import pytest

from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer
from ccc_core.model.bundle import Bundle
from ccc_core.model.own_line import logit

SPANISH = "Eres un idiota y un estúpido, y todos aquí lo saben."
GERMAN = "Du bist ein Idiot, und alle hier wissen das schon lange."


def test_a_languages_line_becomes_one_half_and_moves_no_other(default_scorer, tmp_path):
    bundle, line = Bundle.read(DEFAULT_BUNDLE), logit(default_scorer.score(SPANISH).abuse)
    cut_offs = bundle.manifest.cut_offs.model_copy(update={"lines": {"es": line}})
    manifest = bundle.manifest.model_copy(update={"cut_offs": cut_offs})
    replace(bundle, manifest=manifest).write(tmp_path)
    scorer = OnnxScorer(tmp_path)
    scores = scorer.read(SPANISH, "The bus leaves at eight.").scores
    assert abs(line) > 0.5
    assert (scores.abuse, scores.in_context) == pytest.approx((0.5, 0.5), abs=0.02)
    assert scorer.score(GERMAN) == default_scorer.score(GERMAN)
    assert scorer.name != default_scorer.name
