"""Holds the plans that `coco plan` stores to TFLite Micro, which trusts them blindly."""

import contextlib
import re
from pathlib import Path

import lite
import numpy as np
import onnx
import reading
from lite import Coco, Net, RefusalError, expect, expect_same
from operators import Case

from judge import Feeds, evaluate

X = [np.linspace(-2, 2, 8, dtype="f4").reshape(2, 4)]


def plan_of(model: lite.schema.ModelT) -> np.ndarray:
    """A view of its offsets."""
    (entry,) = (entry for entry in model.metadata if entry.name == b"OfflineMemoryAllocation")
    buffer = model.buffers[entry.buffer]
    buffer.data = buffer.data.copy()
    return buffer.data.view("i4")[3:]


def check_no_stale_arena(_coco: Coco) -> None:
    net = Net()
    net.add("NEG", [net.input([2, 4], "f4")], [y := net.tensor([2, 4], "f4")])
    net.graph.outputs = [y]
    data = lite.pack(net.model)
    for _ in range(3):
        lite.run_micro(data, X)
        (got,) = lite.run_micro(data, [])
        expect(not np.isin(np.abs(got), np.abs(X[0])).any(), "a run sees the one before it")


def print_allocations(data: bytes) -> None:
    lite.runtime.Interpreter.from_bytes(data, arena_size=4 << 20).print_allocations()


def micro_arena(data: bytes) -> int:
    """What Micro sets aside for tensors and scratch. It says that only on standard error."""
    _, printed = lite.isolated(print_allocations, data)
    return int(re.findall(r"head (\d+)", printed)[0])


def plan(coco: Coco, *words: str) -> bytes:
    """Micro must take no more than the report says."""
    stated = int(coco("plan", *words, "-o", "planned.tflite").split()[1])
    planned = (coco.folder / "planned.tflite").read_bytes()
    taken = micro_arena(planned)
    expect(
        taken <= stated or "may be larger" in coco.warnings,
        f"Micro takes {taken} bytes, and the report says {stated}",
    )
    return planned


def sharing_operators() -> set[str]:
    """Those that the manual says may write over an input."""
    page = (Path(__file__).parents[2] / "docs" / "memory.md").read_text()
    rows = re.findall(r"^\| (?:Views|In place) \|(.*)\|", page, re.MULTILINE)
    return set(re.findall(r"[A-Z][A-Z0-9_]+", " ".join(rows)))


def check_operator(coco: Coco, name: str, dtype: str, seeds: int) -> None:
    shared = 0
    for seed in range(seeds):
        case = Case(name, dtype, seed)
        data = reading.with_shapes(case, seed)
        if dtype == "i2" and f"tflite.{name}(" in coco("print", coco.put("in.tflite", data)):
            continue  # Micro may read past the end of a bias of i32.
        try:
            want = lite.run_micro(data, case.inputs)
        except RefusalError:
            continue
        planned = plan(coco, coco.put("in.tflite", data))
        for a, b in zip(want, lite.run_micro(planned, case.inputs), strict=True):
            expect(a.tobytes() == b.tobytes(), f"seed {seed}: it gives {b} for {a}")
        model = lite.unpack(planned)
        graph, offsets = model.subgraphs[0], plan_of(model)
        shared += bool(set(offsets[graph.outputs]) & set(offsets[graph.inputs]))
    is_listed = name in sharing_operators()
    expect(is_listed or not shared, "it shares, but the manual does not say so")
    expect(shared or not is_listed or dtype != "f4" or name == "QUANTIZE", "it never shares")


def check_model(coco: Coco, model: onnx.ModelProto, feed: Feeds) -> None:
    shapes = [f"--input-shape={name}={','.join(map(str, x.shape))}" for name, x in feed.items()]
    coco.put("in.onnx", model.SerializeToString())
    want = None
    with contextlib.suppress(Exception):  # ONNX Runtime's errors have no narrower base.
        want = evaluate(model, feed)
    if not want or not all(isinstance(x, np.ndarray) and x.size for x in (*feed.values(), *want)):
        return
    try:
        planned = plan(coco, "in.onnx", *shapes)
    except RefusalError as refusal:
        expect("cannot be lowered" in str(refusal), str(refusal))
        return
    expect_same("planned, it", want, lite.run_micro(planned, list(feed.values())))


def branches() -> Net:
    """Each of four branches grows and then shrinks, and the file has all the growing first."""
    net = Net()
    x = net.input([2, 4], "f4")
    wide = [net.tensor([2, 4 * copies], "f4") for copies in range(5, 9)]
    for y in wide:
        count = net.graph.tensors[y].shape[1] // 4
        net.add("CONCATENATION", [x] * count, [y], "Concatenation", axis=1)
    for y in wide:
        net.graph.outputs.append(net.tensor([2], "f4"))
        net.add("SUM", [y, net.constant([1])], net.graph.outputs[-1:], "Reducer")
    return net


def check_order(coco: Coco) -> None:
    coco.put("in.tflite", lite.pack(branches().model))
    arenas = [
        int(coco("plan", "in.tflite", "-o", "out.tflite", *flags).split()[1])
        for flags in (["--without=reordering"], [])
    ]
    # At first all four, and then the widest and the input. A SUM has a result and 32 of scratch.
    expect(arenas == [32 * (5 + 6 + 7 + 8) + 48, 32 * 8 + 32 + 48], f"the arenas are {arenas}")
    planned = (coco.folder / "out.tflite").read_bytes()
    want = [X[0].sum(axis=1) * copies for copies in range(5, 9)]
    expect_same("reordered, it", want, lite.run_micro(planned, X))

    spoilt = lite.unpack(planned)
    offsets = plan_of(spoilt)
    offsets[offsets >= 0] = 0
    got = lite.run_micro(lite.pack(spoilt), X)
    expect(not np.allclose(got, want), "Micro does not read the plan")


def check_subgraphs(coco: Coco) -> None:
    """What is live across an IF must outlast the tensors of its branches, which Micro places."""
    net = Net()
    x, condition = net.input([2, 4], "f4"), net.input([1], "b1")
    kept, chosen, y = (net.tensor([2, 4], "f4") for _ in range(3))
    net.add("SIN", [x], [kept])
    net.add("IF", [condition, x], [chosen], "If", thenSubgraphIndex=1, elseSubgraphIndex=2)
    net.add("SUB", [kept, chosen], [y], "Sub")
    net.graph.outputs = [y]
    for name in ("COS", "NEG"):
        net.begin_subgraph()
        inner = [net.input([2, 4], "f4"), *(net.tensor([2, 4], "f4") for _ in range(3))]
        net.add(name, inner[:1], inner[1:2])
        net.add("SQUARE", inner[1:2], inner[2:3])
        net.add("ADD", [inner[2], inner[0]], inner[3:], "Add")
        net.graph.outputs = inner[3:]
    planned = coco.make("out.tflite", "plan", coco.put("in.tflite", lite.pack(net.model)))
    expect("needs for IF" in coco.warnings, "it does not say what it leaves out")
    for flag, branch in ((True, np.cos), (False, np.negative)):
        want = np.sin(X[0]) - (branch(X[0]) ** 2 + X[0])
        expect_same(f"if {flag}, it", [want], lite.run_micro(planned, [*X, np.array([flag])]))


def check_enlarged(coco: Coco) -> None:
    """Micro's L2_POOL_2D and GATHER give their outputs the right shape, whatever the file says."""
    x = np.linspace(1, 2, 32, dtype="f4").reshape(1, 4, 4, 2)
    for name in ("L2_POOL_2D", "GATHER"):
        net = Net()
        given, kept, y = (
            net.input(x.shape, "f4"),
            net.tensor(x.shape, "f4"),
            net.tensor(x.shape, "f4"),
        )
        stale = net.tensor([1, 1, 1, 2], "f4")
        net.add("SIN", [given], [kept])
        if name == "GATHER":
            net.add(name, [given, net.constant([0])], [stale], "Gather")
        else:
            window = {"strideW": 1, "strideH": 1, "filterWidth": 1, "filterHeight": 1}
            net.add(name, [given], [stale], "Pool2D", **window)
        net.add("SUB", [kept, stale], [y], "Sub")
        net.graph.outputs = [y]
        planned = coco.make("out.tflite", "plan", coco.put("in.tflite", lite.pack(net.model)))
        expect_same(name, [np.sin(x) - x], lite.run_micro(planned, [x]))


CHECKS = {
    "no stale arena": check_no_stale_arena,
    "planned order": check_order,
    "planned subgraphs": check_subgraphs,
    "planned with stale shapes": check_enlarged,
}
