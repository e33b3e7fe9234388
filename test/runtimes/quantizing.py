"""Holds the files that `coco quantize` writes to ONNX Runtime and TFLite Micro."""

import re

import lite
import numpy as np
import onnx
import writing
from lite import Arrays, Coco, RefusalError, expect, expect_same

from judge import Feeds, evaluate

SCHEMES = {
    "int8": [],
    **{word: [f"--scheme={word}"] for word in ("per-tensor", "symmetric,powers-of-two", "int16")},
}


def data_flags(coco: Coco, model: onnx.ModelProto, feeds: list[Feeds]) -> list[str]:
    coco.put("in.onnx", model.SerializeToString())
    for place, name in enumerate(feeds[0]):
        np.save(coco.folder / f"data{place}.npy", np.stack([feed[name] for feed in feeds]))
    return [f"--data={name}=data{place}.npy" for place, name in enumerate(feeds[0])]


def snr(want: Arrays, got: Arrays) -> float:
    signal, noise = (np.square(x, dtype=float).sum() for x in (want, np.subtract(want, got)))
    return 10 * np.log10(signal / noise)


def check_written(coco: Coco, graph: str, flags: list[str]) -> None:
    """The report's figure is ONNX Runtime's, and the integer operators give Micro's bits."""
    model, (like, _) = writing.parse(graph)
    numbers = np.random.default_rng(1)
    feeds = [
        {name: numbers.normal(size=x.shape).astype("f4") for name, x in like.items()}
        for _ in range(24)
    ]
    words = ["quantize", "in.onnx", *data_flags(coco, model, feeds), *flags]
    reported = float(re.findall(r"SNR (\S+) dB", coco(*words, "-o", "out.onnx"))[0])
    want = [evaluate(model, feed)[0] for feed in feeds]
    found = snr(want, [evaluate(onnx.load(coco.folder / "out.onnx"), feed)[0] for feed in feeds])
    expect(found > 18 and abs(found - reported) < 1.5, f"it reports {reported} dB, and has {found}")

    data = coco.make("out.tflite", *words, *([] if flags else ["--target=tflite-micro"]))
    floats = [t.name for t in lite.unpack(data).subgraphs[0].tensors if t.type == 0]
    expect(len(floats) == 2, f"it has the floats {floats} in {lite.operators(data)}")
    is_in_micro = "int16" not in "".join(flags) or "RESIZE_BILINEAR" not in lite.operators(data)
    run = lite.run_micro if is_in_micro else lite.run_litert
    got = [run(data, list(feed.values()))[0] for feed in feeds[:8]]
    expect(
        snr(want[:8], got) > min(found - 6, 40), f"TFLite has {snr(want[:8], got)} dB for {found}"
    )
    expect(np.array_equal(got[0], coco.run("out.tflite", list(feeds[0].values()))[0]), "other bits")


def check_any(coco: Coco, model: onnx.ModelProto, feeds: list[Feeds]) -> None:
    """Equalising alone keeps the results, and ONNX Runtime runs what is quantised."""
    try:
        want = evaluate(model, feeds[0])
    except Exception:  # ONNX Runtime's errors have no narrower base.
        return
    if not all(value.size for value in feeds[0].values()):
        return
    words = ["quantize", "in.onnx", *data_flags(coco, model, feeds[:1])]
    try:
        kept = coco.make("kept.onnx", *words, "--keep=*")
    except RefusalError as refusal:
        expect(re.search("no layer|opaque|no kernel", str(refusal)), str(refusal))
        return
    expect_same("with every layer kept, it", want, evaluate(onnx.load_from_string(kept), feeds[0]))
    got = evaluate(onnx.load_from_string(coco.make("out.onnx", *words)), feeds[0])
    expect([x.dtype for x in got] == [x.dtype for x in want], "its outputs have other types")
