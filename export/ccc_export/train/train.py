"""The one recipe, from a public encoder and labelled files to a run that can be exported."""

import random
from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import get_args

import torch
from tokenizers import Tokenizer

from ccc_core.model.bundle import TOKENIZER_FILE, Bundle, read_manifest
from ccc_core.model.manifest import Output
from ccc_export.data.example import Example
from ccc_export.model.encoder import layers_of, pretrained
from ccc_export.model.network import Network
from ccc_export.model.vocabulary import prune
from ccc_export.model.warm_start import warm_start
from ccc_export.train.calibration import calibrate
from ccc_export.train.corpus import Corpus
from ccc_export.train.lessons import Lessons
from ccc_export.train.loop import fit
from ccc_export.train.loss import Loss
from ccc_export.train.recipe import Recipe, public_name
from ccc_export.train.run import Outcome, Plan, Run, claim
from ccc_export.train.words import fit_words

_GATE_POSTS = 600


def train(recipe: Recipe, folder: Path) -> Run:
    corpus, run = Corpus(recipe), Run(folder)
    corpus.require_labels(recipe)
    model, plan = _untrained(recipe, corpus), _plan(recipe)
    lessons = Lessons(recipe, corpus, model)
    claim(folder, plan.model_dump(mode="json"))
    if run.finished:
        return run
    inherits = bool(recipe.start_from and read_manifest(recipe.start_from).cut_offs)
    if not inherits:
        fit_words(model, corpus, recipe)
    fit(Loss(model.sentence, corpus), lessons.batches, recipe, run.checkpoint)
    taught = {name for batch in lessons.batches(0) for each in batch for name in each.labels}
    if not inherits:
        model.sentence.keep_only(taught)
    lines = calibrate(model.eval(), corpus, recipe)
    natural = corpus.natural(corpus.validation) or corpus.validation
    outcome = Outcome(
        plan=plan,
        encoder_revision=model.sentence.encoder.config._commit_hash,
        outputs=[name for name in get_args(Output) if name in {*taught, "abuse", "in_context"}],
        validation=_sample(corpus.validation, "abuse") + _sample(corpus.validation, "sensitivity"),
        replies=[each for each in natural if each.parent] or natural,
        lines=lines,
    )
    run.finish(model.cpu(), outcome)
    return run


def _untrained(recipe: Recipe, corpus: Corpus) -> Network:
    torch.manual_seed(recipe.seed)
    encoder, tokenizer = pretrained(recipe.encoder, recipe.max_tokens)
    kept = None
    if recipe.start_from:
        # A row of its embeddings means a piece of its own vocabulary, and of no other pruning.
        own = Tokenizer.from_buffer(Bundle.read(recipe.start_from).files[TOKENIZER_FILE])
        if own.get_vocab_size() < tokenizer.get_vocab_size():
            tokenizer, kept = own, list(range(own.get_vocab_size()))
    elif recipe.vocabulary:
        texts = _by_language(corpus, recipe.seed)
        tokenizer, kept = prune(tokenizer, recipe.vocabulary, recipe.languages, texts)
    if kept:
        table = encoder.get_input_embeddings().weight[kept].detach()
        encoder.set_input_embeddings(torch.nn.Embedding.from_pretrained(table, freeze=False))  # type: ignore[no-untyped-call]
        encoder.config.vocab_size = len(kept)
    if recipe.layers:
        encoder.encoder.layer = layers_of(encoder, recipe.layers)[: recipe.layers]
        encoder.config.num_hidden_layers = recipe.layers
    if recipe.frozen_layers:
        layers_of(encoder, recipe.frozen_layers)[: recipe.frozen_layers].requires_grad_(False)
        encoder.embeddings.requires_grad_(False)
    model = Network(encoder, tokenizer, recipe.windows)
    if recipe.start_from:
        warm_start(model.sentence, public_name(recipe.encoder), recipe.start_from)
    return model


def _by_language(corpus: Corpus, seed: int) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for example in chain(corpus.written("train", random.Random(seed)), *corpus.train.values()):
        texts[example.language].append(example.text)
    return texts


def _plan(recipe: Recipe) -> Plan:
    teachers = map(read_manifest, recipe.teachers)
    return Plan(
        recipe=recipe,
        data=recipe.fingerprints(),
        teachers={teacher.name: teacher.provenance for teacher in teachers},
    )


def _sample(examples: list[Example], label: str) -> list[Example]:
    labelled = [each for each in examples if label in each.labels]
    return random.Random(0).sample(labelled, min(len(labelled), _GATE_POSTS))
