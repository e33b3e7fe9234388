"""The model of the row `real_model`, and ONNX Runtime as its peer."""

import hashlib
import os
import sys
import urllib.request
from pathlib import Path

from contestants import output_of

_CACHE = Path.home() / ".cache" / "coco"
_DEFAULT = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/onnx/model.onnx"
_SHA256 = "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"
_VARIABLE = "COCO_BENCH_MODEL"  # Both contestants read the path from it.

# Loads and optimises the model, and drops it. The best of three, in a warm process as coco's is.
_PEER = f"""
import os, time, timeit, onnxruntime as r
options = r.SessionOptions()
options.graph_optimization_level = r.GraphOptimizationLevel.ORT_ENABLE_BASIC
options.intra_op_num_threads = 1
options.add_session_config_entry("session.disable_prepacking", "1")
live = lambda: r.InferenceSession(os.environ["{_VARIABLE}"], options)
print(min(timeit.repeat(live, timer=time.process_time, repeat=3, number=1)))
"""


def set_up(model: Path | None) -> None:
    output_of("bash", "-c", "source tools/install.sh && install_linters && install_tflite_runtimes")
    if model is None:
        model = _CACHE / "all-MiniLM-L6-v2.onnx"
        if not model.exists():
            urllib.request.urlretrieve(_DEFAULT, model.with_suffix(".part"))
            model.with_suffix(".part").rename(model)
        if hashlib.sha256(model.read_bytes()).hexdigest() != _SHA256:
            sys.exit(f"{model} is not the expected model; delete it, or name your own with --model")
    os.environ[_VARIABLE] = str(model.resolve())


def peer_nanoseconds() -> float:
    return 1e9 * float(output_of(_CACHE / "tflite" / "bin" / "python", "-c", _PEER))
