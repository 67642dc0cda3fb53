"""Makes a bundle from a finished run."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
from pydantic import JsonValue

from ccc_core.errors import CccError
from ccc_core.model.bundle import Bundle, checksums, require_vacant
from ccc_core.model.manifest import LABEL_PATTERN, Manifest, Probe, Windows
from ccc_core.model.quantiles import measure_quantiles
from ccc_core.model.runtime import Graph
from ccc_core.model.windows import WindowCutter
from ccc_export.data.posts import RatedPost
from ccc_export.metrics import Labels, sensitivity_metrics
from ccc_export.packaging.gate import FLOAT_TOLERANCE, INT8_TOLERANCE, TEXTS, Gate
from ccc_export.packaging.graph import count_operators, to_int8, to_onnx
from ccc_export.progress import say, with_progress
from ccc_export.training.run import Run

_LIBRARIES = ("ccc-router", "torch", "transformers", "tokenizers", "onnx", "onnxruntime")


def export(run: Run, folder: Path, label: str, gate_posts: Sequence[RatedPost] = ()) -> Manifest:
    """The run's validation posts give the quantiles and, with `gate_posts`, the cost of int8."""
    if not re.fullmatch(LABEL_PATTERN, label):
        raise CccError("a label is up to 48 letters, digits, dots, dashes and underscores")
    require_vacant(folder)
    model, validation = run.model(), run.outcome().validation
    tokenizer = model.tokenizer.to_str().encode()
    windows = Windows(length=model.recipe.max_tokens, overlap=model.recipe.max_tokens // 8)
    cutter = WindowCutter(tokenizer, windows)
    gate = Gate(model, cutter)

    exact = to_onnx(model)
    checks = {"gap_float32": gate.check_agreement(Graph(exact), "float32", FLOAT_TOLERANCE)}
    int8 = to_int8(exact)
    graph = Graph(int8)
    checks["gap_int8"] = gate.check_agreement(graph, "int8", INT8_TOLERANCE)
    posts = [*validation, *gate_posts]
    scores = [graph.score(cutter, post.text) for post in with_progress(posts, "scoring")]
    checks |= gate.check_auc(posts, scores)
    fused = count_operators(int8)["QAttention"]
    say(f"attention is fused in {fused} of {model.encoder.config.num_hidden_layers} layers")
    say(f"AUC is {checks['auc_torch']:.1f} in torch and {checks['auc_int8']:.1f} in int8")

    labels = Labels.of(validation)
    delta, ranking = np.array([(s.delta, s.sensitivity) for s in scores[: len(validation)]]).T
    manifest = Manifest(
        label=label,
        encoder=model.recipe.encoder,
        checksums=checksums(int8, tokenizer),
        windows=windows,
        quantiles=measure_quantiles(ranking, labels.weight.tolist(), "validation replies"),
        probes=[Probe(text=text, scores=graph.score(cutter, text)) for text in TEXTS.values()],
        metrics={
            "validation": _rounded(sensitivity_metrics(labels, delta, ranking)),
            "gate": _rounded(checks | {"posts": len(posts), "fused_attention_layers": fused}),
        },
        provenance=run.plan().model_dump(exclude={"format_version"}, exclude_none=True)
        | run.outcome().model_dump(exclude={"validation"})
        | {"libraries": {name: version(name) for name in _LIBRARIES}},
    )
    Bundle(manifest, int8, tokenizer).write(folder)
    return manifest


def _rounded(figures: dict[str, float]) -> JsonValue:
    return {name: None if np.isnan(value) else round(value, 6) for name, value in figures.items()}
