"""`ccc-model multilingual`: tunes the encoder under its ladder, and then fits the pair head."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from ccc_core.errors import CccError
from ccc_core.events.languages import ENGLISH
from ccc_core.model.bundle import Bundle, require_vacant
from ccc_core.model.manifest import Manifest
from ccc_core.model.windows import WindowCutter
from ccc_export.data.corpus import CorpusPost, read_corpus
from ccc_export.data.english import held_out_texts, learnable_texts
from ccc_export.data.sources import Sources
from ccc_export.data.splits import identity
from ccc_export.data.written import Written
from ccc_export.ladder.fit import checkpoint_for, fit, predict
from ccc_export.ladder.states import Recorder, Tapped, first_windows
from ccc_export.multilingual.encoder import Encoder, tap_names
from ccc_export.multilingual.network import MultilingualLadder, Tuned
from ccc_export.multilingual.objective import Objective, Source
from ccc_export.multilingual.package import to_bundle
from ccc_export.multilingual.posts import calm_sentences, rated_posts, taught_labels, written_posts
from ccc_export.multilingual.recipe import MultilingualRecipe
from ccc_export.progress import say
from ccc_export.thread.labels import Labels
from ccc_export.thread.objective import Post
from ccc_export.thread.outputs import output
from ccc_export.thread.pair_fit import fit_pair_head
from ccc_export.thread.pairs import corpus_pairs, written_pairs

Reading = Callable[[Sequence[str]], list[Tapped]]
Teach = Callable[[Sequence[str]], list[Labels]]

# Time goes by the token and a label comes by the post, so short posts teach most.
_LONGEST_TAUGHT_POST = 260
_CORPUS_PAIRS = 2000
# Natural and written posts are few, and are most like what the bundle will meet.
_SCARCE_TURNS = 3


def train_multilingual(
    teacher_folder: Path, sources: Sources, recipe: MultilingualRecipe, work: Path, out: Path
) -> Manifest:
    require_vacant(out)
    sources.require_known([*recipe.corpus_rows, *recipe.natural])
    if not (teacher := Bundle.read(teacher_folder)).pair:
        raise CccError(f"{teacher_folder} cannot teach: it reads no parent")
    read = partial(read_corpus, markup=sources.markup, english_only=False)
    corpus = [post for path in sources.corpus for post in read(path)]
    natural = _natural(corpus, recipe)
    encoder = Encoder.pruned(recipe, _by_language(corpus))
    tokenizer = encoder.tokenizer.to_str().encode()
    cutter = WindowCutter(tokenizer, recipe.windows)

    def cut(texts: Sequence[str]) -> list[Tapped]:
        return list(map(Tapped.unread, first_windows(cutter, texts)))

    lessons = _sources(sources, corpus, recipe, cut, _teaching(teacher, work))
    objective = Objective(lessons)
    tokens = sum(len(each.ids) for each in objective.windows)
    say(f"each epoch has {len(objective.windows):,} posts, of {tokens:,} tokens")
    plan: dict[str, Any] = {
        "recipe": recipe.model_dump(),
        "data": sources.fingerprints(),
        "teachers": {teacher.manifest.name: teacher.manifest.provenance},
    }
    torch.manual_seed(0)
    tuned = Tuned(encoder, recipe.taps, objective.windows, len(lessons))
    loss = partial(objective.loss, ladder := tuned.ladder)
    fit(tuned, objective.windows, loss, recipe.epochs, checkpoint_for(work, plan))

    # From here on the ladder reads the int8 states that it will meet in the bundle.
    model = encoder.in_int8()
    recorder = Recorder(model, tap_names(model, recipe.taps), work / "states", scores=False)

    def record(texts: Sequence[str]) -> list[Tapped]:
        return recorder.record(first_windows(cutter, texts))

    windows = record(texts := [post.text for post in natural])
    _set_threshold(ladder, natural, windows, recipe.calm_flagged)
    _fit_pairs(ladder, corpus, recipe, record)
    validation = list(zip(texts, windows, strict=True))
    made = to_bundle(model, tokenizer, ladder, recipe, validation, plan)
    made.write(out)
    return made.manifest


def _natural(corpus: Sequence[CorpusPost], recipe: MultilingualRecipe) -> list[CorpusPost]:
    posts = [post for post in corpus if post.source in recipe.natural and post.part == "validation"]
    if not any(post.labels.get("toxicity", 1) < 0.5 for post in posts):
        raise CccError("toxicity is set on calm validation posts: name their file with --natural")
    return posts


def _by_language(corpus: Sequence[CorpusPost]) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for post in corpus:
        if post.part == "train" and post.language != ENGLISH:
            texts[post.language].append(post.text)
    return texts


def _teaching(teacher: Bundle, work: Path) -> Teach:
    cutter = WindowCutter(teacher.tokenizer, teacher.manifest.windows)
    recorder = Recorder(teacher.model, [], work / "states")
    return lambda texts: list(map(taught_labels, recorder.record(first_windows(cutter, texts))))


def _sources(
    sources: Sources,
    corpus: Sequence[CorpusPost],
    recipe: MultilingualRecipe,
    cut: Reading,
    teach: Teach,
) -> list[Source]:
    def source(posts: Sequence[Post], turns: int = 1) -> Source:
        windows = cut([post.text for post in posts])
        return Source(windows, [post.labels for post in posts], turns=turns)

    found = []
    for name, posts in rated_posts(corpus, recipe.corpus_rows).items():
        if name in recipe.natural:
            found += [source(posts, turns=_SCARCE_TURNS), source(calm_sentences(posts))]
        else:
            found.append(source(posts)._replace(has_own_line=True))
    english = [post for post in corpus if post.language == ENGLISH]
    taught = learnable_texts(sources.split(), english, [], recipe.corpus_rows, _LONGEST_TAUGHT_POST)
    found += [Source(cut(texts), teach(texts)) for texts in taught.values()]
    for language in recipe.languages:
        posts = written_posts(language)
        if language == ENGLISH:
            told = zip(posts, teach([post.text for post in posts]), strict=True)
            posts = [Post(post.text, {**labels, **post.labels}) for post, labels in told]
        found.append(source(posts, 1 if language == ENGLISH else _SCARCE_TURNS))
    return found


def _set_threshold(
    ladder: MultilingualLadder, posts: Sequence[CorpusPost], windows: list[Tapped], share: float
) -> None:
    """Toxicity reaches 0.5 for `share` of the calm posts."""
    is_calm = torch.tensor([post.labels.get("toxicity", 1) < 0.5 for post in posts])
    calm = output(predict(ladder, windows), "s_oc")[is_calm]
    ladder.toxicity_shift.data = -calm.quantile(1 - share)


def _fit_pairs(
    ladder: MultilingualLadder,
    corpus: Sequence[CorpusPost],
    recipe: MultilingualRecipe,
    record: Reading,
) -> None:
    """Written replies are crossed with parents in every language, their own among them."""
    rng, held_out = random.Random(0), held_out_texts(corpus)
    rated = corpus_pairs([post for post in corpus if identity(post.text) not in held_out])
    pairs = rng.sample(rated, min(len(rated), _CORPUS_PAIRS))
    for written in (Written("train", *recipe.languages), Written("validation", *recipe.languages)):
        pairs += written_pairs(written, rng)
    texts = sorted({text for pair in pairs for text in (pair.text, pair.parent)})
    say(f"fitting the pair head to {len(pairs):,} pairs of {len(texts):,} posts")
    torch.manual_seed(0)
    fit_pair_head(ladder.pair, pairs, dict(zip(texts, predict(ladder, record(texts)), strict=True)))
