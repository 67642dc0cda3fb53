"""Runs an exported graph with ONNX Runtime."""

import os
from typing import Protocol

# ONNX Runtime reads this as it loads, and would otherwise report usage to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
from numpy.typing import NDArray

from ccc_core.errors import CccError

CPU_PROVIDER = "CPUExecutionProvider"
# A graph of format 1 has one output, `scores`, whose last column may be absent.
_FORMAT_1_COLUMNS = ("delta", "sensitivity", "toxicity")

Floats = NDArray[np.float32]
Arrays = dict[str, Floats]


class Runnable(Protocol):
    def run(self, **inputs: NDArray[np.int64] | Floats) -> Arrays: ...


class Graph:
    def __init__(self, model: bytes, threads: int = 1, provider: str = CPU_PROVIDER) -> None:
        import onnxruntime  # Only here, which saves 20 MB in each process that scores nothing.

        available = onnxruntime.get_available_providers()
        if provider not in available:
            raise CccError(f"ONNX Runtime has no provider {provider!r}: {', '.join(available)}")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Both trade CPU time or memory for a latency that posts of varied length never see.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            model,
            options,
            providers=[provider],
            # That fused kernel is four times slower than the two operators it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )
        # The session keeps the whole file for a change of provider, which never comes.
        self._session._model_bytes = None
        self.inputs = {each.name for each in self._session.get_inputs()}
        self._names = [output.name for output in self._session.get_outputs()]

    def run(self, **inputs: NDArray[np.int64] | Floats) -> Arrays:
        """Each output by its name, with one entry for each row of the inputs."""
        outputs = dict(zip(self._names, self._session.run(None, inputs), strict=True))
        if "scores" in outputs:
            return dict(zip(_FORMAT_1_COLUMNS, outputs["scores"].T, strict=False))
        return outputs
