"""`ccc-model add-exits`: the bundle labels the posts, the exits learn, and a gate checks them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnx
import torch
from pydantic import JsonValue
from tokenizers import Tokenizer
from torch import Tensor

from ccc_core.errors import CccError
from ccc_core.model.bundle import Bundle, checksums, require_vacant
from ccc_core.model.manifest import FORMAT_VERSION, Manifest
from ccc_core.model.reader import BAR_INPUT, EXIT_OUTPUT, NO_EXIT, run_window
from ccc_core.model.runtime import Floats, Graph
from ccc_core.model.windows import WindowCutter
from ccc_export.data.corpus import read_corpus
from ccc_export.data.english import learnable_texts
from ccc_export.data.files import read_unlabelled
from ccc_export.data.sources import Sources
from ccc_export.exits.bar import highest_bar
from ccc_export.exits.graph import with_exits
from ccc_export.exits.network import Exits, exit_loss, risk_per_token
from ccc_export.exits.posts import made_up, natural_validation
from ccc_export.exits.recipe import ExitRecipe
from ccc_export.exits.risk import NEUTRAL_PARENT, margins, risks
from ccc_export.ladder.fit import checkpoint_for, fit, predict
from ccc_export.ladder.states import Recorder, Tapped, first_windows, layer_inputs
from ccc_export.packaging.gate import GateError
from ccc_export.progress import say

_GATE_WINDOWS = 100
# The states that torch reads were stored in 16 bits.
_GATE_TOLERANCE = 0.02


def add_exits(start: Path, sources: Sources, recipe: ExitRecipe, work: Path, out: Path) -> Manifest:
    require_vacant(out)
    bundle = Bundle.read(start)
    recorder = Recorder(bundle.model, _taps(bundle, start, recipe.exits), work / "states")
    cutter = WindowCutter(bundle.tokenizer, bundle.manifest.windows)

    def recorded(name: str, texts: Sequence[str]) -> list[Tapped]:
        return recorder.record(first_windows(cutter, texts), name)

    learnable, held_back = _texts(sources, recipe)
    (parent,) = recorded("parent", [NEUTRAL_PARENT])
    validation = recorded("validation", held_back)
    windows = [each for name, texts in learnable.items() for each in recorded(name, texts)]
    say(f"the exits learn from {len(windows):,} posts")

    plan: dict[str, Any] = {"recipe": recipe.model_dump(), "data": sources.fingerprints()}
    targets = risks(margins(bundle, windows, parent))
    embeddings = torch.stack([each.answers["embedding"] for each in windows])
    torch.manual_seed(0)
    exits = Exits(Tokenizer.from_buffer(bundle.tokenizer).get_vocab_size(), windows)
    fit(
        exits,
        windows,
        lambda outputs, rows: exit_loss(outputs, targets[rows], embeddings[rows]),
        recipe.epochs,
        checkpoint_for(work, bundle.manifest.name, plan),
    )
    flagged = margins(bundle, validation, parent) >= 0
    made = packaged(bundle, exits, validation, flagged, recipe, plan)
    made.write(out)
    return made.manifest


def packaged(
    bundle: Bundle,
    exits: Exits,
    validation: Sequence[Tapped],
    flagged: Tensor,
    recipe: ExitRecipe,
    plan: JsonValue,
) -> Bundle:
    """Its quantiles and probes stay, since a post that could be flagged is still read in full."""
    outputs = predict(exits, validation)
    tokens = torch.tensor([float(len(each.ids)) for each in validation])
    bar = highest_bar(outputs[..., 0], tokens, flagged, recipe.most_lost)
    say(f"{sum(bar.share_leaving):.0%} could leave, and {bar.flags_lost} of {bar.flags} flags go")
    model = with_exits(bundle.model, exits)
    graph = Graph(model)
    for window, expected in zip(validation[:_GATE_WINDOWS], outputs, strict=False):
        _check(graph, window, expected)
    before = bundle.manifest
    changes = {
        "format_version": FORMAT_VERSION,
        "exit_bar": bar.height,
        "exit_tokens": recipe.shortest,
        "languages": before.tested_languages,
        "checksums": checksums(model, bundle.tokenizer, bundle.pair),
        "metrics": before.metrics | {"exits": bar._asdict()},
        "provenance": before.provenance | {"exits": plan},
    }
    return replace(bundle, manifest=before.model_copy(update=changes), model=model)


def _taps(bundle: Bundle, start: Path, exits: int) -> list[str]:
    graph = onnx.load_from_string(bundle.model).graph
    if any(each.name == BAR_INPUT for each in graph.input):
        raise CccError(f"{start} has exits already; start from what `ccc-model export` wrote")
    if not bundle.pair:
        raise CccError(f"{start} reads no parent; exits need a bundle of the thread head")
    if len(layers := layer_inputs(graph)) < exits:
        raise CccError(f"{start} has {len(layers)} fused layers, too few for {exits} exits")
    return layers[:exits]


def _texts(sources: Sources, recipe: ExitRecipe) -> tuple[dict[str, list[str]], list[str]]:
    split = sources.split()
    corpus = [post for path in sources.corpus for post in read_corpus(path, sources.markup)]
    unlabelled = read_unlabelled(sources.unlabelled, sources.markup)
    sources.require_known([*recipe.corpus_rows, *recipe.natural])
    if not (validation := natural_validation(split, corpus, recipe.natural)):
        raise CccError("the bar is set on posts at a forum's own rate: name a file with --natural")
    texts = learnable_texts(split, corpus, unlabelled, recipe.corpus_rows)
    calm = [post.text for post in split.learnable_toxicity() if post.toxicity == 0]
    return texts | made_up([text for each in texts.values() for text in each], calm), validation


def _check(graph: Graph, window: Tapped, expected: Tensor) -> None:
    """Tries a bar just above each exit's risk, and one that shuts them all."""

    def run(bar: Floats) -> tuple[Tensor, bool]:
        found = run_window(graph, window.ids.tolist(), bar)
        return torch.from_numpy(found["embedding"][0]), bool(found[EXIT_OUTPUT])

    embedding, left = run(NO_EXIT)
    if left or not torch.allclose(embedding, window.answers["embedding"], atol=1e-5):
        raise GateError("exits shut", "the graph no longer gives the bundle's own scores")
    heights = risk_per_token(expected[:, 0], torch.tensor(float(len(window.ids))))
    for depth, height in enumerate(heights):
        if (heights[:depth] > height + 4 * _GATE_TOLERANCE).all():
            embedding, left = run((height + 2 * _GATE_TOLERANCE).numpy())
            if not (left and torch.allclose(embedding, expected[depth, 1:], atol=_GATE_TOLERANCE)):
                raise GateError(f"exit {depth}", "ONNX does not agree with torch")
