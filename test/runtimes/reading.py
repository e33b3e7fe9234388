"""Holds what coco reads, runs and copies to the runtimes, for each operator in each type."""

import contextlib
import re
from pathlib import Path

import lite
from lite import Coco, RefusalError, expect, expect_same
from operators import Case

# With their inputs' shapes fixed, simplifying leaves none of these.
FOLDED = ("SHAPE", "RANGE")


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
