"""`python -m tests.benchmarks.kernels EVENTS`: where the time goes, and the share of the peak."""

import json
import math
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from ccc_core import Router
from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer
from ccc_core.model.runtime import Graph
from tests.benchmarks.rig import WARM_UP, lines_of, processor

POSTS = 2000
INT8_PRODUCTS = ("DynamicQuantizeMatMul", "MatMulIntegerToFloat", "QAttention")


def int8_peak():
    """Operations a second, in the best of many large products that do nothing else."""
    rates = []
    for rows, width in ((256, 768), (512, 1024), (1024, 1536)):
        weights = numpy_helper.from_array(np.ones((width, width), np.int8), "b")
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["a", "b"], ["c"])],
            "peak",
            [helper.make_tensor_value_info("a", TensorProto.UINT8, [rows, width])],
            [helper.make_tensor_value_info("c", TensorProto.INT32, [rows, width])],
            [weights],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        product, left = Graph(model.SerializeToString()), np.ones((rows, width), np.uint8)
        for _ in range(30):
            started = time.perf_counter()
            product.run(a=left)
            rates.append(2 * rows * width**2 / (time.perf_counter() - started))
    return max(rates)


def operators(events):
    """Each operator's seconds, and the int8 operations, as ONNX Runtime's profiler saw them."""
    scorer, options = OnnxScorer(), onnxruntime.SessionOptions()
    with tempfile.TemporaryDirectory() as folder:
        options.intra_op_num_threads, options.enable_profiling = 1, True
        options.profile_file_prefix = f"{folder}/profile"
        session = scorer._reader._graphs.sentence._session = onnxruntime.InferenceSession(
            DEFAULT_BUNDLE / "model.onnx", options, disabled_optimizers=["SkipLayerNormFusion"]
        )
        Router(scorer).route(events)
        trace = json.loads(Path(session.end_profiling()).read_bytes())
    seconds, operations = Counter(), 0
    for event in (each for each in trace if each["cat"] == "Node"):
        seconds[name := event["args"]["op_name"]] += event["dur"] / 1e6
        if name in INT8_PRODUCTS:
            sides = (event["args"][f"{side}_type_shape"][0] for side in ("input", "output"))
            (before,), (after,) = (each.values() for each in sides)
            operations += 2 * math.prod(before) * after[-1] * (3 if name == "QAttention" else 1)
    return seconds, operations


def time_in_graphs(events):
    """The CPU seconds of routing, and those of them in each graph."""
    scorer, seconds = OnnxScorer(), Counter()

    def timed(name, run, **inputs):
        started = time.process_time()
        outputs = run(**inputs)
        seconds[name] += time.process_time() - started
        return outputs

    (router := Router(scorer)).route(events[:WARM_UP])
    for name, graph in scorer._reader._graphs._asdict().items():
        graph.run = partial(timed, name, graph.run)
    started = time.process_time()
    router.route(events[WARM_UP:])
    return time.process_time() - started, seconds


def measure(lines):
    events = list(map(json.loads, lines[:POSTS]))
    total, graphs = time_in_graphs(events)
    peak, (seconds, operations) = int8_peak(), operators(events)
    return {
        "processor": processor(),
        "share_of_time_in_each_graph": {name: each / total for name, each in graphs.items()},
        "int8_peak_gops": peak / 1e9,
        "share_of_peak_in_int8_products": operations
        / sum(map(seconds.__getitem__, INT8_PRODUCTS))
        / peak,
    }


if __name__ == "__main__":
    print(json.dumps(measure(lines_of(sys.argv[1])), indent=2))
