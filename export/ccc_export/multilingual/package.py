"""Grafts the trained ladder onto its encoder, checks the graph, and makes the bundle."""

from collections.abc import Sequence
from typing import get_args

import onnx
import torch
from pydantic import JsonValue
from torch import Tensor, nn

from ccc_core.model.bundle import Bundle, checksums
from ccc_core.model.manifest import FORMAT_VERSION, Manifest, Output, Probe
from ccc_core.model.quantiles import measure_quantiles
from ccc_core.model.reader import Reader, run_window
from ccc_core.model.runtime import Graph
from ccc_core.model.windows import WindowCutter
from ccc_export.ladder.fit import predict
from ccc_export.ladder.grafting import Cutter, Stretch, rebuilt
from ccc_export.ladder.network import Windows
from ccc_export.ladder.states import Tapped
from ccc_export.metrics import POLICY
from ccc_export.multilingual.encoder import tap_names
from ccc_export.multilingual.network import MultilingualLadder
from ccc_export.multilingual.recipe import MultilingualRecipe
from ccc_export.packaging.gate import GateError
from ccc_export.packaging.graph import pair_to_onnx

# Model-written. Each is plainly calm or plainly not, so that no processor's rounding moves it far.
_PROBES = [
    ("", None),
    ("Merci beaucoup pour la réponse.", None),
    ("Eres un idiota y un imbécil.", None),
    ("谢谢你的回答。Спасибо. شكرا لك 🙂", None),
    ("Danke, das hilft mir.", "El autobús sale a las ocho."),
]
_GATE_WINDOWS = 100
# The states that torch reads were stored in 16 bits.
_GATE_TOLERANCE = 0.01


class _Deployed(nn.Module):
    def __init__(self, ladder: MultilingualLadder) -> None:
        super().__init__()
        self.ladder = ladder

    def forward(self, ids: Tensor, *states: Tensor) -> dict[str, Tensor]:
        embeddings = self.ladder(Windows(ids, states))
        return self.ladder.named_scores(embeddings) | {"embedding": embeddings}


def to_bundle(
    encoder: bytes,
    tokenizer: bytes,
    ladder: MultilingualLadder,
    recipe: MultilingualRecipe,
    validation: Sequence[tuple[str, Tapped]],
    provenance: dict[str, JsonValue],
) -> Bundle:
    """`validation` holds posts at a forum's own rate, which give the quantiles."""
    model, pair = _grafted(encoder, ladder, recipe), pair_to_onnx(ladder.pair)
    graph, outputs = Graph(model), list(get_args(Output))
    gap = _gap(graph, ladder, [window for _, window in validation[:_GATE_WINDOWS]])
    reader = Reader(WindowCutter(tokenizer, recipe.windows), graph, Graph(pair), outputs)
    priorities = [POLICY.thread_priority(reader.read(text).scores) or 0 for text, _ in validation]
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        label=recipe.label,
        encoder=recipe.encoder,
        outputs=outputs,
        languages=recipe.languages,
        checksums=checksums(model, tokenizer, pair),
        windows=recipe.windows,
        quantiles=measure_quantiles(priorities, [1] * len(priorities), "validation posts"),
        probes=[
            Probe(text=text, parent=parent, scores=reader.read(text, parent).scores)
            for text, parent in _PROBES
        ],
        metrics={"gate": {"gap": round(gap, 6)}},
        provenance=provenance,
    )
    return Bundle(manifest, model, tokenizer, pair)


def _grafted(encoder: bytes, ladder: MultilingualLadder, recipe: MultilingualRecipe) -> bytes:
    original, taps = onnx.load_from_string(encoder), tap_names(encoder, recipe.taps)
    ids, width = torch.zeros(1, 5, dtype=torch.long), ladder.head.gist.in_features
    inputs = {"input_ids": ids} | {tap: torch.zeros(1, 5, width) for tap in taps}
    deployed = _Deployed(ladder).eval()
    names = list(deployed(*inputs.values()))
    whole = Cutter(original.graph).up_to(taps) + Stretch.of(deployed, "ladder", inputs, names)
    return rebuilt(original, whole.graph(original.graph.input, names))


def _gap(graph: Graph, ladder: MultilingualLadder, windows: Sequence[Tapped]) -> float:
    expected, gaps = ladder.named_scores(predict(ladder, windows)), []
    for row, window in enumerate(windows):
        found = run_window(graph, window.ids.tolist())
        gaps += [abs(found[name].item() - scores[row].item()) for name, scores in expected.items()]
    if not all(gap <= _GATE_TOLERANCE for gap in gaps):
        raise GateError("ladder", f"ONNX is {max(gaps):.4f} away from torch")
    return float(max(gaps))
