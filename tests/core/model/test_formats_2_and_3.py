"""Bundles that were once built in, beside the scores that commit 4ecb3fe's code gave them."""

import json

import pytest

from ccc_core import Router
from ccc_core.model import OnnxScorer
from tests.support import ROOT
from tests.support.events import CALM, RUDE, comment


@pytest.fixture(scope="module", params=[2, 3])
def scorer(request, stored_bundles):
    scorer = OnnxScorer(stored_bundles[request.param])
    assert scorer.manifest.format_version == request.param
    return scorer


def test_it_keeps_its_name_scores_and_evidence(scorer):
    file = ROOT / f"tests/fixtures/bundles/format-{scorer.manifest.format_version}.jsonl"
    for recorded in map(json.loads, file.read_text().splitlines()):
        reading = scorer.read(recorded["text"], recorded["parent"])
        assert (scorer.name, reading.evidence) == (recorded["model"], recorded["evidence"])
        # They were recorded on one processor, and others round int8 differently.
        assert reading.scores.by_name() == pytest.approx(recorded["scores"], abs=0.02)


def test_it_is_routed_on_toxicity_and_what_it_lacks_is_null(scorer):
    rude, calm = Router(scorer).route([comment("a", text=RUDE), comment("b", text=CALM)]).values()
    assert (rude.reason, calm.route) == ("toxic", "allow")
    assert (rude.scores.abuse, rude.scores.attributes.self_harm, rude.spans) == (None, None, ())


def test_of_a_post_past_the_cap_it_reads_the_ends(scorer):
    reading = scorer.read(f"{CALM} " * 2_000 + RUDE * 3)
    assert reading.cut and reading.scores.toxicity > 0.5
