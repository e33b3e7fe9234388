#!/usr/bin/env python3
"""Runs the node tests of the installed onnx package through coco.

    conformance.py RUNNER [--verbose] [NAME_PART...]

Each case is imported, written back and run. It fails on a wrong answer, a crash, a model that does
not survive the round trip, an inferred type that contradicts an expected output, or too few passes.
"""

import argparse
import collections
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

from judge import checker_error

LEAST_PASSES = 1515
CASES = Path(onnx.__file__).parent / "backend/test/data/node"
DTYPES = (  # As coco prints them, in ONNX's order.
    "? f32 u8 i8 u16 i16 i32 i64 string bool f16 f64 u32 u64 c64 c128 bf16 f8e4m3fn f8e4m3fnuz "
    "f8e5m2 f8e5m2fnuz u4 i4 f4e2m1 f8e8m0 u2 i2"
)
# ONNX Runtime judges these, since it does not give what they expect either.
OUTDATED = re.compile(
    r"resize_downsample_scales_(cubic|linear)_align_corners$"  # It aligns the rounded size.
    r"|attention_.*_qk_matmul_(bias(_\dd_mask)?(_causal)?|softcap)$"  # The cap precedes the mask.
    r"|qlinearmatmul_\dD_int8"  # They wrap around, where the specification saturates.
    r"|maxunpool_export_with_output_shape"  # Its indices count in the shape that is given.
)
# No two generators draw the same numbers, so these are held to their types alone.
RANDOM = re.compile("bernoulli")
# They expect the rounding errors of f32, where the answer is 0.
NOISY = re.compile("dft_inverse")

Datum = Any  # An array, a list of them, or None.


@dataclass
class Reply:
    outcome: str = "crashed"
    message: str = ""
    types: list[str] = field(default_factory=list)
    data: list[str] = field(default_factory=list)


class Runner:
    """One process for all the cases, started again after a crash."""

    def __init__(self, program: str) -> None:
        self.program = program
        self.process: subprocess.Popen[str] | None = None

    def ask(self, words: list[str]) -> Reply:
        self.process = self.process or subprocess.Popen(
            [self.program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        assert self.process.stdin and self.process.stdout
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        reply = Reply()
        for line in self.process.stdout:
            word, _, rest = line.rstrip("\n").partition(" ")
            if word not in ("type", "datum"):
                reply.outcome, reply.message = word, rest
                return reply
            (reply.types if word == "type" else reply.data).append(rest)
        reply.message = f"exit status {self.process.wait()}"
        self.process = None
        return reply


def load_datum(path: Path, declared: onnx.TypeProto) -> Datum:
    if declared.HasField("sequence_type"):
        return numpy_helper.to_list(onnx.SequenceProto.FromString(path.read_bytes()))
    if declared.HasField("optional_type"):
        return numpy_helper.to_optional(onnx.OptionalProto.FromString(path.read_bytes()))
    return numpy_helper.to_array(onnx.load_tensor(path))


def datum_for_runner(datum: Datum, stem: Path) -> str:
    if datum is None:
        return "none"
    if isinstance(datum, list):
        files = [datum_for_runner(x, Path(f"{stem}_{i}")) for i, x in enumerate(datum)]
        return ",".join(["sequence", *files])
    onnx.save_tensor(numpy_helper.from_array(datum), f"{stem}.pb")
    return f"{stem}.pb"


def datum_from_runner(text: str) -> Datum:
    first, *files = text.split(",")
    if first == "sequence":
        return [datum_from_runner(file) for file in files]
    return None if first == "none" else numpy_helper.to_array(onnx.load_tensor(first))


def same(want: Datum, got: Datum, atol: float = 1e-7) -> bool:
    """Compares with the tolerances of ONNX's own runner."""
    if isinstance(want, list):
        return isinstance(got, list) and len(want) == len(got) and all(map(same, want, got))
    if want is None or not isinstance(got, np.ndarray):
        return want is got
    if want.shape != got.shape or want.dtype != got.dtype:
        return False
    if "float" not in want.dtype.name:
        return bool(np.array_equal(want, got))
    rtol = 2**-6 if want.dtype.name == "bfloat16" else 1e-3
    return bool(np.allclose(got.astype(float), want.astype(float), rtol, atol, equal_nan=True))


def may_have_type(datum: Datum, text: str) -> bool:
    if text == "?":
        return True
    if held := re.fullmatch(r"optional<(.*)>", text):
        return datum is None or may_have_type(datum, held[1])
    if held := re.fullmatch(r"sequence<(.*)>", text):
        return isinstance(datum, list) and all(may_have_type(x, held[1]) for x in datum)
    if not isinstance(datum, np.ndarray):
        return False
    dtype, _, shape = text.removesuffix("]").partition("[")
    if dtype not in ("?", DTYPES.split()[onnx.helper.np_dtype_to_tensor_dtype(datum.dtype)]):
        return False
    dims = re.split(r",(?![^(]*\))", shape) if shape else []
    return shape == "*" or (
        len(dims) == datum.ndim
        and all(not d.isdigit() or int(d) == n for d, n in zip(dims, datum.shape, strict=True))
    )


def canonical_tensor(tensor: onnx.TensorProto) -> object:
    array = numpy_helper.to_array(tensor)
    data = array.tolist() if array.dtype == object else array.tobytes()
    return tensor.name, tensor.data_type, array.shape, data


def canonical_attribute(attribute: onnx.AttributeProto, opsets: dict[str, int]) -> object:
    if attribute.HasField("g"):
        return canonical_graph(attribute.g, opsets)
    if attribute.HasField("t"):
        return canonical_tensor(attribute.t)
    return attribute.type, repr(onnx.helper.get_attribute_value(attribute))


def canonical_graph(graph: onnx.GraphProto, opsets: dict[str, int]) -> object:
    """What decides the graph's meaning, with the defaults of attributes filled in."""
    nodes = []
    for node in graph.node:
        schema = onnx.defs.get_schema(node.op_type, opsets[node.domain], node.domain)
        given = {n: a.default_value for n, a in schema.attributes.items() if a.default_value.type}
        given |= {attribute.name: attribute for attribute in node.attribute}
        attributes = {name: canonical_attribute(a, opsets) for name, a in given.items()}
        edges = ["\n".join(names).rstrip("\n") for names in (node.input, node.output)]
        nodes.append((node.domain, node.op_type, node.name, edges, attributes))
    interface = [[value.name for value in values] for values in (graph.input, graph.output)]
    return graph.name, nodes, interface, [canonical_tensor(t) for t in graph.initializer]


def run_elsewhere(model: onnx.ModelProto, inputs: list[Datum]) -> list[Datum]:
    """Runs on ONNX Runtime, or on ONNX's reference where that lacks a kernel or the opset."""
    feeds = {value.name: x for value, x in zip(model.graph.input, inputs, strict=True)}
    try:
        return list(onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds))
    except Exception:
        from onnx.reference import ReferenceEvaluator  # Slow to import.

        return list(ReferenceEvaluator(model).run(None, feeds))


def lost_in_round_trip(before: onnx.ModelProto, path: Path, inputs: list[Datum]) -> str | None:
    if not path.exists():
        return "it was not written back"
    after = onnx.load(path)
    # ONNX's own inference fails on one of the cases as it comes.
    if checker_error(after, with_inference=not checker_error(before)):
        return "ONNX's checker refuses it"
    for what, part in (
        ("the versions", lambda m: (m.ir_version, [(o.domain, o.version) for o in m.opset_import])),
        ("the inputs or outputs", lambda m: (list(m.graph.input), list(m.graph.output))),
        ("the nodes", lambda m: [node.op_type for node in m.graph.node]),
    ):
        if part(before) != part(after):
            return f"{what} changed"
    opsets = {opset.domain: opset.version for opset in before.opset_import}
    if canonical_graph(before.graph, opsets) == canonical_graph(after.graph, opsets):
        return None
    is_same = same(run_elsewhere(before, inputs), run_elsewhere(after, inputs))
    return None if is_same else "it computes something else"


def findings_of(case: Path, runner: Runner, folder: Path) -> list[tuple[str, str]]:
    """Returns the outcome and any further faults, each with a reason."""
    model = onnx.load(case / "model.onnx")
    inputs, expected = (
        [load_datum(case / f"test_data_set_0/{stem}_{i}.pb", v.type) for i, v in enumerate(values)]
        for stem, values in (("input", model.graph.input), ("output", model.graph.output))
    )
    if OUTDATED.search(case.name):
        expected = run_elsewhere(model, inputs)
    files = [datum_for_runner(x, folder / f"input_{i}") for i, x in enumerate(inputs)]
    reply = runner.ask([str(case / "model.onnx"), str(folder), *files])

    if reply.outcome == "ran":
        found = [datum_from_runner(text) for text in reply.data]
        is_random = RANDOM.search(case.name)
        atol = 1.0 if is_random else 1e-5 if NOISY.search(case.name) else 1e-7
        is_right = len(found) == len(expected) and all(
            same(want, got, atol) for want, got in zip(expected, found, strict=True)
        )
        outcome = "random" if is_random else "passed"
        findings = [(outcome, "") if is_right else ("wrong", "the outputs differ")]
    else:
        findings = [("wrong" if reply.outcome == "failed" else reply.outcome, reply.message)]
    if not all(map(may_have_type, expected, reply.types)):
        findings.append(("contradicted", ", ".join(reply.types)))
    if loss := lost_in_round_trip(model, folder / "model.onnx", inputs):
        findings.append(("lost", loss))
    return findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner")
    parser.add_argument("names", nargs="*", help="run only the cases whose names contain one")
    parser.add_argument("--verbose", action="store_true", help="list the unsupported cases too")
    options = parser.parse_args()

    runner = Runner(options.runner)
    cases = [c for c in sorted(CASES.iterdir()) if any(n in c.name for n in options.names or [""])]
    faults = ("wrong", "crashed", "lost", "contradicted")
    counts: collections.Counter[str] = collections.Counter()
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            for finding, reason in findings_of(case, runner, Path(folder)):
                counts[finding] += 1
                if finding in faults or (options.verbose and finding == "unsupported"):
                    print(f"{case.name}: {finding}: {reason}")

    totals = ", ".join(
        f"{counts[name]} {name}" for name in ("passed", "random", "unsupported", *faults)
    )
    print(f"onnx {onnx.__version__}, {len(cases)} cases: {totals}")
    has_too_few = not options.names and counts["passed"] < LEAST_PASSES
    if has_too_few:
        print(f"expected at least {LEAST_PASSES} to pass")
    return int(has_too_few or any(counts[name] for name in faults))


if __name__ == "__main__":
    sys.exit(main())
