"""Prints how many ops an optimised ONNX model has, or fails if it cannot replace the original.

judge.py ORIGINAL.onnx OPTIMIZED.onnx
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
import onnx.inliner
import onnxruntime

TOLERANCE = 1e-4  # Of an output's largest magnitude.


def nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            for nested in (attribute.g, *attribute.graphs):
                yield from nodes(nested)


def session(path: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(path, options)


def sample(port: onnxruntime.NodeArg, size: int, random: np.random.Generator) -> Any:  # noqa: ANN401
    """Integers are 0 or 1, which suits token ids and masks."""
    shape = [
        dim if isinstance(dim, int) else size + 2 * axis for axis, dim in enumerate(port.shape)
    ]
    name = port.type.removeprefix("tensor(").removesuffix(")").upper()
    dtype = onnx.helper.tensor_dtype_to_np_dtype(getattr(onnx.TensorProto, name))
    values = random.standard_normal(shape) if dtype.kind == "f" else random.integers(0, 2, shape)
    return values.astype(dtype)


def main(original: str, optimized: str) -> None:
    before, after = session(original), session(optimized)
    random = np.random.default_rng(0)
    for size in (1, 3):
        feeds = {port.name: sample(port, size, random) for port in before.get_inputs()}
        for expected, found in zip(before.run(None, feeds), after.run(None, feeds), strict=True):
            allowed = TOLERANCE * np.abs(expected).max()
            if expected.shape != found.shape or not np.allclose(found, expected, 0, allowed):
                sys.exit("the results differ")
    model = onnx.inliner.inline_local_functions(onnx.load(optimized, load_external_data=False))
    print(sum(node.op_type != "Constant" for node in nodes(model.graph)))


if __name__ == "__main__":
    main(*sys.argv[1:])
