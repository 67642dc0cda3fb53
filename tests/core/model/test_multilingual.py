"""What the installed multilingual bundle must get right. Its model card has the rates."""

import json
import shutil

import pytest

from ccc_core import Router
from ccc_core.model import BundleError, OnnxScorer
from ccc_core.model.bundle import multilingual_bundle
from ccc_core.model.deferred import DeferredScorer
from tests.support import ROOT
from tests.support.bundles import flip_a_byte
from tests.support.events import CALM, comment
from tests.support.release import LAST_RELEASE, unpack_release

CASES = ROOT / "tests" / "fixtures" / "languages"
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
    "file", ["short-foreign-insult", "false-friends", "mixed-language", "romanised"]
)
def test_eight_in_ten_hard_cases_are_right(decide, file):
    events = list(map(json.loads, (CASES / f"{file}.jsonl").read_text().splitlines()))
    right = [(decide(e["text"]).route == "allow") == e["id"].startswith("fine") for e in events]
    assert sum(right) >= 0.8 * len(events)


@pytest.mark.parametrize(
    "text",
    ["omegalul", "ty bro", "no ty", "ty op", "ur da man", "roflmao", "kubectl", "Giuseppe", "smol"],
)
def test_english_slang_and_names_are_no_foreign_insults(decide, text):
    assert decide(text).route == "allow"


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


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        ("yaar mujhe ye bilkul samajh nahi aaya, phir se batao", True),
        ("ya ne znayu, chto tebe skazat, davay zavtra", False),
        ("ana mesh 3aref enta bet2ol eh ya habibi", False),
    ],
)
def test_in_latin_letters_only_hindi_counts_as_understood(decide, text, understood):
    decision = decide(text)
    assert decision.model.startswith("minilm-multilingual-")
    assert decision.understood == understood


def test_a_rare_english_word_that_starts_like_an_insult_needs_no_second_model(decide):
    text = "The Mongols left no watermark on their letters, which is no travesty at all."
    assert len(decide(text).models) == 1


def test_it_has_every_output_and_english_keeps_its_own_model(decide, default_scorer):
    decision = decide(f"Gracias por el mapa del barrio. {HATEFUL}", CALM)
    assert set(decision.scores.by_name()) >= set(default_scorer.manifest.outputs)
    assert [decision.text[start:end] for start, end in decision.spans] == [HATEFUL]
    assert decide(CALM).models == (default_scorer.name,)


def test_the_released_bundle_still_reads_beside_todays_english_one(tmp_path, default_scorer):
    folder = unpack_release(LAST_RELEASE, tmp_path) / "multilingual/ccc_multilingual/bundle"
    router = Router(default_scorer, multilingual=OnnxScorer(folder))
    insult = "Eres un imbécil y todos aquí lo saben."
    assert router.score(insult).abuse is None
    assert router.score(insult).toxicity > 0.5 < router.score(f"{CALM} {CALM} {insult}").abuse


def test_no_file_is_over_50_mb():
    assert max(file.stat().st_size for file in multilingual_bundle().iterdir()) < 50e6


def test_a_damaged_copy_costs_english_nothing_and_stops_at_its_first_post(tmp_path, default_scorer):
    flip_a_byte(folder := shutil.copytree(multilingual_bundle(), tmp_path / "copy"))
    router = Router(default_scorer, multilingual=DeferredScorer(folder, OnnxScorer))
    assert router.route([comment("a")])["a"].route == "allow"
    with pytest.raises(BundleError, match="fails its checksum"):
        router.route([comment("a", text=HATEFUL)])
