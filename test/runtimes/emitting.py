"""Holds the C that emit_c writes to TFLite Micro and ONNX Runtime."""

import contextlib
import re
import subprocess
from pathlib import Path

import lite
import numpy as np
import onnx
import quantizing
import reading
import writing
from lite import Arrays, Coco, Net, RefusalError, WrongError, expect, expect_same
from operators import Case

from judge import Feeds, evaluate

ROOT = Path(__file__).parents[2]
EMIT_C = ROOT / "bazel-bin/examples/emit_c/emit_c"
STRICT = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"]
# With f32 or i8, these must compile, and give Micro's integers.
COVERED = re.compile(
    "ADD|(AVERAGE|MAX)_POOL_2D|CONCATENATION|(DEPTHWISE_)?CONV_2D|(DE)?QUANTIZE|ELU|EXPAND_DIMS|"
    "FULLY_CONNECTED|HARD_SWISH|LEAKY_RELU|LOGISTIC|MAXIMUM|MEAN|MINIMUM|MIRROR_PAD|MUL|PACK|PAD|"
    "PADV2|PRELU|REDUCE_M(AX|IN)|RELU6?|RESHAPE|RSQRT|(STRIDED_)?SLICE|SOFTMAX|SPLIT|"
    "SQUARED_DIFFERENCE|SQUEEZE|SUB|SUM|TANH|TRANSPOSE"
)


def call(*words: object, data: bytes = b"") -> bytes:
    done = subprocess.run(list(map(str, words)), input=data, capture_output=True, check=False)
    expect(done.returncode == 0, f"{words[0]} fails: {done.stderr.decode(errors='replace')[:400]}")
    return done.stdout


class Program:
    """A model's C, under the sanitizers. It raises RefusalError if the legaliser refuses it."""

    def __init__(self, coco: Coco, *words: str) -> None:
        emit_c = Coco(str(EMIT_C), coco.folder)
        try:
            emit_c(*words, "-o", "c")
        except RefusalError as refusal:
            is_excused = re.search("cannot be lowered|output \\d+ is", str(refusal))
            raise (refusal if is_excused else WrongError(refusal)) from None
        self.folder, self.is_exact = coco.folder / "c", "not bit-exact" not in emit_c.warnings
        self.build()

    def build(self) -> None:
        sources = [self.folder / "model.c", Path(__file__).with_name("run_model.c")]
        checks = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
        linking = ["-fuse-ld=gold", "-lm", "-o", self.folder / "run"]  # The default is much slower.
        call("gcc", *STRICT, *checks, "-I", self.folder, *sources, *linking)

    def run(self, inputs: Arrays, like: Arrays) -> Arrays:
        sizes = [*(x.nbytes for x in inputs), "-", *(y.nbytes for y in like)]
        data = call(self.folder / "run", *sizes, data=b"".join(x.tobytes() for x in inputs))
        starts = np.cumsum([0, *(y.nbytes for y in like)])
        return [
            np.frombuffer(data[start : start + y.nbytes], y.dtype).reshape(y.shape)
            for start, y in zip(starts, like, strict=False)
        ]


def check_operator(coco: Coco, name: str, dtype: str, seeds: int) -> None:
    exact = 0
    for seed in range(seeds):
        case = Case(name, dtype, seed)
        data = reading.with_shapes(case, seed)
        with contextlib.suppress(RefusalError):
            program = Program(coco, coco.put("in.tflite", data))
            want = lite.run_micro(data, case.inputs)
            got = program.run(case.inputs, want)
            if program.is_exact:
                expect_same(f"seed {seed}: the C", want, got)
                exact += 1
    expect(exact or not COVERED.fullmatch(name), "it never compiles as it is")


def check_model(coco: Coco, model: onnx.ModelProto, feed: Feeds) -> None:
    want = None
    with contextlib.suppress(Exception):  # ONNX Runtime's errors have no narrower base.
        want = evaluate(model, feed)
    if not want or not all(isinstance(x, np.ndarray) for x in (*feed.values(), *want)):
        return
    shapes = [f"--input-shape={name}={','.join(map(str, x.shape))}" for name, x in feed.items()]
    with contextlib.suppress(RefusalError):
        program = Program(coco, coco.put("in.onnx", model.SerializeToString()), *shapes)
        got = program.run(list(feed.values()), want)
        expect_same("the C", want, got, steps=0 if program.is_exact else 1)


def quantize(coco: Coco, graph: str) -> list[Feeds]:
    """Writes out.tflite and out.onnx."""
    model, (like, _) = writing.parse(graph)
    numbers = np.random.default_rng(1)
    feeds = [
        {name: numbers.normal(size=x.shape).astype("f4") for name, x in like.items()}
        for _ in range(8)
    ]
    shapes = [f"--input-shape={name}={','.join(map(str, x.shape))}" for name, x in like.items()]
    for name in ("out.tflite", "out.onnx"):
        coco("quantize", "in.onnx", *quantizing.data_flags(coco, model, feeds), *shapes, "-o", name)
    return feeds


def check_quantised(coco: Coco, graph: str, may_refuse: bool = True) -> None:
    """Integer operators keep every bit, and those that emit_c makes of ONNX nearly do."""
    inputs = list(quantize(coco, graph)[0].values())
    want = lite.run_micro((coco.folder / "out.tflite").read_bytes(), inputs)
    with contextlib.suppress(*[RefusalError] * may_refuse):
        program = Program(coco, "out.tflite")
        expect(program.is_exact or may_refuse, "it is not exact")
        if program.is_exact:
            expect(np.array_equal(want[0], program.run(inputs, want)[0]), "it has other bits")
        got = Program(coco, "out.onnx").run(inputs, want)
        expect(np.array_equal(want, got) or quantizing.snr(want, got) > 25, "from ONNX it differs")


NETWORK = """
g (float[1,3,12,12] x, float[8,3,3,3] w1, float[8] w2, float[8,1,3,3] w3, float[8,8,1,1] w4,
   float[10,8] w5, float[10] w6) => (float[1,10] y) <int64[8] p = {0,0,3,0, 0,0,1,2}> {
  padded = Pad(x, p)  a = Conv<strides=[2,2]>(padded, w1, w2)  b = Relu(a)
  c = Conv<group=8, auto_pad="SAME_UPPER">(b, w3)  d = HardSwish(c)  e = Conv(d, w4)
  f = Add(e, b)  h = MaxPool<kernel_shape=[2,2]>(f)  i = GlobalAveragePool(h)  j = Flatten(i)
  k = Gemm<transB=1>(j, w5, w6)  y = Softmax(k) }"""


def check_network(coco: Coco) -> None:
    check_quantised(coco, NETWORK, may_refuse=False)
    source = (coco.folder / "c" / "model.c").read_text()
    expect("conv_f32" not in source, "from ONNX, a layer stays in floats")

    inputs = [np.linspace(-2, 2, 432, dtype="f4").reshape(1, 3, 12, 12)]
    program, want = Program(coco, "out.tflite"), coco.run("out.tflite", inputs)
    path = program.folder / "model.c"
    expect("/* Pad" not in path.read_text(), "the Pad is not merged")
    call("gcc", "-c", "-fno-pic", path, "-o", program.folder / "model.o")
    symbols = call("nm", program.folder / "model.o").decode()
    expect(
        not re.search(r" [BbCDdU] ", symbols.replace(" U round", "").replace(" U fm", "")), symbols
    )

    head, rest = path.read_text().split("static const int8_t weights_", 1)
    spoilt = re.sub(r"-?\d+,", "127,", rest, count=20)
    path.write_text(f"{head}static const int8_t weights_{spoilt}")
    program.build()
    expect(not np.array_equal(want, program.run(inputs, want)), "spoilt weights change nothing")


def check_names(coco: Coco) -> None:
    """No name ends a comment, makes a trigraph, joins two lines or brings in an unused kernel."""
    net = Net()
    last = net.input([2], "f4")
    names = [b"*/ int x = ; /*", b"a??/", b"ends with \\", b"\n#error", b"\xff\x00", b"conv_i8("]
    for name in [*names, b"x" * 88 + b"*/*", b"/*", b"$0 $9 %s"]:
        net.graph.tensors[last].name = name
        net.add("SIN", [last], [last := net.tensor([2], "f4")])
    net.graph.tensors[last].name = b"/ *\\\n/ y"
    net.graph.outputs = [last]
    want = x = np.array([1, 2], "f4")
    for _ in net.graph.operators:
        want = np.sin(want)
    program = Program(coco, coco.put("in.tflite", lite.pack(net.model)))
    expect_same("the C", [want], program.run([x], [want]))


def check_constant_output(coco: Coco) -> None:
    text = b"""graph() {
      %y meta {"coco.quantization": "0.25,-7"} = Constant(value=i8[2]{1, 2})
      return %y
    }"""
    header = (Program(coco, coco.put("in.coco", text)).folder / "model.h").read_text()
    expect("OUTPUT_0_SCALE 0x1p-2f" in header, "the output has lost its scale")


def check_cortex_m4(coco: Coco) -> None:
    """The board prints each output's bytes for an input whose byte i is i * 37 % 64."""
    quantize(coco, NETWORK)
    inputs = [(np.arange(4 * 432) * 37 % 64).astype("u1").view("f4").reshape(1, 3, 12, 12)]
    want = lite.run_micro((coco.folder / "out.tflite").read_bytes(), inputs)
    folder = Program(coco, "out.tflite").folder
    printed = call(ROOT / "examples/emit_c/cortex_m4/run", folder).decode()
    expect(f"output 0: {want[0].tobytes().hex()}" in printed, printed)


CHECKS = {
    "emitted network": check_network,
    "emitted names": check_names,
    "emitted constant output": check_constant_output,
    "emitted for a Cortex-M4": check_cortex_m4,
}
