"""Holds the .tflite files that coco makes of ONNX models to ONNX Runtime."""

import contextlib
import logging
from pathlib import Path
from typing import Any

import lite
import numpy as np
import onnx
from lite import Arrays, Coco, RefusalError, expect, expect_same
from onnxruntime import InferenceSession, quantization

from judge import Feeds, evaluate

logging.disable(logging.WARNING)  # The quantiser's advice.


def check_model(
    coco: Coco, model: onnx.ModelProto, feeds: list[Feeds], may_refuse: bool = True
) -> bytes:
    """For LiteRT with the model's own sizes, and for Micro with those of the first feed.

    The file must also read back as what it computes, and copy operator for operator.
    """
    runs = []
    for feed in feeds:
        with contextlib.suppress(Exception):  # ONNX Runtime's errors have no narrower base.
            results = evaluate(model, feed)
            if all(isinstance(x, np.ndarray) and x.size for x in (*feed.values(), *results)):
                runs.append(([feed[x.name] for x in model.graph.input if x.name in feed], results))
    expect(runs or may_refuse, "ONNX Runtime does not run it")
    if not runs:
        return b""
    coco.put("in.onnx", model.SerializeToString())
    names = [x.name for x in model.graph.input if x.name in feeds[0]]
    inputs, want = runs[0]
    fixed = [
        f"--input-shape={name}={','.join(map(str, value.shape))}"
        for name, value in zip(names, inputs, strict=True)
    ]
    data = b""
    for words, run, cases in (
        (["convert"], lite.run_litert, runs),
        (["lower", "--target=tflite", "--passes=none", *fixed], lite.run_litert, runs[:1]),
        (["lower", "--target=tflite-micro", *fixed], lite.run_micro, runs[:1]),
    ):
        try:
            made = coco.make("out.tflite", *words, "in.onnx")
        except RefusalError as refusal:
            is_excused = may_refuse or run is lite.run_micro
            expect(is_excused and "cannot be lowered" in str(refusal), f"{words[:2]}: {refusal}")
            continue
        data = data or made
        for inputs, want in cases:
            expect_same(" ".join(words[:2]), want, run(made, inputs))
        inputs, want = cases[0]
        expect_same(f"{words[:2]}, read back,", want, coco.run("out.tflite", inputs))
        copy = lite.operators(coco.copy(made))
        expect(len(copy) <= len(lite.operators(made)), f"{words[:2]}: its copy has {copy}")
    return data


def parse(graph: str, opset: int = 21) -> tuple[onnx.ModelProto, list[Feeds]]:
    """An input whose name starts with w becomes a weight. Each open size is 3, and then 5."""
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}]>\n{graph}')
    numbers = np.random.default_rng(0)

    def sample(value: onnx.ValueInfoProto, size: int) -> np.ndarray:
        tensor = value.type.tensor_type
        data = numbers.uniform(-3, 3, [d.dim_value or size for d in tensor.shape.dim])
        return np.asarray(data).astype(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))

    for value in [value for value in model.graph.input if value.name.startswith("w")]:
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(sample(value, 0) / 4, value.name)
        )
        model.graph.input.remove(value)
    return model, [{x.name: sample(x, size) for x in model.graph.input} for size in (3, 5)]


def written_cases() -> dict[str, tuple[dict[str, str], str]]:
    """By name, the settings and the graph."""
    cases = {}
    for case in Path(__file__).with_name("graphs.txt").read_text().split("\n== ")[1:]:
        title, graph = case.split("\n", 1)
        name, *words = title.split()
        cases[name] = dict(word.split("=") for word in words), graph
    return cases


def check_written(coco: Coco, settings: dict[str, str], graph: str) -> None:
    model, feeds = parse(graph, int(settings.get("opset", 21)))
    operators = lite.operators(check_model(coco, model, feeds, may_refuse=False))
    if "gives" in settings:
        expect(operators == settings["gives"].split(","), f"it gives {','.join(operators)}")


class Samples(quantization.CalibrationDataReader):
    def __init__(self, feeds: list[Feeds]) -> None:
        self.feeds = iter(feeds)

    def get_next(self) -> Any:
        return next(self.feeds, None)


def in_steps(model: onnx.ModelProto, outputs: Arrays) -> list[np.ndarray]:
    """Each output comes from a DequantizeLinear."""
    scales = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    makers = {node.output[0]: node for node in model.graph.node}
    return [
        np.rint(values / scales[makers[output.name].input[1]])
        for output, values in zip(model.graph.output, outputs, strict=True)
    ]


def check_quantised(coco: Coco, graph: str, scheme: dict[str, Any]) -> None:
    """ONNX Runtime's quantiser makes the model. Between its ends, no float may be left."""
    model, feeds = parse(graph)
    path = coco.folder / "in.onnx"
    quantization.quantize_static(model, path, Samples(feeds), **scheme)
    model = onnx.load(path)
    data = coco.make("out.tflite", "convert", "in.onnx")
    expect("not bit-exact" in coco.warnings, "it does not say that its numbers may change")
    operators = lite.operators(data)
    graph = lite.unpack(data).subgraphs[0]
    floats = [t.name for i, t in enumerate(graph.tensors) if t.type == 0 and i not in graph.outputs]
    expect(len(floats) == len(graph.inputs), f"it has the floats {floats} in {operators}")

    is_wide = scheme.get("activation_type") == quantization.QuantType.QInt16
    is_unsigned = any(tensor.type == lite.TYPES["u1"] for tensor in graph.tensors)
    inputs = list(feeds[0].values())
    is_in_micro = not is_unsigned and not (is_wide and "RESIZE_BILINEAR" in operators)
    got = (lite.run_micro if is_in_micro else lite.run_litert)(data, inputs)
    for a, b in zip(in_steps(model, evaluate(model, feeds[0])), in_steps(model, got), strict=True):
        errors = np.abs(a - b) / (64 if is_wide else 1)
        expect(errors.max() <= 4 and errors.mean() < 0.6, f"it is off by {errors.max()} steps")
    for a, b in zip(got, coco.run("out.tflite", inputs), strict=True):
        expect(np.array_equal(a, b), "coco run does not give the runtime's bits")
    coco("lower", "in.onnx", "--target=tflite", "--check")
    if is_in_micro:
        coco("lower", "in.onnx", "--target=tflite-micro")
    if not is_wide:  # ONNX Runtime has no Pad of i16. Its optimiser is on here.
        InferenceSession(coco.make("back.onnx", "convert", "out.tflite"))


TYPES = quantization.QuantType
SCHEMES = {
    "int8": {},
    "per channel": {"per_channel": True},
    "symmetric": {"extra_options": {"ActivationSymmetric": True}},
    "uint8": {"activation_type": TYPES.QUInt8, "per_channel": True},
    "uint8 weights": {"activation_type": TYPES.QUInt8, "weight_type": TYPES.QUInt8},
    "int16": {"activation_type": TYPES.QInt16, "extra_options": {"ActivationSymmetric": True}},
    "operators": {
        "quant_format": quantization.QuantFormat.QOperator,
        "op_types_to_quantize": [
            "Conv",
            "MatMul",
            "Relu",
            "Clip",
            "MaxPool",
            "Reshape",
            "Transpose",
        ],
        "per_channel": True,
    },
}
