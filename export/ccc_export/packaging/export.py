"""Makes a bundle from a finished run."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import get_args

import numpy as np
from pydantic import JsonValue

from ccc_core.errors import CccError
from ccc_core.events.languages import language_code
from ccc_core.model.bundle import Bundle, checksums, require_vacant
from ccc_core.model.manifest import LABEL_PATTERN, Manifest, Output, Probe, Windows
from ccc_core.model.quantiles import measure_quantiles
from ccc_core.model.reader import Reader
from ccc_core.model.runtime import Graph
from ccc_core.model.windows import WindowCutter
from ccc_export.data.posts import RatedPost
from ccc_export.metrics import POLICY, Labels, sensitivity_metrics
from ccc_export.packaging.gate import FLOAT_TOLERANCE, INT8_TOLERANCE, PAIRS, TEXTS, Gate
from ccc_export.packaging.graph import count_operators, pair_to_onnx, to_int8, to_onnx
from ccc_export.progress import say, with_progress
from ccc_export.thread.network import ThreadBertr
from ccc_export.training.network import Bertr
from ccc_export.training.run import Run

_LIBRARIES = ("ccc-router", "torch", "transformers", "tokenizers", "onnx", "onnxruntime")


def export(
    run: Run,
    folder: Path,
    label: str,
    gate_posts: Sequence[RatedPost] = (),
    languages: Sequence[str] = (),
) -> Manifest:
    """The run's validation posts give the quantiles and, with `gate_posts`, the cost of int8."""
    if not re.fullmatch(LABEL_PATTERN, label):
        raise CccError("a label is up to 48 letters, digits, dots, dashes and underscores")
    require_vacant(folder)
    codes = [language_code(tag) or "" for tag in languages]
    if not all(codes):
        raise CccError(f"--language: {languages[codes.index('')]!r} is not a code such as de")
    model = run.model(ThreadBertr if run.plan().recipe.head == "thread" else Bertr)
    validation = run.outcome().validation
    tokenizer = model.tokenizer.to_str().encode()
    windows = Windows(length=model.recipe.max_tokens, overlap=model.recipe.max_tokens // 8)
    cutter = WindowCutter(tokenizer, windows)
    gate = Gate(model, cutter)

    # A model that reads no parent stays in format 1, which every release can run.
    pair = pair_to_onnx(model.pair) if isinstance(model, ThreadBertr) else None
    outputs = list(get_args(Output)) if pair else None
    if codes and not pair:
        raise CccError("only a model of the thread head can declare its languages")
    checks = {}

    def checked(graph_bytes: bytes, precision: str, tolerance: float) -> Reader:
        graph = Graph(graph_bytes)
        reader = Reader(cutter, graph, Graph(pair) if pair else None, outputs)
        checks[f"gap_{precision}"] = gate.check_agreement(graph, precision, tolerance)
        if pair:
            checks[f"pair_gap_{precision}"] = gate.check_pairs(reader, precision, tolerance)
        return reader

    exact = to_onnx(model)
    checked(exact, "float32", FLOAT_TOLERANCE)
    int8 = to_int8(exact)
    reader = checked(int8, "int8", INT8_TOLERANCE)
    posts = [*validation, *gate_posts]
    readings = [
        reader.read(post.text, post.parent or None) for post in with_progress(posts, "scoring")
    ]
    scores = [reading.scores for reading in readings]
    checks |= gate.check_auc(posts, scores)
    fused = count_operators(int8)["QAttention"]
    say(f"attention is fused in {fused} of {model.encoder.config.num_hidden_layers} layers")
    say(f"AUC is {checks['auc_torch']:.1f} in torch and {checks['auc_int8']:.1f} in int8")

    labels = Labels.of(validation)
    delta, ranking = np.array([(s.delta, s.sensitivity) for s in scores[: len(validation)]]).T
    priorities = [
        POLICY.thread_priority(reading.scores, reading.evidence) or 0
        for reading in readings[: len(validation)]
    ]
    manifest = Manifest(
        format_version=3 if codes else 2 if outputs else 1,
        label=label,
        encoder=model.recipe.encoder,
        outputs=outputs,
        languages=codes or None,
        checksums=checksums(int8, tokenizer, pair),
        windows=windows,
        quantiles=measure_quantiles(priorities, labels.weight.tolist(), "validation replies"),
        probes=_probes(reader),
        metrics={
            "validation": _rounded(sensitivity_metrics(labels, delta, ranking)),
            "gate": _rounded(checks | {"posts": len(posts), "fused_attention_layers": fused}),
        },
        provenance=run.plan().model_dump(exclude={"format_version"}, exclude_none=True)
        | run.outcome().model_dump(exclude={"validation"})
        | {"libraries": {name: version(name) for name in _LIBRARIES}},
    )
    Bundle(manifest, int8, tokenizer, pair).write(folder)
    return manifest


def _probes(reader: Reader) -> list[Probe]:
    posts = [*((text, None) for text in TEXTS.values()), *PAIRS.values()]
    return [
        Probe(text=text, parent=parent, scores=reader.read(text, parent).scores)
        for text, parent in posts
    ]


def _rounded(figures: dict[str, float]) -> JsonValue:
    return {name: None if np.isnan(value) else round(value, 6) for name, value in figures.items()}
