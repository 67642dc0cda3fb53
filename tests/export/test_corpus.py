"""Which posts and labels a recipe learns from."""

import random
import re

import pytest

from ccc_core.errors import CccError
from ccc_export.data.example import digest, identity
from ccc_export.data.reader import read_examples
from ccc_export.data.written import KINDS, Written
from ccc_export.train.corpus import Corpus
from ccc_export.train.recipe import Recipe, Source, read_recipe
from tests.export import tiny
from tests.support import ROOT

RECIPES = ROOT / "export/recipes"


@pytest.fixture
def corpus(rated_file, tmp_path):
    """Of these rows, as the source `ours`, beside enough others to validate on."""

    def of(rows, relabelled=None, **keys):
        file = tiny.write_rows(tmp_path / "ours.jsonl", ({"part": "train"} | row for row in rows))
        sources = {"rated": Source(file=rated_file), "ours": Source(file=file, **keys)}
        return Corpus(Recipe(sources=sources, relabelled=relabelled))

    return of


def test_a_text_that_any_file_holds_back_is_not_learnt(corpus, rated_file):
    tested = next(post.text for post in read_examples(rated_file) if post.part == "test")
    texts = ["Seen", "Held  back", "A held-back parent", tested.upper()]
    rows = [{"text": text, "toxicity": 1} for text in texts]
    rows.append({"text": "held back", "parent": "A held-back parent", "part": "test"})
    found = corpus(rows)
    assert [post.text for post in found.train["ours"]] == ["Seen"]
    assert {post.part for post in found.validation} == {"validation"}


def test_labels_find_their_posts_by_digest(corpus, tmp_path):
    (labels := tmp_path / "labels.csv").write_text(
        "digest,abuse,stance,kinds,spans\n"
        f"{digest('hi. you fool.')},8,disagrees,at_participant swearing,4-13\n"
        f"{digest('Tested')},9,,,\n"
        f"{digest('In no file')},9,,,\n"
    )
    rows = [{"text": "Hi. You fool.", "parent": "Well?", "toxicity": 0.4}] * 2
    rows += [{"text": "Tested", "part": "test"}, {"text": "Never labelled"}]
    (post,) = corpus(rows, Source(file=labels)).train["relabelled"]
    assert (post.parent, post.offending) == ("Well?", ("You fool.",))
    ones = dict.fromkeys(("abuse", "objects", "insult", "at_participant", "profanity"), 1)
    assert {name: each for name, each in post.labels.items() if each} == ones | {"toxicity": 0.4}

    (post,) = corpus(rows, Source(file=labels), own_line=True).train["relabelled"]
    assert "toxicity" not in post.labels


def test_a_label_stands_in_only_for_one_that_is_absent_and_the_posts_own(corpus):
    rows = [
        {"text": "labelled", "abuse": 9, "removed": False},
        {"text": "best first", "removed": True, "in_context": 0},
        {"text": "second", "in_context": 1},
        {"text": "agrees with abuse", "in_context": 1, "parent_toxicity": 1},
    ]
    posts = corpus(rows, stand_ins={"abuse": ["removed", "in_context"]}).train["ours"]
    found = {post.text: post.labels.get("abuse") for post in posts}
    assert found == {"labelled": 1, "best first": 1, "second": 1, "agrees with abuse": None}


def test_only_the_recipes_languages_and_the_sources_kind_are_learnt(corpus):
    rows = [{"text": "yes", "kind": "a"}, {"text": "no"}, {"text": "sí", "kind": "a", "lang": "es"}]
    (post,) = corpus(rows, kind="a", assume={"spam": 1}).train["ours"]
    assert (post.text, post.labels) == ("yes", {"spam": 1})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({}, "no post in en has a label; the columns for one are abuse"),
        ({"toxicity": 1, "lang": "de"}, "no post in en has a label"),
        ({"toxicity": 1}, "too few labelled posts"),
    ],
)
def test_data_that_cannot_teach_is_refused(tmp_path, row, cause):
    file = tiny.write_rows(tmp_path / "ours.jsonl", [{"text": "a"} | row])
    with pytest.raises(CccError, match=cause):
        Corpus(recipe := Recipe(sources={"ours": Source(file=file)})).require_labels(recipe)


@pytest.mark.parametrize("kind", KINDS)
def test_written_posts_are_filled_in_and_kept_apart(kind):
    train, validation = Written("train", "en", "fr"), Written("validation", "en", "fr")
    assert validation.lines(kind)
    assert not set(train.lines(kind)) & set(validation.lines(kind))
    assert not any(re.search(r"\{\w*\}", post) for post in train.posts(kind, random.Random(0)))


def test_no_written_test_post_is_learnt():
    learnt, tested = (
        {identity(line) for kind in KINDS for line in Written(part).lines(kind)}
        for part in ("train", "test")
    )
    assert learnt & tested == set()


@pytest.mark.parametrize("name", ["english", "multilingual"])
def test_a_shipped_recipe_finds_its_sources_in_the_data_folder(name, tmp_path):
    recipe = read_recipe(RECIPES / f"{name}.toml", tmp_path)
    assert recipe.sources["abuse"].file == tmp_path / "corpus/abuse.jsonl"
    assert any(source.natural for source in recipe.sources.values())
    assert (recipe.start_from, recipe.teachers) == (None, [])


def test_the_shipped_labels_lie_beside_their_recipe_and_hold_no_text(tmp_path):
    file = read_recipe(RECIPES / "english.toml", tmp_path).relabelled.file
    assert file.read_text().splitlines()[0] == "digest,abuse,stance,kinds,spans,round"


def test_a_misspelt_key_of_a_recipe_is_named(tmp_path):
    (file := tmp_path / "ours.toml").write_text('sources.a = { file = "a.csv", row = 3 }')
    with pytest.raises(CccError, match=r"ours\.toml: sources\.a\.row"):
        read_recipe(file, tmp_path)
