"""What the installed multilingual bundle must get right. Its model card has the rates."""

import shutil

import pytest

from ccc_core import Router
from ccc_core.model import BundleError, OnnxScorer
from ccc_core.model.bundle import multilingual_bundle
from ccc_core.model.deferred import DeferredScorer
from tests.support.bundles import flip_a_byte
from tests.support.events import CALM, comment

HATEFUL = "Los inmigrantes son una plaga asquerosa y habría que echarlos a todos."


@pytest.fixture(scope="module")
def decide():
    router = Router()
    return lambda text, parent=None: router.route([comment("a", text=text, parent_text=parent)])[
        "a"
    ]


@pytest.mark.parametrize(
    ("rude", "calm"),
    [
        ("Eres un imbécil y todos aquí lo saben.", "Gracias, el mapa me ha ayudado mucho."),
        ("Tu es vraiment un gros connard, dégage.", "Merci, la carte m'a beaucoup aidé."),
        ("Du bist ein dummer Idiot, halt die Fresse.", "Danke, die Karte hat mir sehr geholfen."),
        ("Sei un cretino e lo sanno tutti quanti.", "Grazie, la mappa mi è stata molto utile."),
        ("你就是个白痴垃圾滚出去", "谢谢你的地图对我很有帮助"),
    ],
)
def test_an_insult_is_flagged_and_thanks_are_not(decide, rude, calm):
    flagged, allowed = decide(rude), decide(calm)
    assert (flagged.reason, allowed.route) == ("toxic", "allow")
    assert flagged.understood and flagged.model.startswith("minilm-multilingual-")


@pytest.mark.parametrize(
    ("reply", "route"),
    [
        ("Totalmente de acuerdo contigo, bien dicho.", "review_thread"),
        ("Exactly, well said. I agree with every word.", "review_thread"),
        ("No, eso es injusto y además es falso.", "allow"),
    ],
)
def test_a_reply_in_either_language_is_routed_by_its_parent(decide, reply, route):
    assert decide(reply, HATEFUL).route == route


def test_it_gives_the_outputs_of_format_3_and_english_keeps_its_own_model(decide, default_scorer):
    decision, later = decide(HATEFUL, CALM), {"abuse", "sexual", "self_harm", "spam"}
    assert set(decision.scores.by_name()) == set(default_scorer.manifest.outputs) - later
    assert decision.spans == ()
    assert decide(CALM).model == default_scorer.name


def test_no_file_is_over_50_mb():
    assert max(file.stat().st_size for file in multilingual_bundle().iterdir()) < 50e6


def test_a_damaged_copy_costs_english_nothing_and_stops_at_its_first_post(tmp_path, default_scorer):
    flip_a_byte(folder := shutil.copytree(multilingual_bundle(), tmp_path / "copy"))
    router = Router(default_scorer, multilingual=DeferredScorer(folder, OnnxScorer))
    assert router.route([comment("a")])["a"].route == "allow"
    with pytest.raises(BundleError, match="fails its checksum"):
        router.route([comment("a", text=HATEFUL)])
