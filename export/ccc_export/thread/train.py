"""Trains the thread model: the encoder on single posts, then the pair head on its embeddings."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from ccc_core.errors import CccError
from ccc_core.model import OnnxScorer
from ccc_export.data.corpus import CorpusPost, read_corpus
from ccc_export.data.english import held_out_texts
from ccc_export.data.files import read_unlabelled
from ccc_export.data.sources import Sources
from ccc_export.data.splits import Split, identity, part_of
from ccc_export.data.written import Written
from ccc_export.progress import say
from ccc_export.thread.network import ThreadBertr
from ccc_export.thread.objective import MADE_UP, SHARES, PostObjective
from ccc_export.thread.pair_fit import fit_pair_head
from ccc_export.thread.pairs import corpus_pairs, rated_pairs, written_pairs
from ccc_export.thread.pools import gather
from ccc_export.thread.warm_start import warm_start
from ccc_export.training.batches import predict
from ccc_export.training.calibration import calibrate_toxicity
from ccc_export.training.recipe import Recipe
from ccc_export.training.run import Plan, Run

_DEFAULT_ROWS = 2000
_DEFAULT_BURIED = 400


def train_thread(sources: Sources, recipe: Recipe, start: Path | None, folder: Path) -> Run:
    """`start` is a bundle, which gives the first weights and teaches δ and sensitivity."""
    split = sources.split()
    corpus = [post for path in sources.corpus for post in read_corpus(path, sources.markup)]
    recipe = _with_every_source(recipe, [path.stem for path in sources.corpus])
    model = ThreadBertr.pretrained(recipe)
    teacher = OnnxScorer(start) if start else None
    if start:
        warm_start(model, start)
    lineage = {teacher.name: teacher.manifest.provenance} if teacher else None
    run = Run(folder)
    run.begin(
        Plan(recipe=recipe, data=sources.fingerprints(), markup=sources.markup, teachers=lineage)
    )
    if not run.finished:
        pools = gather(split, corpus, read_unlabelled(sources.unlabelled, sources.markup), recipe)
        errors = run.fit(model, PostObjective(model, pools, teacher), split.validation)
        _calibrate_on_natural_rates(model, split, corpus)
        _train_pair_head(model, split, corpus)
        run.finish(model, errors, split.validation)
    return run


def _calibrate_on_natural_rates(
    model: ThreadBertr, split: Split, corpus: Sequence[CorpusPost]
) -> None:
    """With no such posts, toxicity stays as it was fitted to the rated ones."""
    shares = {post.text: post.toxicity for post in split.toxicity if part_of(post) == "validation"}
    shares |= {
        post.text: post.labels["toxicity"]
        for post in corpus
        if post.source in model.recipe.natural
        and post.part == "validation"
        and "toxicity" in post.labels
    }
    toxic = np.array([share >= 0.5 for share in shares.values()], dtype=float)
    if len(set(toxic)) == 2:
        say(f"calibrating toxicity on {len(shares):,} posts")
        calibrate_toxicity(model, predict(model, list(shares)), toxic)


def _train_pair_head(model: ThreadBertr, split: Split, corpus: Sequence[CorpusPost]) -> None:
    recipe, held_out = model.recipe, held_out_texts(corpus)
    used = [post for post in corpus if post.part == "train" and recipe.corpus_rows[post.source]]
    pairs = [*rated_pairs(split.train), *corpus_pairs(used)]
    learnable = set(split.learnable(pair.text for pair in pairs))
    pairs = [
        pair for pair in pairs if pair.text in learnable and identity(pair.text) not in held_out
    ]
    # The encoder knows its own lines by heart. The others show how far to trust it on new ones.
    for written in (Written("train"), Written("validation")):
        pairs += written_pairs(written, random.Random(recipe.seed))
    texts = sorted({text for pair in pairs for text in (pair.text, pair.parent)})
    say(f"fitting the pair head to {len(pairs):,} pairs of {len(texts):,} posts")
    torch.manual_seed(recipe.seed)
    fit_pair_head(model.pair, pairs, dict(zip(texts, predict(model, texts), strict=True)))


def _with_every_source(recipe: Recipe, files: list[str]) -> Recipe:
    rows = dict.fromkeys([*SHARES, *MADE_UP, *files], _DEFAULT_ROWS) | {"buried": _DEFAULT_BURIED}
    if len(rows) < len(SHARES) + len(MADE_UP) + len(files):
        raise CccError(
            f"each --corpus file needs a name of its own, and none of {', '.join(SHARES + MADE_UP)}"
        )
    if unknown := {*recipe.corpus_rows, *recipe.natural} - rows.keys():
        raise CccError(f"no source is named {min(unknown)}; there are {', '.join(rows)}")
    return recipe.model_copy(update={"corpus_rows": rows | recipe.corpus_rows})
