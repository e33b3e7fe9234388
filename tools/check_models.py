"""Checks coco's inference and interpreter on ONNX models, with ONNX Runtime as the judge.

For each model: no op is opaque, every tensor's shape is known in terms of the inputs' symbols, and
`coco run` gives ONNX Runtime's outputs on seeded inputs. Needs numpy, onnx and onnxruntime.

A quantised model can fail rightly: a last-bit difference at a rounding tie moves a whole step.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import onnx_reference

QUOTED = r'"(?:[^"\\]|\\.)*"'
RESULT_TYPES = re.compile(rf"\) : ((?:{QUOTED}|[^\s\"]|(?<=,) )+)")
SYMBOL = re.compile(rf"{QUOTED}|\b(?!min\(|max\()[A-Za-z_][\w.]*")


def _coco(program: str, *arguments: str | Path) -> str:
    result = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.strip() or f"coco exited with {result.returncode}")
    return result.stdout


def _symbols(types: str) -> set[str]:
    return {name for shape in re.findall(r"\[(.*?)\]", types) for name in SYMBOL.findall(shape)}


def _check_types(program: str, model: Path) -> str:
    stats = _coco(program, "stats", model).splitlines()
    if opaque := [line.strip() for line in stats if line.endswith("(opaque)")]:
        raise RuntimeError(", ".join(opaque))
    allowed = _symbols(" ".join(line for line in stats if line.startswith("input")))
    checked = 0
    for line in _coco(program, "print", model).splitlines():
        if not re.match(r"\s*%.* = ", line) or " = Constant(" in line:
            continue
        types = RESULT_TYPES.search(line)
        if not types or "?" in types[1] or "[*]" in types[1] or _symbols(types[1]) - allowed:
            raise RuntimeError(f"a shape is not known: {line.strip()[:300]}")
        checked += 1
    if checked == 0:
        raise RuntimeError("found no ops")
    return f"shapes of {checked} ops known"


def _check_results(program: str, model: Path, tolerance: float) -> str:
    session = onnx_reference.session(model)
    inputs = onnx_reference.feeds(session, smallest=2)
    worst = 0.0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for index, array in enumerate(inputs.values()):
            np.save(folder / f"{index}.npy", array)
        files = [f"{port}={folder}/{index}.npy" for index, port in enumerate(inputs)]
        _coco(program, "run", model, *files, "-o", folder)
        for index, expected in enumerate(session.run(None, inputs)):
            found = np.load(folder / f"output_{index}.npy")
            if (found.dtype, found.shape) != (expected.dtype, expected.shape):
                raise RuntimeError(
                    f"output {index} is {found.dtype}{found.shape}, "
                    f"expected {expected.dtype}{expected.shape}"
                )
            difference = np.abs(found.astype(float) - expected).max(initial=0)
            error = difference / (np.abs(expected.astype(float)).max(initial=0) or 1)
            if not error <= tolerance:
                raise RuntimeError(f"output {index} differs by {error:.1e} of its largest element")
            worst = max(worst, error)
    return f"outputs within {worst:.1e}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--coco", default="bazel-bin/ir/cli/coco", help="the program to check")
    parser.add_argument(
        "--tolerance", type=float, default=1e-4, help="as a part of an output's largest element"
    )
    arguments = parser.parse_args()
    failures = 0
    for model in arguments.models:
        findings = []
        try:
            findings.append(_check_types(arguments.coco, model))
            findings.append(_check_results(arguments.coco, model, arguments.tolerance))
        except RuntimeError as problem:
            findings.append(f"FAILED: {problem}")
            failures += 1
        print(f"{model.name}: {', '.join(findings)}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
