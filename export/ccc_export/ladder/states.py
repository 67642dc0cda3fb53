"""Runs the encoder once over every window, and keeps its token states on disk."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from torch import Tensor

from ccc_core.model.reader import run_window
from ccc_core.model.runtime import Arrays, Graph
from ccc_core.model.windows import WindowCutter
from ccc_core.storage.atomic import atomically
from ccc_core.text.disguises import undisguise
from ccc_export.progress import with_progress

_SHARD = 1000


class Tapped(NamedTuple):
    """One window, as the encoder saw it."""

    ids: Tensor
    states: Tensor
    """By token, tap and unit."""
    answers: dict[str, Tensor]
    """What the graph itself gave."""

    @staticmethod
    def unread(ids: list[int]) -> "Tapped":
        """For a network that runs the encoder itself."""
        return Tapped(torch.tensor(ids), torch.zeros(len(ids), 0), {})


def layer_inputs(graph: onnx.GraphProto) -> list[str]:
    """The name of the token states that enter each layer. The first are the embeddings."""
    before_int8 = {node.output[0]: node.input[0] for node in graph.node if node.input}
    return [before_int8[node.input[0]] for node in graph.node if node.op_type == "QAttention"]


def first_windows(cutter: WindowCutter, texts: Iterable[str]) -> list[list[int]]:
    """Training reads no further, as the scorer gives a graph one window at a time."""
    return [cutter.cut(undisguise(text))[0] for text in texts]


class Recorder:
    """A shard is named by its content, so a stopped or altered run pays only for what is new."""

    def __init__(
        self, model: bytes, taps: Sequence[str], folder: Path, *, scores: bool = True
    ) -> None:
        """Without `scores`, the graph's own outputs are not asked for."""
        tapped = onnx.load_from_string(model)
        if not scores:
            tapped.graph.ClearField("output")
        tapped.graph.output.extend(onnx.ValueInfoProto(name=tap) for tap in taps)
        self._graph = Graph(tapped.SerializeToString())
        self._taps = taps
        self._digest = hashlib.sha256(model + repr(taps).encode()).hexdigest()
        self._folder = folder

    def record(self, windows: Sequence[list[int]], description: str = "encoding") -> list[Tapped]:
        starts = with_progress(range(0, len(windows), _SHARD), description)
        return [each for start in starts for each in self._shard(windows[start : start + _SHARD])]

    def _shard(self, windows: Sequence[list[int]]) -> list[Tapped]:
        name = hashlib.sha256(repr((self._digest, list(windows))).encode()).hexdigest()[:24]
        path = self._folder / f"{name}.pt"
        if not path.exists():
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                states, answers = zip(*pool.map(self._run, windows), strict=True)
            shard = {key: np.concatenate([each[key] for each in answers]) for key in answers[0]}
            shard["states"] = np.concatenate(states)
            with atomically(path) as draft:
                torch.save({key: torch.from_numpy(value) for key, value in shard.items()}, draft)
        stored = torch.load(path, mmap=True, weights_only=True)
        by_window = stored.pop("states").split(list(map(len, windows)))
        return [
            Tapped(torch.tensor(ids), by_window[row], {key: stored[key][row] for key in stored})
            for row, ids in enumerate(windows)
        ]

    def _run(self, window: list[int]) -> tuple[np.ndarray, Arrays]:
        answers = run_window(self._graph, window)
        taps = [torch.from_numpy(answers.pop(tap)[0]) for tap in self._taps]
        states = torch.stack(taps, dim=1) if taps else torch.zeros(len(window), 0)
        return states.half().numpy(), answers
