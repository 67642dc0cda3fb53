"""From a bundle and posts to the same bundle with a first reading."""

from itertools import islice
from pathlib import Path

from pydantic import JsonValue

from ccc_core.errors import CccError
from ccc_core.model import OnnxScorer
from ccc_core.model.bundle import (
    FIRST_FILE,
    MODEL_FILE,
    TOKENIZER_FILE,
    Bundle,
    checksums,
    require_vacant,
)
from ccc_core.model.manifest import Manifest
from ccc_core.model.runtime import Graph
from ccc_core.model.windows import WindowCutter
from ccc_export.data.example import Example
from ccc_export.first_reading.answers import answered, distinct_sentences
from ccc_export.first_reading.cut_offs import CAREFUL, HASTY, Trials
from ccc_export.first_reading.imitation import imitate
from ccc_export.package.graph import first_to_onnx
from ccc_export.train.corpus import Corpus
from ccc_export.train.recipe import Recipe
from ccc_export.train.run import claim

# `fast` may change this many times the flags.
_HASTE = 5
_POSTS_OF_A_LANGUAGE = 150


def add_first_reading(source: Path, recipe: Recipe, work: Path, folder: Path) -> Manifest:
    """The other graphs stay as they are, so a sentence that the encoder reads scores as before."""
    require_vacant(folder)
    scorer, bundle, lesson = OnnxScorer(source), Bundle.read(source), recipe.first_reading
    manifest, files = bundle.manifest, bundle.files
    if not manifest.cut_offs:
        raise CccError(f"{source} is of format {manifest.format_version}, and reads no sentences")
    if manifest.learnt:
        raise CccError(f"{source} has a forum's head; add a first reading before `ccc learn`")
    corpus = Corpus(recipe)
    posts = _trial_posts(corpus)
    if not (posts and any(corpus.train.values())):
        raise CccError("too few posts: some must be in the training part, and some in validation")
    plan: dict[str, JsonValue] = lesson.model_dump(exclude={"most_changed"})
    plan["data"] = {**recipe.fingerprints()}
    claim(work, plan | {"encoder": manifest.checksums[MODEL_FILE]})

    cutter = WindowCutter(files[TOKENIZER_FILE], manifest.windows)
    sentences = islice(distinct_sentences(cutter, corpus, recipe), lesson.sentences)
    taught, answers = answered(Graph(files[MODEL_FILE]), sentences, work)
    first = first_to_onnx(imitate(bundle, taught, answers, lesson, work / "checkpoint.pt"))

    trials = Trials(scorer, bundle, manifest.cut_offs, first, posts)
    suspicion, changes = trials.loosest(CAREFUL, lesson.most_changed)
    fast, _ = trials.loosest(HASTY, _HASTE * lesson.most_changed)
    files = {**files, FIRST_FILE: first}
    added = {
        "checksums": checksums(files),
        "cut_offs": manifest.cut_offs.model_copy(update={"suspicion": suspicion, "fast": fast}),
        "metrics": manifest.metrics | {"first_reading": changes._asdict()},
        "provenance": manifest.provenance | {"first_reading": plan | lesson.model_dump()},
    }
    manifest = manifest.model_copy(update=added)
    Bundle(manifest, files).write(folder)
    return manifest


def _trial_posts(corpus: Corpus) -> list[Example]:
    """Those at a forum's own rates, and some in each language that has no such posts."""
    if not (natural := corpus.natural(corpus.held_back)):
        return corpus.held_back
    lacking = {each.language for each in corpus.held_back} - {each.language for each in natural}
    for language in sorted(lacking):
        posts = (each for each in corpus.held_back if each.language == language)
        natural += islice(posts, _POSTS_OF_A_LANGUAGE)
    return natural
