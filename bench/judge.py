"""Prints how many ops an optimised ONNX model has, or fails if it cannot replace the original.

judge.py ORIGINAL.onnx OPTIMIZED.onnx
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnx.inliner

sys.path.append(str(Path(__file__).resolve().parent.parent / "tools"))
import onnx_reference

TOLERANCE = 1e-4  # Of an output's largest magnitude.


def nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            for nested in (attribute.g, *attribute.graphs):
                yield from nodes(nested)


def main(original: str, optimized: str) -> None:
    before, after = onnx_reference.session(original), onnx_reference.session(optimized)
    for smallest in (1, 3):
        feeds = onnx_reference.feeds(before, smallest)
        for expected, found in zip(before.run(None, feeds), after.run(None, feeds), strict=True):
            allowed = TOLERANCE * np.abs(expected).max()
            if expected.shape != found.shape or not np.allclose(found, expected, 0, allowed):
                sys.exit("the results differ")
    model = onnx.inliner.inline_local_functions(onnx.load(optimized, load_external_data=False))
    print(sum(node.op_type != "Constant" for node in nodes(model.graph)))


if __name__ == "__main__":
    main(*sys.argv[1:])
