"""OpenAI's protocol, with a scorer whose answers the tests choose. Every post is model-written."""

import jsonschema
import pytest

from ccc_core import limits
from ccc_core.rollout.lineup import Lineup
from tests.stream.serve.servers import MODERATIONS, FullScorer, serve_in_thread
from tests.support.scorers import KeywordScorer

UNSCORED = {
    "illicit": None,
    "illicit/violent": None,
    "self-harm/instructions": False,
    "sexual/minors": False,
    "violence/graphic": False,
}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


def part(text):
    return {"type": "text", "text": text}


def raised(result):
    return {name for name, flag in result["categories"].items() if flag}


def scored(result):
    return {name for name, kinds in result["category_applied_input_types"].items() if kinds}


def test_each_string_gets_a_result_and_parts_share_one(api):
    def flags(input):
        return [each["flagged"] for each in api.moderate(input).results]

    assert flags("toxic") == [True]
    assert flags(["calm", "toxic", ""]) == [False, True, False]
    assert flags([part("calm"), part("toxic")]) == [True]
    assert api.moderate("calm", model="omni-moderation-latest").body["model"] == "keywords"


@pytest.mark.parametrize(
    ("text", "flagged", "high"),
    [
        ("calm", set(), set()),
        ("toxic", {"harassment"}, set()),
        ("toxic identity_attack", {"harassment", "hate"}, set()),
        ("toxic threat", {"harassment", "harassment/threatening", "violence"}, set()),
        (
            "toxic threat identity_attack",
            {"harassment", "harassment/threatening", "violence", "hate", "hate/threatening"},
            set(),
        ),
        ("self_harm", {"self-harm", "self-harm/intent"}, set()),
        ("toxic self_harm", {"harassment", "self-harm", "self-harm/intent"}, set()),
        ("toxic sexual", {"harassment", "sexual"}, set()),
        ("sexual", set(), {"sexual"}),
    ],
)
def test_the_map_under_the_default_policy(api, text, flagged, high):
    (result,) = api.moderate(text).results
    assert (raised(result), result["flagged"]) == (flagged, bool(flagged))
    assert {name for name, s in result["category_scores"].items() if s > 0.5} == flagged | high


def test_what_is_not_scored_is_marked_so(api):
    (result,) = api.moderate("toxic threat sexual self_harm").results
    assert result["categories"].keys() - scored(result) == UNSCORED.keys()
    assert {name: result["categories"][name] for name in UNSCORED} == UNSCORED
    assert {result["category_scores"][name] for name in UNSCORED} == {0}

    with serve_in_thread(Lineup(KeywordScorer())) as older:
        (result,) = older.moderate("toxic threat").results
    assert scored(result) == raised(result) == {"harassment"}


def test_the_parent_can_condemn_a_reply_but_the_review_budget_cannot(api):
    alone, sensitive = api.moderate(["agreed", "sensitive"], parent_text="calm").results
    assert (sensitive["flagged"], sensitive["reason"]) == (False, "context_sensitive")
    (under,) = api.moderate("agreed", parent_text="hateful".ljust(200_000, "!")).results
    assert (alone["flagged"], under["flagged"], under["route"]) == (False, True, "review_thread")
    assert (raised(under), under["category_scores"]["harassment"]) == ({"harassment"}, 0.9)


def test_flags_follow_the_policy_of_the_community(tmp_path):
    (policy := tmp_path / "policy.toml").write_text(
        "abuse_threshold = 0.9\n[communities.kids]\nsexual_threshold = 0.5\nspam_threshold = 0.5\n"
        'profanity_threshold = 0.5\nwatchlist = ["marzipan"]\n'
    )
    texts = ["toxic", "sexual", "spam", "profanity", "marzipan"]
    with serve_in_thread(Lineup(FullScorer()), policy=policy) as api:
        assert not any(each["flagged"] for each in api.moderate(texts).results)
        results = api.moderate(texts, community="kids").results
    assert [(each["flagged"], raised(each), each["reason"]) for each in results] == [
        (False, set(), "below_thresholds"),
        (True, {"sexual"}, "sexual"),
        (True, set(), "spam"),
        (True, set(), "toxic"),
        (True, set(), "watchlist"),
    ]


def test_length_neither_hides_abuse_nor_counts_as_it(api):
    padding = "calm " * 2000
    calm, hidden = api.moderate([padding * 2, f"{padding} toxic {padding}"]).results
    assert (calm["flagged"], calm["route"]) == (False, "allow")
    assert (hidden["flagged"], hidden["category_scores"]["harassment"]) == (True, 0.8)


@pytest.mark.parametrize(
    ("body", "param", "words"),
    [
        (b"{", None, "not valid JSON"),
        (["calm"], None, "must be a JSON object"),
        ({}, "input", "is missing"),
        ({"input": []}, "input", "empty list"),
        ({"input": 7}, "input", "must be a string, a list"),
        ({"input": ["calm", part("calm")]}, "input", "must be a string, a list"),
        ({"input": [part("calm"), IMAGE]}, "input[1]", "is an image"),
        ({"input": ["calm"] * 101}, "input", "CCC_SERVE_BATCH"),
        ({"input": ["calm", "a" * (limits.TEXT_CHARS + 1)]}, "input", "Post 2 of input is over"),
        ({"input": "calm", "parent_text": ["calm"]}, "parent_text", "valid string"),
    ],
)
def test_a_refusal_names_the_field(api, body, param, words):
    reply = api.send(MODERATIONS, body)
    error = reply.body["error"]
    assert (reply.status, error["type"], error["param"]) == (400, "invalid_request_error", param)
    assert words in reply.message


def test_the_openapi_description_fits(real, api):
    description = api.send("/openapi.json").body
    operation = description["paths"][MODERATIONS]["post"]

    def fits(value, part):
        schema = part["content"]["application/json"]["schema"]
        return jsonschema.Draft202012Validator(description | schema).is_valid(value)

    assert fits({"input": [part("calm")], "parent_text": "calm"}, operation["requestBody"])
    assert not fits({"input": [IMAGE]}, operation["requestBody"])
    replies = {
        200: api.moderate("calm"),
        400: api.moderate([]),
        401: real.send(MODERATIONS, {"input": "calm"}, {}),
        413: api.send(MODERATIONS, b"", {"Content-Length": 2**22}),
        500: api.moderate("poison"),
    }
    for status, reply in replies.items():
        assert reply.status == status
        assert fits(reply.body, operation["responses"][str(status)])
    assert fits(api.send(MODERATIONS).body, operation["responses"]["400"])
    assert not fits(api.analyze("").body, operation["responses"]["400"])
