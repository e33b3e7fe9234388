"""Holds what coco reads, runs and copies to the runtimes, for each operator in each type."""

import contextlib
import re
from pathlib import Path

import lite
import numpy as np
from lite import Coco, Net, RefusalError, expect, expect_same
from operators import Case

# With their inputs' shapes fixed, simplifying leaves none of these.
FOLDED = ("SHAPE", "RANGE")
PRODUCTS = (
    "BATCH_MATMUL",
    "CONV_2D",
    "DEPTHWISE_CONV_2D",
    "FULLY_CONNECTED",
    "MUL",
    "PRELU",
    "TRANSPOSE_CONV",
)


def supported_types() -> dict[str, tuple[set[str], set[str]]]:
    """What the manual says that each operator takes: in LiteRT, and in TFLite Micro."""
    names = {"f32": "f4", "f16": "f2", "i32": "i4", "i64": "i8", "bool": "b1"}
    names |= {"i8": "i1", "u8": "u1", "i16": "i2"}
    page = (Path(__file__).parents[2] / "docs" / "tflite-operators.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \|(.*?)\|(.*?)\|", page, re.MULTILINE)
    return {
        name: tuple({names[word] for word in re.findall(r"\w+", cell)} for cell in cells)
        for name, *cells in rows
    }


def with_shapes(case: Case, seed: int) -> bytes:
    """LiteRT works out the shapes of the outputs. If it cannot, they are those for f32."""
    source = case
    try:
        outputs = lite.run_litert(lite.pack(case.model), case.inputs)
    except RefusalError:
        source = Case(case.name, "f4", seed)
        outputs = lite.run_litert(lite.pack(source.model), source.inputs)
    for index, output in zip(case.graph.outputs, outputs, strict=True):
        case.graph.tensors[index].shape = list(output.shape)
        case.graph.tensors[index].hasRank = True
    return lite.pack(case.model)


def check_operator(coco: Coco, name: str, dtype: str, seeds: int, is_in_micro: bool) -> None:
    """Some seeds, but not all, may give options that no runtime takes, or coco only carries."""
    modelled = in_micro = 0
    for seed in range(seeds):
        case = Case(name, dtype, seed)
        data = with_shapes(case, seed)
        copy = coco.copy(data)
        expect(lite.operators(copy) == [name], f"seed {seed}: the copy has {lite.operators(copy)}")
        is_opaque = f"tflite.{name}(" in coco("print", "original.tflite")
        judge, want = lite.run_litert, None
        with contextlib.suppress(RefusalError):
            if is_in_micro and not is_opaque:
                judge, want = lite.run_micro, lite.run_micro(data, case.inputs)
        with contextlib.suppress(RefusalError):
            want = want or lite.run_litert(data, case.inputs)
        if not want:
            expect(is_opaque, f"seed {seed}: no runtime takes it, but coco does")
            continue
        expect_same(f"seed {seed}: the copy", want, judge(copy, case.inputs))
        if is_opaque:
            continue
        modelled += 1
        expect_same(f"seed {seed}: coco run", want, coco.run("original.tflite", case.inputs))
        lite.run_litert(copy, case.inputs)
        try:
            lowered = coco.make("micro.tflite", "lower", "copy.tflite", "--target", "tflite-micro")
        except RefusalError:
            continue
        in_micro += name in lite.operators(lowered)
        got = lite.run_micro(lowered, case.inputs)
        if "not bit-exact" not in coco.warnings:
            expect_same(f"seed {seed}: lowered for Micro, it", want, got)
    expect(modelled, "it is always opaque")
    expect(in_micro or not is_in_micro or name in FOLDED, "it never stays as it is for Micro")


def check_near_ties(coco: Coco, name: str, dtype: str, is_in_micro: bool) -> None:
    """Each operator has one product, which the last bit of its multiplier rounds up or down."""
    numbers, net, inputs = np.random.default_rng(0), Net(), []
    one = [1, 1] if name == "FULLY_CONNECTED" else [1, 1, 1, 1]
    weight_type = "i1" if dtype == "i2" and name not in ("BATCH_MATMUL", "MUL") else dtype
    window = {"strideW": 1, "strideH": 1}
    table, options = {
        "CONV_2D": ("Conv2D", window),
        "DEPTHWISE_CONV_2D": ("DepthwiseConv2D", window | {"depthMultiplier": 1}),
        "TRANSPOSE_CONV": ("TransposeConv", window),
        "BATCH_MATMUL": ("BatchMatMul", {}),
    }.get(name, ("", {}))
    for i in range(100):
        (a, b), steps = numbers.uniform(0.01, 0.1, 2).astype("f4"), numbers.integers(60, 120) + 0.5
        if i % 2:  # Rounding twice moves the tie.
            steps -= 0.5 * 2.0 ** np.frexp(steps / 9999)[1]
        point = 99 if name == "PRELU" else 0  # Its slope is for negative numbers.
        inputs.append(np.full(one, 99 - point, dtype))
        operands = [
            net.input(one, dtype, (a, point)),
            net.constant(np.full(one, 101), weight_type, (b, 0)),
        ]
        if "CONV" in name:
            operands.append(net.constant([0], "i8" if dtype == "i2" else "i4", (a * b, 0)))
        if name == "TRANSPOSE_CONV":
            operands = [net.constant(one), operands[1], operands[0], operands[2]]
        if name == "FULLY_CONNECTED":
            operands.append(net.constant([0], "i4", (a * b, 0)))
        scale = 9999 * float(a) * float(b) / steps
        net.graph.outputs.append(net.tensor(one, dtype, (scale, 127 if point else 0)))
        net.add(name, operands, net.graph.outputs[-1:], table, **options)
    data = lite.pack(net.model)
    want = (lite.run_micro if is_in_micro else lite.run_litert)(data, inputs)
    got = coco.run(coco.put("ties.tflite", data), inputs)
    expect_same("coco run", [np.concatenate(want)], [np.concatenate(got)])
