"""ONNX Runtime as a reference: a session that rewrites nothing, and seeded inputs for it."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime


def session(model: Path | str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options)


def feeds(model: onnxruntime.InferenceSession, smallest: int) -> dict[str, Any]:
    """Returns an array for each input. Integers are 0 or 1, which suits token ids and masks.

    The first symbol has size `smallest`, and each later one another. Unnamed dimensions agree
    with those on the same axis.
    """
    random = np.random.default_rng(0)
    sizes: dict[str | int, int] = {}
    arrays = {}
    for port in model.get_inputs():
        shape = [
            dim
            if isinstance(dim, int)
            else sizes.setdefault(dim or axis, smallest + 5 * len(sizes))
            for axis, dim in enumerate(port.shape)
        ]
        element = port.type.removeprefix("tensor(").removesuffix(")").upper()
        dtype = onnx.helper.tensor_dtype_to_np_dtype(getattr(onnx.TensorProto, element))
        is_float = dtype.kind == "f"
        values = random.standard_normal(shape) if is_float else random.integers(0, 2, shape)
        arrays[port.name] = np.asarray(values).astype(dtype)
    return arrays
