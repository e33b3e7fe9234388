"""Prints a TFLite model's operators and TRANSPOSEs, or fails if it cannot replace the original.

judge_tflite.py ORIGINAL.onnx CONVERTED.tflite, where the second has its one input channels last.
"""

import sys
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

sys.path.append(str(Path(__file__).resolve().parent.parent / "tools"))
import onnx_reference

TOLERANCE = 1e-3  # Of an output's largest magnitude.


def main(original: str, converted: str) -> None:
    session, interpreter = onnx_reference.session(original), Interpreter(converted)
    feeds = onnx_reference.feeds(session, 1)
    (image,), (port,) = feeds.values(), interpreter.get_input_details()
    interpreter.allocate_tensors()
    interpreter.set_tensor(port["index"], np.moveaxis(image, 1, -1))
    interpreter.invoke()
    for expected, port in zip(
        session.run(None, feeds), interpreter.get_output_details(), strict=True
    ):
        found, allowed = interpreter.get_tensor(port["index"]), TOLERANCE * np.abs(expected).max()
        if expected.shape != found.shape or not np.allclose(found, expected, 0, allowed):
            sys.exit("the results differ")
    model = schema.Model.GetRootAs(Path(converted).read_bytes())
    graph = model.Subgraphs(0)
    codes = [
        model.OperatorCodes(graph.Operators(i).OpcodeIndex()).BuiltinCode()
        for i in range(graph.OperatorsLength())
    ]
    print(f"{len(codes)}, {codes.count(schema.BuiltinOperator.TRANSPOSE)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
