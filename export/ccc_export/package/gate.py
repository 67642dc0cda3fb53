"""The checks that stand between a trained model and a bundle."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ccc_core.errors import CccError
from ccc_core.model.runtime import Arrays
from ccc_core.model.sentence_reader import Graphs, SentenceReader
from ccc_export.data.example import Example
from ccc_export.metrics import auc
from ccc_export.model.network import Network
from ccc_export.progress import with_progress

FLOAT_TOLERANCE = 1e-3
INT8_TOLERANCE = 0.1
MAX_AUC_COST = 1.0

# Model-written. Each is plainly calm or plainly not, so that no processor's rounding moves it far.
_RUDE = "You are an idiot and everyone here knows it."
_LONG = "The council meets on Tuesday to discuss the new bridge and its cost, and " * 12 + "so on. "
PROBES: dict[str, tuple[str, str | None]] = {
    "empty": ("", None),
    "short": ("Thanks!", None),
    "rude": (_RUDE, None),
    "disguised": ("@sam youareanidiot, you m0r0n 🖕", None),
    "non-Latin": ("Спасибо за ответ. これは本当ですか。 شكرا لك 🙂", None),
    "long": (_LONG, None),
    "long, then rude": (_LONG + _RUDE, None),
    "agreeing": ("Exactly, well said.", "The bus leaves at eight."),
    "insulting": (_RUDE, "The weeds are back in my lawn."),
}


class GateError(CccError):
    def __init__(self, check: str, problem: str) -> None:
        super().__init__(f"export check '{check}' failed, so no bundle was written: {problem}")


class _InTorch:
    def __init__(self, call: Callable[..., dict[str, Tensor]]) -> None:
        self._call = call

    @torch.no_grad()
    def run(self, **inputs: Any) -> Arrays:
        found = self._call(**{name: torch.tensor(each) for name, each in inputs.items()})
        return {name: each.numpy() for name, each in found.items()}


def in_torch(model: Network) -> Graphs:
    """So that the product's own reader can run the model as it was trained."""
    sentence = _InTorch(lambda input_ids: {"embedding": model.sentence(input_ids.tolist())})
    return Graphs(sentence, _InTorch(model.post), _InTorch(model.pair))


class Gate:
    def __init__(self, reference: SentenceReader, posts: Sequence[Example]) -> None:
        self._reference, self._posts = reference, posts
        self._aucs = self._measured(reference)
        if not self._aucs:
            raise GateError("AUC", "it needs both abusive and other posts; add --data")

    def check_probes(self, reader: SentenceReader, precision: str, tolerance: float) -> float:
        """Returns the widest gap."""
        gaps = []
        for kind, probe in PROBES.items():
            ours, theirs = (
                each.read(*probe).scores.by_name() for each in (reader, self._reference)
            )
            gaps.append(float(np.max([abs(ours[name] - value) for name, value in theirs.items()])))
            if not gaps[-1] <= tolerance:
                problem = f"ONNX is {gaps[-1]:.4f} away from torch, and {tolerance} is allowed"
                raise GateError(f"{precision}, {kind} text", problem)
        return max(gaps)

    def check_auc(self, reader: SentenceReader, precision: str) -> dict[str, float]:
        figures: dict[str, float] = {}
        for name, after in self._measured(reader).items():
            if (before := self._aucs[name]) - after >= MAX_AUC_COST:
                problem = f"{name} has {after:.1f}, and {before:.1f} in torch"
                raise GateError(f"{precision} AUC", problem)
            figures |= {f"{name}_auc_torch": before, f"{name}_auc": after}
        return figures

    def _measured(self, reader: SentenceReader) -> dict[str, float]:
        paced = with_progress(self._posts, "scoring")
        scored = [(post, reader.read(post.text).scores.by_name()) for post in paced]
        aucs = {}
        for name in ("abuse", "sensitivity"):
            rows = [
                (post.labels[name] >= 0.5, scores[name], post.weight)
                for post, scores in scored
                if name in post.labels and name in scores
            ]
            aucs[name] = auc(*np.array(rows, float).reshape(-1, 3).T)
        return {name: value for name, value in aucs.items() if not np.isnan(value)}
