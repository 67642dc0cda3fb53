"""What is read of a post and its thread, and how much."""

import os
import subprocess
import sys

import orjson
import pytest
from pydantic import ValidationError

from ccc_core import Policy, Router, limits, read_record
from ccc_core.errors import CccError
from ccc_core.model.runtime import Graph
from ccc_core.model.scores import Reading
from ccc_core.records.decisions import why
from ccc_core.routing.local import route_lines
from ccc_core.routing.pipeline import Pipeline
from tests.support.events import CALM, RUDE, comment
from tests.support.scorers import KeywordScorer, ThreadScorer

LONGEST = limits.TEXT_CHARS


@pytest.fixture(scope="module")
def router():
    return Router()


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("\ud55c " * (LONGEST // 2), "plain"),
        ("a!b?" * 1_500, "plain"),
        (f"{' ' * 40_000}{RUDE}{' ' * 40_000}", "plain"),
        (f"> {CALM * 1_000}\n\n{CALM}", "markdown"),
    ],
    ids=["three tokens a letter", "short but dense", "hidden in blanks", "a long quote"],
)
def test_a_post_past_the_cap_is_read_in_part_and_reviewed(router, monkeypatch, text, markup):
    calls, run = [], Graph.run
    monkeypatch.setattr(
        Graph, "run", lambda self, **given: calls.append(given) or run(self, **given)
    )
    (decision,) = router.route([comment("a", text=text, markup=markup)]).values()
    assert (decision.route, decision.reason) == ("review_post", "too_long")
    skimmed = sum(given["input_ids"].size for given in calls if "lengths" in given)
    encoded = sum(given["input_ids"].size for given in calls if given.keys() == {"input_ids"})
    # The words under the long quote come on top.
    assert 0 < max(skimmed, encoded) <= limits.SENTENCE_TOKENS + len(CALM)


def test_the_end_of_a_post_past_the_cap_is_scored(router):
    (decision,) = router.route([comment("a", text=f"{CALM} " * 2_000 + RUDE)]).values()
    assert decision.reason == "too_long" and decision.scores.abuse > 0.5
    assert [decision.text[start:end] for start, end in decision.spans] == [RUDE]


def test_a_row_of_one_sign_is_not_too_long(router):
    assert router.route([comment("a", text=CALM + "!" * 5_000)])["a"].reason != "too_long"


def test_each_ancestor_is_read_with_its_own_markup():
    events = [
        comment("a", text="<b>bold</b> *stars*", markup="html"),
        comment("b", "a", text="<b>as typed</b>"),
        comment("c", "b", text="sensitive", markup="markdown"),
    ]
    ancestors = Router(KeywordScorer()).route(events)["c"].context.ancestors
    assert [each.text for each in ancestors] == ["<b>as typed</b>", "bold *stars*"]


@pytest.mark.parametrize(
    "events",
    [
        [comment("p", text="hateful"), comment("r", "p", text="agreed")],
        [comment("r", "p", text="agreed"), comment("p", text="hateful")],
        [comment("r", "p", text="agreed", parent_text="hateful")],
        [comment("r", text="> hateful\n\nagreed", markup="markdown")],
        [comment("p"), comment("r", "p", text="> hateful\n\nagreed", markup="markdown")],
    ],
    ids=["cached", "late", "parent_text", "quoted", "quoted under a calm post"],
)
def test_a_parent_gets_the_same_reading_however_it_comes(events):
    decision = Router(ThreadScorer()).route(events)["r"]
    assert (decision.scores.in_context, decision.evidence) == (0.9, "agrees_with_abuse")
    assert why(decision).endswith(". It agrees with a hateful or abusive post.")


def test_what_a_parent_only_quotes_is_not_what_its_reply_agrees_with():
    parent = comment("p", text="> hateful\n\nHow dare you.", markup="markdown")
    decisions = Router(ThreadScorer()).route([parent, comment("r", "p", text="agreed")])
    assert decisions["r"].scores.in_context == 0.1


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("", "toxic_quote"),
        ("lol", "toxic_quote"),
        ("so true", "toxic_quote"),
        ("Please stop that.", "below_thresholds"),
        ("Shame!", "below_thresholds"),
        ("You are toxic too.", "toxic"),
        ("agreed, all of it", "may_be_harmful_in_context"),
    ],
)
def test_quoting_abuse_to_answer_it_is_no_reason_for_review(answer, reason):
    class HearsObjections(ThreadScorer):
        def read(self, text, parent=None):
            reading = super().read(text, parent)
            if "toxic" in text and parent:
                return Reading(reading.scores.model_copy(update={"in_context": 0.8}))
            return reading._replace(evidence="objects_to_abuse") if "Shame" in text else reading

    event = comment("a", text=f"> toxic and hateful\n\n{answer}", markup="markdown")
    decision = Router(HearsObjections()).route([event])["a"]
    assert (decision.reason, decision.quote_toxicity) == (reason, 0.8)


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("[the map](https://bad.example/map)", "markdown"),
        ('<a href="https://b%61d.example/map">the map</a>', "html"),
        ("[url=https://bad.example/map]the map[/url]", "bbcode"),
    ],
)
def test_the_watchlist_sees_where_a_link_points(text, markup):
    router = Router(KeywordScorer(), Policy(watchlist=["bad.example"]))
    decision = router.route([comment("a", text=text, markup=markup)])["a"]
    assert decision.text == "the map"
    assert (decision.reason, decision.watchlist) == ("watchlist", ("bad.example",))


def test_a_reason_from_a_later_release_is_read_and_shown_as_it_is():
    decision = Router(KeywordScorer()).route([comment("a")])["a"]
    later = decision.model_dump_json().replace("below_thresholds", "some_new_reason")
    assert why(read_record(later)) == "some_new_reason."


def test_a_misspelt_policy_is_refused():
    with pytest.raises(ValidationError, match="review_budjet"):
        Policy(review_budjet=0.2)


def test_telemetry_is_off_before_onnx_runtime_loads():
    script = """
import os, sys
def watch(event, given):
    if event == "import" and given[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
import ccc_core
ccc_core.Router()
"""
    clean = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", script], env=clean) == b"1\n"


def test_what_comes_before_a_files_fault_is_routed():
    def lines():
        yield from enumerate(orjson.dumps(comment(n)) for n in range(100))
        raise CccError("the file is cut short")

    routed = []
    with pytest.raises(CccError, match="cut short"):
        routed.extend(route_lines(lines(), Pipeline(lambda _: KeywordScorer(), Policy())))
    assert [each.comment_id for each in routed] == list(map(str, range(100)))
