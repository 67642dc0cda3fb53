import json

import pytest
import torch
from tokenizers import Tokenizer
from transformers import AutoModel

from ccc_core.errors import CccError
from ccc_core.model import OnnxScorer
from ccc_export.data.reader import read_examples
from ccc_export.model import vocabulary
from ccc_export.package.export import export
from ccc_export.train.corpus import Corpus
from ccc_export.train.lessons import Lessons
from ccc_export.train.recipe import Source
from ccc_export.train.run import Run
from ccc_export.train.train import train
from tests.export import tiny

MULTILINGUAL = """
encoder = '{encoder}'
languages = ["es", "en"]
vocabulary = 25
frozen_layers = 1
max_tokens = 32
batch_tokens = 192
learning_rate = 1e-2
epochs = 5
written_rows = 10
sources.es = {{ file = "es.jsonl", stand_ins.abuse = ["toxicity"], natural = true }}
"""


def figures(report):
    return {each["name"]: each for each in json.loads(report)["figures"]}


def shown(run, recipe, epoch):
    """The lessons of an epoch, as the words of their sentences."""
    model = run.model()
    return [
        [model.tokenizer.decode(ids[1:-1]) for ids in lesson.sentences]
        for batch in Lessons(recipe, Corpus(recipe), model).batches(epoch)
        for lesson in batch
    ]


def test_an_epoch_shows_each_training_post_once_and_no_other(run, encoder, rated_file):
    allowed = [[post.text] for post in read_examples(rated_file) if post.part == "train"]
    assert sorted(shown(run, tiny.recipe(encoder, rated_file), 0)) == sorted(allowed)


def test_a_source_with_fewer_rows_is_read_by_turns(run, encoder, rated_file):
    recipe = tiny.recipe(encoder, rated_file).adjusted({"rated": 60}, [])
    assert len({text for epoch in range(3) for (text,) in shown(run, recipe, epoch)}) == 180


def test_a_long_post_keeps_its_marked_sentence_and_is_dropped_with_none(
    run, encoder, rated_file, tmp_path
):
    text = "Well the plan is fine\n" * 3 + "The mayor is stupid"
    post = {"text": text, "abuse": 9, "part": "train"}
    file = tiny.write_rows(tmp_path / "long.jsonl", [post, post | {"spans": [[66, 85]]}])
    sources = {"rated": Source(file=rated_file, rows=0), "long": Source(file=file, longest=8)}
    assert shown(run, tiny.recipe(encoder, sources=sources), 0) == [["the mayor is stupid"]]


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(
    run, encoder, rated_file, tmp_path, monkeypatch
):
    epochs, batches = [], Lessons.batches

    def stop_once(lessons, epoch):
        epochs.append(epoch)
        if len(epochs) == 3:
            raise KeyboardInterrupt
        return batches(lessons, epoch)

    monkeypatch.setattr(Lessons, "batches", stop_once)
    recipe = tiny.recipe(encoder, rated_file, epochs=4)
    with pytest.raises(KeyboardInterrupt):
        train(recipe, tmp_path)
    resumed = train(recipe, tmp_path)
    assert epochs[:5] == [0, 1, 2, 2, 3]
    torch.testing.assert_close(resumed.model().state_dict(), run.model().state_dict())


def test_a_folder_with_another_run_is_refused(run, encoder, rated_file):
    with pytest.raises(CccError, match="other data or settings"):
        train(tiny.recipe(encoder, rated_file, epochs=4, seed=1), run.folder)


def test_heavier_rows_count_for_more(encoder, tmp_path):
    rows = [f"the plan {n},true,1\nthe plan {n},false,9\n" for n in range(100)]
    (file := tmp_path / "posts.csv").write_text("text,removed,weight\n" + "".join(rows))
    model = train(tiny.recipe(encoder, file), tmp_path / "run").model()
    (sentences,) = model.embed(["the plan 700"]).values()
    assert model.post(sentences)["abuse"].item() == pytest.approx(0.1, abs=0.06)


@pytest.mark.parametrize("seed", [0, 1])
def test_it_learns_that_agreeing_is_as_bad_as_the_parent(
    ccc_model, encoder, tmp_path, few_resamples, seed
):
    posts = tiny.write_posts(tmp_path / "posts.jsonl")
    replies = tiny.write_replies(tmp_path / "replies.jsonl")
    run = train(tiny.recipe(encoder, posts, replies, epochs=3, seed=seed), tmp_path / "run")
    export(run, tmp_path / "bundle", "thread")
    found = figures(ccc_model("evaluate", tmp_path / "bundle", "--corpus", replies, "--json")[1])
    true, shuffled = found["replies: AUC of in_context"], found["replies: with parents shuffled"]
    assert true["value"] > 97 > 90 > shuffled["value"]
    assert true["posts"] == sum(post.part == "test" for post in read_examples(replies))


def test_a_recipe_teaches_another_language_in_a_pruned_vocabulary(
    ccc_model, tmp_path, monkeypatch, few_resamples, few_written_posts
):
    monkeypatch.setattr("ccc_export.model.vocabulary._common_words", lambda _: {})
    encoder = tiny.build_multilingual_encoder(tmp_path / "encoder")
    posts = tiny.write_posts(tmp_path / "es.jsonl", calm=["bueno"], rude=["tonto"], lang="es")
    (recipe := tmp_path / "recipe.toml").write_text(MULTILINGUAL.format(encoder=encoder))
    run, bundle = tmp_path / "run", tmp_path / "bundle"
    assert ccc_model("train", tmp_path, "--recipe", recipe, "--out", run)[0] == 0
    assert ccc_model("export", run, "--out", bundle)[0] == 0

    scorer = OnnxScorer(bundle)
    assert scorer.languages == ["es", "en"]
    assert scorer.read("yes", "tonto").scores.by_name().keys() == set(scorer.manifest.outputs)
    pieces = (bundle / "tokenizer.json").read_text()
    assert "tonto" in pieces and "suomi" not in pieces
    found = figures(ccc_model("evaluate", bundle, "--corpus", posts, "--json")[1])
    assert found["es, es: AUC of toxicity"]["value"] > 97
    assert found["es, es: other posts flagged, %"]["value"] < 20

    before, after = AutoModel.from_pretrained(encoder), Run(run).model().sentence.encoder
    layers = zip(before.encoder.layer, after.encoder.layer, strict=True)
    assert [a.output.dense.weight.equal(b.output.dense.weight) for a, b in layers] == [True, False]
    old, new = (Tokenizer.from_file(str(each / "tokenizer.json")) for each in (encoder, bundle))
    assert torch.equal(
        before.get_input_embeddings().weight[old.token_to_id("▁tonto")],
        after.get_input_embeddings().weight[new.token_to_id("▁tonto")],
    )

    # Other posts would keep other pieces, whose rows in the bundle mean something else.
    tiny.write_posts(posts, calm=["bueno", "suomi1"], rude=["tonto"], lang="es")
    flags = "--recipe", recipe, "--start-from", bundle, "--epochs", 1, "--out", tmp_path / "next"
    assert ccc_model("train", tmp_path, *flags)[0] == 0
    assert Run(tmp_path / "next").model().tokenizer.get_vocab() == new.get_vocab()


def test_pruning_keeps_a_languages_common_words_with_no_post_in_it(tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "_COMMON_WORDS", 200)
    folder = tiny.build_multilingual_encoder(tmp_path)
    pruned, kept = vocabulary.prune(
        Tokenizer.from_file(str(folder / "tokenizer.json")), 6, ["es"], {}
    )
    assert (len(kept), pruned.encode("no bueno").tokens) == (6, ["<s>", "▁no", "▁bueno", "</s>"])
