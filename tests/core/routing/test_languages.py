"""Which language a decision has, which model read it, and what the policy does if none could."""

import json
import re

import pytest

from ccc_core import Policy, Router, reader
from ccc_core.model.scores import Reading
from ccc_core.records.decisions import why
from tests.support.events import CALM, comment
from tests.support.scorers import ThreadScorer
from tests.support.sources import CASES, samples

SPANISH = "La biblioteca debería abrir hasta más tarde en invierno."
RUSSIAN = "Библиотека должна работать дольше зимой."


class Polyglot(ThreadScorer):
    """Its scores can be told from the other's."""

    languages = ("en", "es")

    def read(self, text, parent=None):
        in_context = None if parent is None else 0.33
        return Reading(
            self.score(text).model_copy(update={"toxicity": 0.22, "in_context": in_context})
        )


def route(*events, both=False, policy=None):
    return Router(ThreadScorer(), policy, Polyglot("polyglot") if both else None).route(events)


@pytest.mark.parametrize(
    ("events", "language"),
    [
        ([comment("a", text=SPANISH)], "es"),
        ([comment("a", text=SPANISH, language="pt-BR")], "es"),
        ([comment("a", text="ok", language="pt-BR", parent_text=SPANISH)], "pt"),
        ([comment("b", text=SPANISH, language="en"), comment("a", "b", text="ok")], "es"),
        ([comment("a", text=SPANISH, language=["es", "en"])], "es"),
        ([comment("a", text="ok")], None),
        ([comment("a", text="ok", parent_text=SPANISH)], "es"),
        ([comment("a", text=CALM, parent_text=SPANISH)], "en"),
        (
            [comment("c", text=SPANISH), comment("b", "c", text="?"), comment("a", "b", text="ok")],
            "es",
        ),
        ([comment("b", text="ok", language="fi"), comment("a", "b", text="ok")], "fi"),
        ([comment("a", text=f"> {CALM} {CALM}\n\n{SPANISH}", markup="markdown")], "es"),
        ([comment("a", language="en"), comment("a", text=SPANISH, action="edit")], "es"),
    ],
)
def test_a_language_is_stated_or_detected_or_its_threads(events, language):
    assert route(*events)["a"].language == language


@pytest.mark.parametrize(("langs", "language"), [(["fi"], "fi"), (["fi", "sv"], None), (3, None)])
def test_bluesky_states_a_posts_language(langs, language):
    post = json.loads(json.dumps(samples("bluesky")[0]))
    post.get("payload", post.get("commit"))["record"] |= {
        "text": "ok",
        "embed": None,
        "langs": langs,
    }
    (decision,) = Router(ThreadScorer()).route([post], reader("bluesky")).values()
    assert decision.language == language


@pytest.mark.parametrize(
    ("file", "name"), [("wrong-language-tag", "ccc"), ("bluesky-wrong-langs", "bluesky")]
)
def test_a_wrong_tag_does_not_choose_the_model(file, name):
    events = map(json.loads, (CASES / f"{file}.jsonl").read_text().splitlines())
    router = Router(ThreadScorer(), multilingual=Polyglot("polyglot"))
    decisions = router.route(events, reader(name)).values()
    languages = ["es", "de", "fr", "pt", "zh", "ar", "en", "en", "de", "fr"]
    assert [each.language for each in decisions] == languages
    assert [each.model == "keywords" for each in decisions] == [code == "en" for code in languages]


def test_nor_does_a_tag_make_a_few_foreign_words_english():
    decision = route(comment("a", text="Eres un idiota", language="en"), both=True)["a"]
    assert decision.model == "polyglot"


def test_by_default_a_post_that_is_not_understood_keeps_its_route_and_says_so():
    calm, toxic, english = route(
        comment("a", text=SPANISH), comment("b", text=f"{SPANISH} toxic"), comment("c")
    ).values()
    assert (calm.route, calm.understood, english.understood) == ("allow", False, True)
    assert (toxic.reason, toxic.understood) == ("toxic", False)
    assert "cannot read its language" in why(toxic)


@pytest.mark.parametrize(
    ("text", "community", "both", "reason"),
    [
        (SPANISH, "kids", False, "unsupported_language"),
        (RUSSIAN, "kids", True, "unsupported_language"),
        (SPANISH, "kids", True, "below_thresholds"),
        (SPANISH, "banter", False, "below_thresholds"),
        ("ok", "kids", False, "below_thresholds"),
    ],
)
def test_a_community_can_have_them_reviewed(text, community, both, reason):
    policy = Policy(communities={"kids": {"review_unsupported_language": True}})
    (decision,) = route(
        comment("a", text=text, community=community), both=both, policy=policy
    ).values()
    assert decision.reason == reason
    assert (decision.route == "review_post") == (reason == "unsupported_language")


def test_the_rule_renames_only_a_policy_that_uses_it():
    off, on = (Policy(review_unsupported_language=each) for each in (False, True))
    assert Policy().name == off.name != on.name


@pytest.mark.parametrize(
    ("text", "parent", "model", "toxicity", "in_context"),
    [
        (CALM, CALM, "keywords", 0.1, 0.1),
        (CALM, "ok", "keywords", 0.1, 0.1),
        (CALM, SPANISH, "keywords", 0.1, 0.33),
        (SPANISH, CALM, "polyglot", 0.22, 0.33),
        ("ok", SPANISH, "polyglot", 0.22, 0.33),
        (RUSSIAN, None, "polyglot", 0.22, None),
    ],
)
def test_each_half_of_a_pair_may_have_its_own_language(text, parent, model, toxicity, in_context):
    decision = route(comment("a", text=text, parent_text=parent), both=True)["a"]
    scores = decision.scores
    assert (decision.model, scores.toxicity, scores.in_context) == (model, toxicity, in_context)
    router = Router(ThreadScorer(), multilingual=Polyglot("polyglot"))
    assert router.score(text, parent=parent) == scores


class Marking(Polyglot):
    """It marks each `tonto` or `kankerlijer`, and suspects a `bobo`."""

    def read(self, text, parent=None):
        spans = tuple(each.span() for each in re.finditer("tonto|[Kk]ankerlijer", text))
        toxicity = 0.9 if spans else 0.8 if "bobo" in text.lower() else 0.05
        return Reading(self.score(text).model_copy(update={"toxicity": toxicity}), spans=spans)


def read_by_both(text, parent=None):
    router = Router(ThreadScorer(), multilingual=Marking("marking"))
    return router.route([comment("a", text=text, parent_text=parent)])["a"]


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        (f"{CALM} 🙂 {CALM} Eres un tonto y todos aquí lo saben. {CALM}", "tonto"),
        ("We can talk about all of that at the next meeting, eres muy tonto", "tonto"),
        ("Kankerlijer.", "Kankerlijer"),
    ],
)
def test_foreign_words_in_an_english_post_are_read_where_they_stand(text, marked):
    decision = read_by_both(text, CALM)
    assert (decision.route, decision.scores.in_context) == ("review_post", 0.9)
    assert [decision.text[start:end] for start, end in decision.spans] == [marked]
    assert (decision.model, decision.models) == ("keywords", ("keywords", "marking"))


def test_an_english_sentence_in_a_foreign_post_goes_to_the_english_model():
    decision = read_by_both(f"{SPANISH} {SPANISH} That is a toxic thing to say to anyone.")
    assert (decision.scores.toxicity, decision.models) == (0.8, ("marking", "keywords"))


def test_the_english_model_is_not_shown_a_sentence_that_it_would_misread():
    decision = read_by_both(
        f"{CALM} {CALM} {CALM} Aquest gas és molt toxic, diuen els veïns de la zona."
    )
    assert (decision.language, decision.route, decision.understood) == ("en", "allow", False)


def test_of_words_that_may_be_english_the_second_model_has_to_be_sure():
    doubtful, placed = (
        read_by_both("Bobolicón!"),
        read_by_both(f"{CALM} {CALM} Eres un bobo de verdad."),
    )
    assert (doubtful.route, doubtful.models) == ("allow", ("keywords", "marking"))
    assert placed.route == "review_post"


@pytest.mark.parametrize(
    ("parent", "models"), [(CALM, ("keywords",)), (SPANISH, ("keywords", "polyglot"))]
)
def test_a_record_names_the_model_that_read_the_pair(parent, models):
    assert route(comment("a", text=CALM, parent_text=parent), both=True)["a"].models == models


@pytest.mark.parametrize(
    "text", [f"{CALM} {CALM} {CALM} {SPANISH}", "yaar mujhe ye bilkul samajh nahi aaya"]
)
def test_the_english_model_alone_does_not_claim_to_understand(text):
    assert not route(comment("a", text=text))["a"].understood


def test_a_quote_is_read_in_its_own_language():
    event = comment("a", text=f"> {SPANISH}\n\n{CALM}", markup="markdown")
    decision = route(event, both=True)["a"]
    assert (decision.scores.toxicity, decision.quote_toxicity) == (0.1, 0.22)
