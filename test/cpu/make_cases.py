"""Writes cases/onnxruntime.txt: small random inputs, and what ONNX Runtime computes from them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

DTYPES = {"bool": "bool"} | {
    f"{name[0]}{bits}": f"{name}{bits}"
    for name in ("float", "int", "uint")
    for bits in (8, 16, 32, 64)
}
ONNX_OPS = {"AvgPool": "AveragePool", "Norm$": "Normalization", "ReLU": "Relu", "[123]D$": ""}
ONNX_ATTRIBUTES = {
    "window": "kernel_shape",
    "stride": "strides",
    "padding": "pads",
    "dilation": "dilations",
    "trans_a": "transA",
    "trans_b": "transB",
}
SCORE_STAGES = ["product", "capped", "masked", "softmax"]
# Ops whose optional outputs are all results.
WITH_ALL_OUTPUTS = ("RNN", "GRU", "LSTM", "Unique", "Attention")
# Ops that give the later results of an ONNX op: that op, and the inputs that it needs besides.
LATER_RESULTS = {
    "LayerNormStatistics": ("LayerNorm", [np.ones(1, "float32")], 2),
    **{f"MaxPoolIndices{rank}D": ("MaxPool", [], 1) for rank in (1, 2, 3)},
}
# For ops that ONNX Runtime lacks in later opsets, which only add element types.
OLDER_OPSETS = {
    "GlobalLpPool": 21,
    "LpNormalization": 21,
    "MaxRoiPool": 21,
    "MaxUnpool": 21,
    "RoiAlign": 21,
}

_random = np.random.default_rng(0)


def _tensor(text: str) -> NDArray[Any]:
    """Reads "f32[2] 1 2". Elements that are left out are random, and above 0 after a "+"."""
    head, *elements = text.split()
    name, sizes = head.rstrip("]+").split("[")
    shape = [int(size) for size in sizes.split(",") if size]
    if elements:
        return np.array(elements, "float64").astype(DTYPES[name]).reshape(shape)
    low = 1 if head.endswith("+") else 0 if name[0] in "ub" else -12
    values = _random.integers(low, 2 if name == "bool" else 13, shape)
    return np.asarray(values / 4 if name[0] == "f" else values).astype(DTYPES[name])


def _text(tensor: NDArray[Any]) -> str:
    name = next(short for short, long in DTYPES.items() if long == tensor.dtype.name)
    elements = (str(int(x) if name == "bool" else x).removesuffix(".0") for x in tensor.flat)
    return " ".join([f"{name}[{','.join(map(str, tensor.shape))}]", *elements])


def _attribute(name: str, text: str) -> tuple[str, Any]:
    if name == "divisor":
        return "count_include_pad", int(text == "padding_included")
    if name == "scores":
        return "qk_matmul_output_mode", SCORE_STAGES.index(text)
    value: Any = text.upper() if name == "auto_pad" or text in ("crd", "left", "right") else text
    if text in DTYPES:
        value = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(DTYPES[text]))
    elif text in ("true", "false"):
        value = int(text == "true")
    elif text.startswith("["):
        value = [_attribute("", item)[1] for item in text[1:-1].split(",")]
    elif re.fullmatch(r"-?[\d.]+", text):
        value = float(text) if "." in text else int(text)
    return ONNX_ATTRIBUTES.get(name, name), value


def model_of(head: str, inputs: list[Any]) -> tuple[onnx.ModelProto, dict[str, Any]]:
    """Returns a model of one node, and its inputs."""
    op, *attributes = head.split()
    op, extra_inputs, later = LATER_RESULTS.get(op, (op, [], 0))
    for ours, theirs in ONNX_OPS.items():
        op = re.sub(ours, theirs, op)
    inputs = inputs + extra_inputs
    feeds = {f"x{i}": x for i, x in enumerate(inputs) if x is not None}
    schema = onnx.defs.get_schema(op)
    count = schema.max_output if op in WITH_ALL_OUTPUTS else schema.min_output + later
    results = [f"y{i}" for i in range(count)]
    node = onnx.helper.make_node(
        op,
        ["" if x is None else f"x{i}" for i, x in enumerate(inputs)],
        results,
        **dict(_attribute(*attribute.split("=")) for attribute in attributes),
    )
    declared = [
        onnx.helper.make_tensor_value_info(
            name, onnx.helper.np_dtype_to_tensor_dtype(x.dtype), x.shape
        )
        for name, x in feeds.items()
    ]
    outputs = [onnx.ValueInfoProto(name=name) for name in results[1 if later else 0 :]]
    model = onnx.helper.make_model(
        onnx.helper.make_graph([node], "case", declared, outputs),
        opset_imports=[onnx.helper.make_opsetid("", OLDER_OPSETS.get(op, 24))],
        ir_version=11,
    )
    return model, feeds


def cases() -> Iterator[tuple[str, list[Any]]]:
    """Gives each op with its attributes, and its inputs."""
    for line in Path(__file__).with_suffix(".txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        head, *texts = line.split(" | ")
        names, _, attributes = head.partition(" ")
        inputs = [None if text == "_" else _tensor(text) for text in texts]
        for name in names.split(","):
            yield f"{name} {attributes}".strip(), inputs


def main() -> None:
    lines = ["# Written by make_cases.py from make_cases.txt. Do not edit."]
    for op, inputs in cases():
        model, feeds = model_of(op, inputs)
        results = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)
        left = " | ".join([op, *("_" if x is None else _text(x) for x in inputs)])
        lines.append(f"{left} -> {' | '.join(map(_text, results))}")
    (Path(__file__).parent / "cases/onnxruntime.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
