"""Makes a bundle from a finished run."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from pydantic import JsonValue

from ccc_core.errors import CccError
from ccc_core.events.languages import language_code
from ccc_core.model import bundle
from ccc_core.model.manifest import FORMAT_VERSION, LABEL_PATTERN, CutOffs, Manifest, Probe
from ccc_core.model.quantiles import measure_quantiles
from ccc_core.model.runtime import Graph
from ccc_core.model.sentence_reader import Graphs, SentenceReader
from ccc_export.data.example import Example
from ccc_export.metrics import POLICY
from ccc_export.package.gate import (
    FLOAT_TOLERANCE,
    INT8_TOLERANCE,
    PROBES,
    Gate,
    GateError,
    in_torch,
)
from ccc_export.package.graph import PRECISIONS, encoder_to_onnx, heads_to_onnx, quantised
from ccc_export.progress import say
from ccc_export.train.run import Run

# The model card says how often each kind of evidence is right on natural replies.
CUT_OFFS = CutOffs(span=0.3, evidence={"agrees_with_abuse": 0.7, "objects_to_abuse": 0.85})
_LIBRARIES = (
    *("ccc-router", "torch", "transformers", "tokenizers", "onnx", "onnxruntime"),
    *("emoji", "symspellpy"),
)


def export(
    run: Run,
    folder: Path,
    label: str,
    gate_posts: Sequence[Example] = (),
    languages: Sequence[str] = (),
) -> Manifest:
    """In the first of `PRECISIONS` that passes the gate."""
    if not re.fullmatch(LABEL_PATTERN, label):
        raise CccError("a label is up to 48 letters, digits, dots, dashes and underscores")
    bundle.require_vacant(folder)
    codes = [language_code(tag) or "" for tag in languages]
    if not all(codes):
        raise CccError(f"--language: {languages[codes.index('')]!r} is not a code such as de")
    outcome, model = run.outcome(), run.model()
    recipe = outcome.plan.recipe
    cut_offs = CUT_OFFS.model_copy(update={"lines": outcome.lines})
    exact, (post, pair) = encoder_to_onnx(model.sentence), heads_to_onnx(model)

    def reading(graphs: Graphs) -> SentenceReader:
        return SentenceReader(model.cutter, graphs, outcome.outputs, cut_offs)

    def in_onnx(encoder: bytes) -> SentenceReader:
        return reading(Graphs(Graph(encoder), Graph(post), Graph(pair)))

    gate = Gate(reading(in_torch(model)), [*outcome.validation, *gate_posts])
    checks = {"gap_float32": gate.check_probes(in_onnx(exact), "float32", FLOAT_TOLERANCE)}
    for precision in PRECISIONS:
        reader = in_onnx(encoder := quantised(exact, precision))
        try:
            checks["gap"] = gate.check_probes(reader, precision, INT8_TOLERANCE)
            checks |= gate.check_auc(reader, precision)
            break
        except GateError as error:
            if precision == PRECISIONS[-1]:
                raise
            say(f"{error}. Trying a finer precision")
    say(f"{precision} passes the gate")

    files = {
        bundle.MODEL_FILE: encoder,
        bundle.POST_FILE: post,
        bundle.PAIR_FILE: pair,
        bundle.TOKENIZER_FILE: model.tokenizer.to_str().encode(),
    }
    readings = (reader.read(each.text, each.parent or None) for each in outcome.replies)
    priorities = [POLICY.thread_priority(each.scores, each.evidence) or 0 for each in readings]
    weights = [each.weight for each in outcome.replies]
    figures: dict[str, JsonValue] = {name: round(value, 6) for name, value in checks.items()}
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        label=label,
        encoder=recipe.encoder,
        outputs=outcome.outputs,
        languages=codes or recipe.languages,
        cut_offs=cut_offs,
        checksums=bundle.checksums(files),
        windows=recipe.windows,
        quantiles=measure_quantiles(priorities, weights, "validation replies"),
        probes=[
            Probe(text=text, parent=parent, scores=reader.read(text, parent).scores)
            for text, parent in PROBES.values()
        ],
        metrics={"gate": figures | {"precision": precision}},
        provenance=outcome.plan.model_dump(mode="json")
        | {"encoder_revision": outcome.encoder_revision}
        | {"libraries": {name: version(name) for name in _LIBRARIES}},
    )
    bundle.Bundle(manifest, files).write(folder)
    return manifest
