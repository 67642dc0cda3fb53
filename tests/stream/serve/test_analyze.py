"""Perspective's protocol, with a model whose scores the tests can choose."""

import gzip
import json

import pytest

from ccc_core.rollout.lineup import Lineup
from ccc_core.text.spans import MOST_SPANS
from tests.stream.serve.servers import ANALYZE, SUGGEST, FullScorer, analysis, serve_in_thread
from tests.support.scorers import KeywordScorer

IN_CONTEXT = "TOXICITY_IN_CONTEXT"


def under(*texts):
    return {"entries": [{"text": text} for text in texts]}


def test_a_response_has_perspectives_shape(api):
    reply = api.analyze("toxic", clientToken="t-1", communityId="c", sessionId=7, doNotStore="true")
    score = {"value": 0.8, "type": "PROBABILITY"}
    toxicity = {"spanScores": [{"begin": 0, "end": 5, "score": score}], "summaryScore": score}
    assert reply.body == {
        "attributeScores": {"TOXICITY": toxicity},
        "languages": ["en"],
        "clientToken": "t-1",
    }


@pytest.mark.parametrize("name", ["INSULT", "THREAT", "IDENTITY_ATTACK", "PROFANITY"])
def test_each_attribute_has_its_own_score_in_the_order_asked(api, name):
    names = ["THREAT", "PROFANITY", "INSULT", "IDENTITY_ATTACK"]
    scores = api.analyze(name.lower(), *names).scores
    assert list(scores.items()) == [(each, 0.9 if each == name else 0.05) for each in names]
    old_name = f"{name}_EXPERIMENTAL"
    assert api.analyze(name.lower(), old_name).scores == {old_name: 0.9}


@pytest.mark.parametrize(
    ("text", "severe"),
    [
        ("toxic", 0.04),
        ("toxic insult", 0.04),
        ("toxic insult profanity", 0.648),
        ("toxic threat", 0.72),
        ("toxic identity_attack", 0.72),
        ("threat", 0.09),
    ],
)
def test_severe_is_toxic_and_aggravated(api, text, severe):
    assert api.analyze(text, "SEVERE_TOXICITY").scores == {"SEVERE_TOXICITY": severe}


@pytest.mark.parametrize(
    ("context", "in_context"),
    [
        (under("calm", "hateful"), 0.9),
        (under("hateful", "calm"), 0.1),
        ({"entries": [{"text": "<blockquote>hateful</blockquote>No.", "type": "HTML"}]}, 0.1),
        ({"articleAndParentComment": {"article": {"text": "hateful"}}}, 0.9),
        (
            {
                "article_and_parent_comment": {
                    "article": {"text": "hateful"},
                    "parent_comment": {"text": "calm"},
                }
            },
            0.1,
        ),
    ],
)
def test_the_parent_changes_only_the_score_in_context(api, context, in_context):
    names = "TOXICITY", IN_CONTEXT, "CONTEXT_SENSITIVITY"
    scores = api.analyze("agreed, sensitive", *names, context=context).scores
    assert scores == dict(zip(names, [0.1, in_context, 0.99], strict=True))


def test_other_spellings_of_a_request_get_the_same_answer(api):
    expected = api.analyze("toxic: a, b: c", spanAnnotations=True, clientToken="x").body
    snake = {
        "comment": {"text": "toxic: a, b: c", "type": None},
        "requested_attributes": {"TOXICITY": None},
        "span_annotations": True,
        "client_token": "x",
        "languages": "en-GB",
        "context": None,
    }
    bare = (
        b'{comment: {text: "toxic: a, b: c"}, requestedAttributes: {TOXICITY:{}}, clientToken: "x"}'
    )
    zipped = gzip.compress(json.dumps(snake).encode())
    assert api.send(ANALYZE, snake).body == expected
    assert api.send(ANALYZE.replace(":", "%3A"), bare).body == expected
    assert api.send(ANALYZE, zipped, {"Content-Encoding": "gzip"}).body == expected


def test_spans_are_sentences_counted_in_utf_16(api):
    reply = api.analyze(" Hi 🌻. A toxic one!\nBye", spanAnnotations=True)
    spans = reply.body["attributeScores"]["TOXICITY"]["spanScores"]
    found = [(each["begin"], each["end"], each["score"]["value"]) for each in spans]
    assert found == [(0, 8, 0.1), (8, 21, 0.8), (21, 24, 0.1)]


def test_many_sentences_share_spans_that_cover_the_text(api):
    reply = api.analyze("A. " * 333, spanAnnotations=True)
    spans = reply.body["attributeScores"]["TOXICITY"]["spanScores"]
    assert MOST_SPANS / 2 < len(spans) <= MOST_SPANS
    assert [0, *(each["end"] for each in spans)] == [*(each["begin"] for each in spans), 999]


def test_scores_below_a_threshold_are_left_out(api):
    thresholds = {"TOXICITY": {"scoreThreshold": 0.8}, "INSULT": {"score_threshold": 0.5}}
    reply = api.analyze("Fine. toxic.", requestedAttributes=thresholds, spanAnnotations=True)
    assert reply.scores == {"TOXICITY": 0.8}
    assert [s["begin"] for s in reply.body["attributeScores"]["TOXICITY"]["spanScores"]] == [6]


@pytest.mark.parametrize(
    ("text", "as_html", "as_plain"),
    [("to<b>xic</b>", 0.8, 0.1), ("<blockquote>to&#120;ic</blockquote>Fine.", 0.8, 0.1)],
)
def test_markup_hides_nothing(api, text, as_html, as_plain):
    for kind, score in ("HTML", as_html), ("PLAIN_TEXT", as_plain):
        assert api.analyze("", comment={"text": text, "type": kind}).scores == {"TOXICITY": score}


@pytest.mark.parametrize("words", [300, 2000])
def test_the_middle_of_a_text_that_the_model_would_cut_is_read(api, words):
    padding = "calm " * words
    assert api.analyze(f"{padding}toxic {padding}").scores == {"TOXICITY": 0.8}
    assert api.analyze(padding * 2).scores == {"TOXICITY": 0.1}


@pytest.mark.parametrize(
    ("body", "error_type", "message"),
    [
        (analysis(" \n"), "COMMENT_EMPTY", "Comment must be non-empty."),
        ({"requestedAttributes": {"TOXICITY": {}}}, "COMMENT_EMPTY", "Comment must be"),
        (analysis("", comment={"text": "<p></p>", "type": "HTML"}), "COMMENT_EMPTY", "Comment"),
        (analysis("é" * 10_240 + "!"), "COMMENT_TOO_LONG", "Comment text was too many bytes."),
        ({"comment": {"text": "a"}}, "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        (
            analysis("a", "TOXICITY", "OBSCENE"),
            "INVALID_REQUEST",
            "Unknown requested attribute: OBSCENE",
        ),
        (analysis("a", IN_CONTEXT), "INVALID_REQUEST", f"Attribute {IN_CONTEXT} needs"),
        (
            analysis("a", languages=["fi"]),
            "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
            "Attribute TOXICITY does not support request languages: fi",
        ),
        (
            analysis("a", requestedAttributes={"TOXICITY": {"scoreType": "RAW"}}),
            "INVALID_REQUEST",
            "Requested score type RAW is not supported by attribute TOXICITY",
        ),
        (
            analysis("a", context=under("b") | {"articleAndParentComment": {}}),
            "INVALID_REQUEST",
            "Context can have either",
        ),
        (analysis(["a"]), "INVALID_REQUEST", "Invalid JSON payload received: comment.text"),
        (b'{"comment": ', "INVALID_REQUEST", "Invalid JSON payload received"),
    ],
)
def test_errors_are_perspectives(api, body, error_type, message):
    reply = api.send(ANALYZE, body)
    error = reply.body["error"]
    assert (reply.status, error["code"], error["status"]) == (400, 400, "INVALID_ARGUMENT")
    assert reply.error_type == error_type
    assert reply.message.startswith(message)


def test_what_cannot_be_scored_can_be_dropped(api):
    names = "OBSCENE", "TOXICITY", IN_CONTEXT
    assert api.analyze("toxic", *names, dropUnsupportedAttributes=True).scores == {"TOXICITY": 0.8}
    assert api.analyze("a", *names, dropUnsupportedAttributes=True, languages=["fi"]).scores == {}


def test_a_model_without_an_output_gets_no_invented_score():
    with serve_in_thread(Lineup(KeywordScorer())) as api:
        for name in ("SEVERE_TOXICITY", "INSULT", IN_CONTEXT):
            reply = api.analyze("toxic", name, context=under("hateful"))
            assert reply.message.startswith(f"Unknown requested attribute: {name}.")


@pytest.mark.parametrize(
    ("word", "name"),
    [("sexual", "SEXUALLY_EXPLICIT"), ("self_harm", "SELF_HARM"), ("spam", "SPAM")],
)
def test_the_newer_attributes_have_perspective_s_names_where_it_had_them(api, word, name):
    assert [api.analyze(text, name).scores[name] for text in (word, "calm")] == [0.9, 0.05]


def test_a_canary_answers_what_it_can_and_the_live_model_the_rest():
    class Canary(KeywordScorer):
        def score(self, text):
            return super().score("toxic")

    with serve_in_thread(Lineup(FullScorer(), Canary("canary"), canary_share=1)) as api:
        assert api.analyze("calm").scores == {"TOXICITY": 0.8}
        assert api.analyze("calm", "TOXICITY", "THREAT").scores == {"TOXICITY": 0.1, "THREAT": 0.05}


def test_a_suggestion_needs_a_score(api):
    assert api.send(SUGGEST, {"comment": {"text": "a"}}).message == "Missing attribute_scores"


def test_a_setting_drops_unknown_attributes_and_hides_no_other_fault(api):
    assert api.analyze("calm", "TOXICITY", "FLIRTATION").status == 400
    with serve_in_thread(Lineup(FullScorer()), serve_drop_unknown_attributes=True) as lenient:
        assert lenient.analyze("calm", "FLIRTATION", "TOXICITY").scores == {"TOXICITY": 0.1}
        assert "Unknown requested" in lenient.analyze("calm", "FLIRTATION").message
        assert "parent" in lenient.analyze("calm", "TOXICITY", "TOXICITY_IN_CONTEXT").message
        in_welsh = lenient.analyze("calm", "FLIRTATION", "TOXICITY", languages=["cy"])
        assert in_welsh.error_type == "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"
