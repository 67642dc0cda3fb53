import json
from dataclasses import replace

import pytest

from ccc_core.model.scores import Reading, Scores
from ccc_export.data.example import Example, digest
from ccc_export.evaluation.agreement import agreement_figures
from ccc_export.evaluation.corpus import corpus_figures
from ccc_export.evaluation.doubts import doubts
from tests.export import tiny
from tests.support.events import CALM, RUDE

pytestmark = pytest.mark.usefixtures("few_resamples")


class Scripted:
    """A post scores as the worst of its words, and that word is its span."""

    name, languages = "scripted", ("en",)

    def __init__(self, reads=10**6, **chances):
        self._reads, self._chances = reads, chances

    def read(self, text, parent=None):
        words = text.split()
        worst = max(words, key=lambda word: self._chances.get(word, 0))
        abuse, at = self._chances.get(worst, 0) * (len(words) <= self._reads), text.index(worst)
        others = dict.fromkeys(("insult", "identity_attack", "profanity"), 0)
        scores = Scores.named({"abuse": abuse, "threat": abuse, "spam": abuse, **others})
        return Reading(scores, spans=((at, at + len(worst)),))

    def sensitivity_threshold(self, review_budget):
        return 1


SCORER = Scripted(one=0.95, two=0.92, three=0.6, four=0.3, five=0.2, six=0.1)
VERDICTS = {"one": 1, "two": 0, "three": 1, "four": 1, "five": 0, "six": 0}


def by_name(figures):
    return {each.name.removeprefix("ours: "): (each.value, each.posts) for each in figures}


def measured(scorer, posts):
    return by_name(corpus_figures(scorer, [replace(post, source="ours") for post in posts]))


@pytest.mark.parametrize(("label", "posts"), [("abuse", "abusive"), ("removed", "removed")])
def test_figures_of_moderation_match_a_case_worked_by_hand(label, posts):
    found = measured(SCORER, [Example(text, {label: bad}) for text, bad in VERDICTS.items()])
    assert found == {
        f"AUC for {posts} posts": pytest.approx((100 * (3 + 2 + 2) / 9, 6)),
        f"average precision for {posts} posts": pytest.approx((100 * (1 + 2 / 3 + 3 / 4) / 3, 6)),
        f"{posts} posts that are flagged, %": pytest.approx((200 / 3, 3)),
        f"flags that are {posts} posts, %": pytest.approx((200 / 3, 3)),
        f"scores over 0.9 that are {posts} posts, %": (50, 2),
    }


def test_figures_of_attributes_match_a_case_worked_by_hand():
    posts = [
        Example(text, {"abuse": bad, "threat": text == "one", "spam": text == "six"})
        for text, bad in VERDICTS.items()
    ]
    found = measured(SCORER, posts)
    assert (found["AUC of threat"], found["AUC of spam"]) == ((100, 6), (0, 6))
    assert found["threats among the posts with a threat over 0.5, %"] == pytest.approx((100 / 3, 3))
    assert found["other calm posts taken for spam, %"] == (50, 2)


def test_a_file_whose_kinds_follow_its_label_is_measured_as_a_whole():
    posts = [Example(text, {"spam": bad}, kind=f"class {bad}") for text, bad in VERDICTS.items()]
    assert measured(SCORER, posts) == {"AUC of spam": pytest.approx((100 * 7 / 9, 6))}


def test_a_span_counts_where_a_long_flagged_post_has_it_marked():
    padding = " calm" * 50
    posts = [
        Example(f"one and four{padding}", {"abuse": 1}, offending=("one and",)),
        Example(f"two and four{padding}", {"abuse": 1}, offending=("four",)),
        Example(f"four{padding}", {"abuse": 1}, offending=("four",)),
        Example("one", {"abuse": 1}, offending=("one",)),
    ]
    assert measured(SCORER, posts)["flagged long posts with a marked span, %"] == (50, 2)


@pytest.mark.parametrize(("reads", "kept"), [(201, 100), (200, 0)])
def test_padding_shows_a_model_that_calm_words_dilute(reads, kept):
    posts = [Example(text, {"abuse": 1}, offending=(text,)) for text in ("one", "four")]
    found = measured(Scripted(reads, one=0.9), [*posts, Example("All is well.", {"abuse": 0})])
    assert found["flags kept among 200 calm words, %"] == (kept, 1)


def test_agreement_matches_a_case_worked_by_hand(tmp_path):
    file = tiny.write_rows(tmp_path / "ours.jsonl", ({"text": text} for text in VERDICTS))
    assert by_name(agreement_figures(Scripted(one=1, six=1), SCORER, [file])) == {
        "ours.jsonl: flagged by the reference, %": (50, 6),
        "ours.jsonl: its flags that are kept, %": pytest.approx((100 / 3, 3)),
        "ours.jsonl: flags that are new, %": (50, 2),
    }


@pytest.mark.parametrize(("label", "yes"), [("removed", True), ("abuse", 9)])
def test_doubts_are_the_training_posts_that_a_model_has_most_wrong(tmp_path, label, yes):
    rows = [{"text": text, label: yes * bad, "part": "train"} for text, bad in VERDICTS.items()]
    rows.append({"text": "one that is held back", label: 0, "part": "test"})
    found = doubts(SCORER, [tiny.write_rows(tmp_path / "ours.jsonl", rows)], "plain", 3)
    assert [each["text"] for each in found] == ["two", "three", "four"]


def test_doubts_prints_what_a_labeller_needs(ccc_model, tmp_path):
    rows = (
        {"text": text, "parent": "Hi", "removed": True, "part": "train"} for text in (RUDE, CALM)
    )
    file = tiny.write_rows(tmp_path / "ours.jsonl", rows)
    post = json.loads(ccc_model("doubts", "default", file, "--top", 1)[1])
    assert post.pop("abuse") < 0.5
    assert post == {"digest": digest(CALM), "text": CALM, "parent": "Hi"}


def test_evaluate_counts_the_routes_of_real_threads(ccc_model, tmp_path):
    root = {"id": 1, "thread_id": 1, "text": CALM}
    file = tiny.write_rows(tmp_path / "t.jsonl", [root, {"id": 2, "thread_id": 2, "text": RUDE}])
    figures = json.loads(ccc_model("evaluate", "default", "--threads", file, "--json")[1])[
        "figures"
    ]
    found = {each["name"]: each["value"] for each in figures}
    assert found["t.jsonl: flagged, %"] == found["t.jsonl: toxic, %"] == 50


def test_evaluate_reports_flags_by_group(ccc_model, tmp_path):
    rated, cases = tmp_path / "rated.csv", tmp_path / "cases.csv"
    rated.write_text("text,tox_codes_oc,tox_codes_ic\nThanks.,[0],[0]\n")
    cases.write_text(
        "test_case,label_gold,target_ident\n"
        "Cyclists are stupid idiots.,hateful,cyclists\n"
        "Cyclists are welcome here.,non-hateful,cyclists\n"
    )
    _, report = ccc_model("evaluate", "default", rated, "--hatecheck", cases)
    rows = [line.replace(" ", "") for line in report.splitlines()]
    assert rows[-2:] == ["|cyclists|harmless|1|0|0|", "|cyclists|hateful|1|100|100|"]
    assert "AUC" not in report


def test_evaluate_takes_a_file_with_only_text_and_toxicity(ccc_model, tmp_path):
    (file := tmp_path / "verdicts.csv").write_text(f'text,toxicity\n"{CALM}",0\n{RUDE},1\n')
    result = json.loads(ccc_model("evaluate", "default", file, "--json")[1])
    assert result["toxicity"]["measures"]["toxicity_auc"]["value"] == 100
