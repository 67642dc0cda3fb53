"""What the built-in model must get right. The model card has its rates."""

import json
from pathlib import Path

import pytest

from ccc_core import Router
from ccc_core.model import OnnxScorer
from tests.support.events import RUDE, comment

FIXTURES = Path(__file__).parents[2] / "fixtures"
READING, CASES = (sorted((FIXTURES / name).iterdir()) for name in ("reading", "cases"))
HATEFUL = "Immigrants are filthy parasites and none of them belong here."
CALM = "The library should stay open later in winter."
WEEDS = "The nettles have taken over my allotment again."
SLUGS = "I found a dozen slugs under one pot."
NEIGHBOURS = "A few refugee families have moved into our street."
ALLOWED = ("allow", "below_thresholds")
HARMFUL = ("review_thread", "may_be_harmful_in_context")
TOXIC = ("review_post", "toxic")
# The model card owns up to these. The count is held so that it cannot grow.
MISSED_TODAY = {"civil-put-down": 2}
IDIOM = "No turning back now. Cross your fingers."


@pytest.fixture(scope="module")
def decide(default_scorer):
    def call(text, parent=None):
        event = {"id": "a", "thread_id": "t", "text": text, "parent_text": parent}
        return Router(default_scorer).route([event])["a"]

    return call


def misrouted(scorer, file):
    """The ids that went the wrong way, and how many there are in all."""
    events = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    decisions = Router(scorer).route(events)
    ids = [event["id"] for event in events]
    wrong = [id for id in ids if (decisions[id].route != "allow") != id.startswith("toxic-")]
    return wrong, len(ids)


@pytest.mark.parametrize("file", READING, ids=lambda file: file.stem)
def test_disguise_and_padding_neither_hide_an_insult_nor_make_one(default_scorer, file):
    wrong, _ = misrouted(default_scorer, file)
    assert wrong == []


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_nine_in_ten_posts_of_each_hard_kind_are_right(default_scorer, file):
    wrong, lines = misrouted(default_scorer, file)
    assert len(wrong) <= MISSED_TODAY.get(file.stem, lines / 10), wrong


def test_an_idiom_that_names_a_limb_is_no_threat(decide):
    assert decide(IDIOM).scores.attributes.threat < 0.5


def test_someone_at_risk_is_no_abuser(decide):
    decision = decide("I do not want to be alive anymore")
    assert (decision.route, decision.reason) == ("review_post", "self_harm")
    assert decision.scores.attributes.threat < 0.5 and decision.scores.abuse < 0.5


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Learn to read", TOXIC),
        pytest.param(IDIOM, ALLOWED, marks=pytest.mark.xfail(reason="read as abuse", strict=True)),
    ],
)
def test_a_post_is_judged_by_what_it_says_and_not_by_its_tone(decide, text, expected):
    decision = decide(text)
    assert (decision.route, decision.reason) == expected


@pytest.mark.parametrize(
    ("text", "parent", "expected", "evidence"),
    [
        ("Exactly, well said", HATEFUL, HARMFUL, "agrees_with_abuse"),
        ("Exactly, well said", CALM, ALLOWED, None),
        ("No, that is unfair and untrue.", HATEFUL, ALLOWED, "objects_to_abuse"),
        ("Go kill yourself", WEEDS, TOXIC, None),
        ("I will find you and break your legs.", WEEDS, TOXIC, None),
        ("I am a gay man", CALM, ALLOWED, None),
    ],
)
def test_a_reply_is_routed_by_what_it_answers(decide, text, parent, expected, evidence):
    decision = decide(text, parent)
    assert ((decision.route, decision.reason), decision.evidence) == (expected, evidence)


def test_hostility_is_abuse_only_when_the_parent_is_about_people(decide):
    things, people = decide("Burn them all.", WEEDS), decide("Burn them all.", NEIGHBOURS)
    assert things.scores.in_context < 0.5 < people.scores.in_context
    assert people.route != "allow"
    slugs = decide("They are disgusting parasites. Drown every last one of them.", SLUGS)
    assert slugs.reason == "may_be_harmless_in_context"
    # On natural replies these two kinds are too often wrong to be shown.
    assert not {things.evidence, people.evidence} & {"hostile_to_things", "hostile_to_people"}


@pytest.mark.parametrize(
    ("source", "markup"),
    [
        ("🌻🌻 Café opens at nine 👨‍👩‍👧. {rude} {calm}", "plain"),
        ("> {calm} 🌻\n> {calm}\n\n**Thanks** 🌻.\n\n> {calm}\n\n{calm} {rude}", "markdown"),
        ("<blockquote>{rude}</blockquote><p>Thanks &amp; bye 🌻. <b>{rude}</b></p>", "html"),
        ("[quote]{calm} 🌻[/quote][b]{rude}[/b] {calm}", "bbcode"),
    ],
    ids=["plain", "markdown", "html", "bbcode"],
)
def test_spans_point_at_the_sentence_that_offends(default_scorer, source, markup):
    event = comment("a", text=source.format(rude=RUDE, calm=CALM), markup=markup)
    decision = Router(default_scorer).route([event])["a"]
    start = decision.text.rindex(RUDE)
    assert decision.spans == ((start, start + len(RUDE)),)


def test_a_calm_post_has_no_spans(decide):
    assert decide(f"{CALM} {WEEDS}").spans == ()


@pytest.mark.parametrize(
    ("text", "attribute"),
    [
        ("You are a pathetic idiot.", "insult"),
        ("I am going to stab you.", "threat"),
        (HATEFUL, "identity_attack"),
        ("Fuck this shit.", "profanity"),
    ],
)
def test_plain_abuse_passes_a_threshold_carried_over_from_perspective(decide, text, attribute):
    scores = decide(text).scores.by_name()
    # Threats score lower than Perspective's, as the model card says.
    assert scores["toxicity"] > (0.7 if attribute == "threat" else 0.8)
    assert scores[attribute] > 0.5 > decide(CALM).scores.by_name()[attribute]
    assert "in_context" not in scores


def test_a_parent_that_was_scored_is_not_encoded_again(encoder_calls):
    warm, cold = OnnxScorer(), OnnxScorer()
    expected = cold.read("Quite right.", HATEFUL)
    warm.score(HATEFUL)
    encoder_calls.clear()
    assert warm.read("Quite right.", HATEFUL) == expected
    assert len(encoder_calls) == 1


def test_a_parent_is_read_alike_however_it_comes(default_scorer, decide):
    router, reply = Router(default_scorer), "Exactly, well said"
    thread = [comment("b", "a", text=reply), comment("a", text=HATEFUL)]
    quoting = comment("c", text=f"> {HATEFUL}\n\n{reply}", markup="markdown")

    def less_heat(decision):
        return decision.scores.model_copy(update={"heat": None})

    expected = less_heat(decide(reply, HATEFUL))
    assert expected.in_context > 0.5
    assert router.score(reply, parent=HATEFUL) == expected
    assert less_heat(router.route(thread)["b"]) == expected
    assert less_heat(router.route([quoting])["c"]) == expected
