"""Quantises a model with ONNX Runtime, by percentiles, or prints the SNR of a quantised one.

quantize_by_peer.py MODEL.onnx SAMPLES OUT.onnx
quantize_by_peer.py MODEL.onnx SAMPLES QUANTISED.onnx --judge
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnxruntime import quantization

FIRST_OPSET_PER_CHANNEL = 13


def session(
    model: str | bytes, level: ort.GraphOptimizationLevel, saved: str = ""
) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.graph_optimization_level, options.optimized_model_filepath = level, saved
    options.log_severity_level = 4
    return ort.InferenceSession(model, options)


def quantize(original: str, files: list[Path], result: str) -> None:
    model = onnx.load(original)
    if model.opset_import[0].version < FIRST_OPSET_PER_CHANNEL:
        model = onnx.version_converter.convert_version(model, FIRST_OPSET_PER_CHANNEL)
    level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC  # It fuses BatchNorms, as coco does.
    name = session(model.SerializeToString(), level, result).get_inputs()[0].name
    feeds = ({name: np.load(file)} for file in files)
    reader = type("Reader", (), {"get_next": lambda _: next(feeds, None)})()
    method = quantization.CalibrationMethod.Percentile
    quantization.quantize_static(result, result, reader, per_channel=True, calibrate_method=method)


def judge(original: str, files: list[Path], result: str) -> None:
    sessions = [
        session(path, ort.GraphOptimizationLevel.ORT_DISABLE_ALL) for path in (original, result)
    ]
    signal = noise = 0.0
    for file in files:
        expected, found = (
            one.run(None, {one.get_inputs()[0].name: np.load(file)})[0].astype(float)
            for one in sessions
        )
        signal += (expected**2).sum()
        noise += ((found - expected) ** 2).sum()
    print(f"{10 * np.log10(signal / noise):.1f}")


if __name__ == "__main__":
    step = judge if "--judge" in sys.argv else quantize
    step(sys.argv[1], sorted(Path(sys.argv[2]).glob("*.npy")), sys.argv[3])
