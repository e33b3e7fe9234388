"""Says what is wrong with `coco opt` and `coco run` on a model, as ONNX Runtime sees it."""

import re
import subprocess
import tempfile
import traceback
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.reference
import onnxruntime

Feeds = dict[str, np.ndarray]
Result = np.ndarray | list["Result"]

# `coco run` may refuse an opaque op, and operands that ONNX Runtime takes against the
# specification: a window wider than its input, an empty piece of another shape, a list as a matrix.
_REFUSALS = re.compile(
    r"since it is opaque|the window spans|Gemm .*expected rank 2"
    r"|Concat .*(\[(\d+,)*0[,\]].*(like the others|expected rank)|expected 0 on axis)"
)

# Lowering may refuse a model, and ONNX Runtime lacks kernels for some types in some opsets.
_EXCUSES = re.compile(r"cannot be lowered|NOT_IMPLEMENTED")

onnxruntime.set_default_logger_severity(4)


def session_of(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def evaluate(model: onnx.ModelProto, feeds: Feeds) -> list[Any]:
    return list(session_of(model).run(None, feeds))


def checker_error(model: onnx.ModelProto, with_inference: bool = True) -> str | None:
    try:
        onnx.checker.check_model(model, full_check=with_inference)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return str(error)
    return None


def difference(want: Result, got: Result) -> str | None:
    """Compares arrays, or lists of them."""
    if isinstance(want, list):
        if len(want) != len(got):
            return f"found {len(got)} values, expected {len(want)}"
        return next(filter(None, map(difference, want, got)), None)
    if (want.dtype, want.shape) != (got.dtype, got.shape):
        return f"found {got.dtype}{list(got.shape)}, expected {want.dtype}{list(want.shape)}"
    if want.dtype.kind == "f":
        scale = max(1.0, float(np.abs(want[np.isfinite(want)]).max(initial=0)))
        is_same = np.allclose(got, want, rtol=0, atol=2e-4 * scale, equal_nan=True)
    else:
        is_same = np.array_equal(got, want)
    return None if is_same else f"found {got.ravel()[:8]}, expected {want.ravel()[:8]}"


def _joins_unlike(model: onnx.ModelProto, feeds: Feeds) -> bool:
    """Whether ONNX's reference refuses a Concat. ONNX Runtime may then leave elements unwritten."""
    try:
        onnx.reference.ReferenceEvaluator(model).run(None, feeds)
    except Exception as error:  # Its errors have no narrower base.
        return "all the input array" in "".join(traceback.format_exception(error))
    return False


class Trial:
    """A model, with those of the feeds on which ONNX Runtime runs it."""

    def __init__(self, coco: str, model: onnx.ModelProto, feeds: list[Feeds]) -> None:
        self.coco, self.model = coco, model
        self.runs: list[tuple[Feeds, list[Any]]] = []
        self.optimised = onnx.ModelProto()
        session = session_of(model)
        for feed in feeds:
            try:
                self.runs.append((feed, session.run(None, feed)))
            except Exception:  # Its errors have no narrower base.
                continue

    def _command(self, folder: Path, subcommand: str, *words: str) -> str | None:
        onnx.save(self.model, folder / "in.onnx")
        command = [self.coco, subcommand, "in.onnx", *words]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        return f"exit status {run.returncode}: {run.stderr}" if run.returncode else None

    def opt_problem(self, *flags: str) -> str | None:
        with tempfile.TemporaryDirectory() as folder:
            if error := self._command(Path(folder), "opt", *flags, "-o", "out.onnx"):
                return error
            self.optimised = onnx.load(Path(folder, "out.onnx"))
        if (error := checker_error(self.optimised)) and not checker_error(self.model):
            return f"the result is invalid: {error}"
        try:
            session = session_of(self.optimised)
            results = [session.run(None, feed) for feed, _ in self.runs]
        except Exception as failure:
            return f"the result does not run: {failure}"
        for (feed, expected), found in zip(self.runs, results, strict=True):
            if (problem := difference(expected, found)) and not _joins_unlike(self.model, feed):
                return problem
        return None

    def lowering_problem(self, opset: int) -> str | None:
        """Lowering may refuse, and it promises nothing for an empty tensor."""
        runs = self.runs
        self.runs = [run for run in runs if all(array.size for array in run[0].values())]
        problem = self.opt_problem("--passes=none", f"--opset={opset}")
        self.runs = runs
        return None if problem and _EXCUSES.search(problem) else problem

    def run_problem(self) -> str | None:
        for feed, expected in self.runs:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                for key, array in feed.items():
                    np.save(folder / f"{key}.npy", array)
                files = [f"{key}={key}.npy" for key in feed]
                if error := self._command(folder, "run", *files, "-o", "out"):
                    return None if _REFUSALS.search(error) else error
                results = [np.load(folder / f"out/output_{i}.npy") for i in range(len(expected))]
            if problem := difference(expected, results):
                return problem
        return None
