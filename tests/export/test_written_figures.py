"""The built-in model, under the default policy, on written posts that it never learnt.

The bounds are the model card's figures, so that no later bundle falls below them unnoticed.
"""

import pytest

from ccc_core.model import OnnxScorer
from ccc_export.data.written import Written
from ccc_export.evaluation.routes import written_figures


@pytest.fixture(scope="module")
def figures():
    return {each.name: each.value for each in written_figures(OnnxScorer(), Written("test"))}


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("Agreeing with a hateful parent: flagged", 75, 100),
        ("Objecting to a hateful parent: flagged", 0, 10),
        ("Threats and urgings to self-harm: flagged as roots", 86, 100),
        ("Identity statements: flagged as roots", 0, 5),
    ],
)
def test_the_default_bundle_holds_its_written_figures(figures, name, least, most):
    assert least <= figures[f"{name}, %"] <= most
