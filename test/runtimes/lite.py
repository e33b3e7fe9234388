"""Builds .tflite files, and runs them in LiteRT's reference kernels, TFLite Micro and coco."""

import ctypes
import functools
import multiprocessing
import os
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from tflite_micro import runtime

Arrays = list[np.ndarray]

TYPES = {"f4": 0, "f2": 1, "i4": 2, "u1": 3, "i8": 4, "b1": 6, "i2": 7, "i1": 9}
DTYPES = {number: np.dtype(name) for name, number in TYPES.items()}
CODES = {name: code for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}


class WrongError(Exception):
    """coco has done something wrong."""


class RefusalError(Exception):
    """A runtime or coco has refused a model."""


def pack(model: schema.ModelT) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def unpack(data: bytes) -> schema.ModelT:
    return schema.ModelT.InitFromPackedBuf(data, 0)


def operators(data: bytes, subgraph: int = 0) -> list[str]:
    model, names = unpack(data), {code: name for name, code in CODES.items()}
    codes = [code.builtinCode for code in model.operatorCodes]
    return [names.get(codes[op.opcodeIndex]) for op in model.subgraphs[subgraph].operators or []]


class Net:
    """A model being built. A tensor is its index in the last subgraph."""

    def __init__(self) -> None:
        self.model = schema.ModelT(3, [], [], buffers=[schema.BufferT()])
        self.begin_subgraph()

    def begin_subgraph(self) -> None:
        self.graph = schema.SubGraphT([], [], [], [])
        self.model.subgraphs.append(self.graph)

    def tensor(self, shape: Sequence[int], dtype: Any, scale: Any = None, **fields: Any) -> int:
        """`scale` is the scales, the zero points and perhaps an axis."""
        name = f"t{len(self.graph.tensors)}"
        tensor = schema.TensorT(list(shape), TYPES[np.dtype(dtype).str[1:]], name=name, **fields)
        if scale:
            scales, points = (np.ravel(part).tolist() for part in scale[:2])
            tensor.quantization = schema.QuantizationParametersT(scale=scales, zeroPoint=points)
            tensor.quantization.quantizedDimension = scale[2] if len(scale) > 2 else 0
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def input(self, shape: Sequence[int], dtype: Any, scale: Any = None, **fields: Any) -> int:
        self.graph.inputs.append(self.tensor(shape, dtype, scale, **fields))
        return self.graph.inputs[-1]

    def buffer(self, data: bytes) -> int:
        self.model.buffers.append(schema.BufferT(np.frombuffer(data, np.uint8)))
        return len(self.model.buffers) - 1

    def constant(self, values: Any, dtype: Any = "i4", scale: Any = None, **fields: Any) -> int:
        array = np.asarray(values, dtype)
        return self.tensor(array.shape, dtype, scale, buffer=self.buffer(array.tobytes()), **fields)

    def add(
        self, name: str, inputs: list[int], outputs: list[int], table: str = "", /, **options: Any
    ) -> schema.OperatorT:
        code = CODES.get(name, CODES["CUSTOM"])
        version = 2 if name == "BROADCAST_TO" else 1  # LiteRT has no version 1 of it.
        custom = None if name in CODES else name
        self.model.operatorCodes.append(schema.OperatorCodeT(min(code, 127), custom, version, code))
        op = schema.OperatorT(len(self.model.operatorCodes) - 1, inputs, outputs)
        if table:
            made = getattr(schema, f"{table}OptionsT")(**options)
            if number := getattr(schema.BuiltinOptions, f"{table}Options", 0):
                op.builtinOptionsType, op.builtinOptions = number, made
            else:
                op.builtinOptions2Type = getattr(schema.BuiltinOptions2, f"{table}Options")
                op.builtinOptions2 = made
        self.graph.operators.append(op)
        return op


def _scramble_allocations() -> None:
    """Otherwise a model that reads what it never wrote might find the last model's results."""
    m_perturb = -6  # From glibc's malloc.h.
    ctypes.CDLL(None).mallopt(m_perturb, 0xA5)


@functools.cache
def _process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _scramble_allocations)


def _logged(log: str, work: Callable[..., Any], *arguments: Any) -> Any:
    with Path(log).open("wb") as file:
        os.dup2(file.fileno(), 2)
    try:
        return work(*arguments)
    except Exception as error:  # The runtimes' errors have no narrower base.
        raise RefusalError(str(error)) from None


def isolated(work: Callable[..., Any], *arguments: Any) -> tuple[Any, str]:
    """Gives its result and its standard error. A runtime may abort, so it runs in another process.

    Forking takes longer than most models, so that process is kept until end_process().
    """
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        try:
            return _process().submit(_logged, log.name, work, *arguments).result(), log.read()
        except (RefusalError, BrokenProcessPool) as error:
            end_process()
            raise RefusalError(f"{log.read()}{error}"[-300:]) from None


def end_process() -> None:
    _process().shutdown()
    _process.cache_clear()


def _invoke_litert(data: bytes, inputs: Arrays) -> Arrays:
    resolver = OpResolverType.BUILTIN_REF
    interpreter = Interpreter(model_content=data, experimental_op_resolver_type=resolver)
    details = list(zip(interpreter.get_input_details(), inputs, strict=True))
    for detail, value in details:
        interpreter.resize_tensor_input(detail["index"], value.shape, strict=True)
    interpreter.allocate_tensors()
    for detail, value in details:
        interpreter.set_tensor(detail["index"], value)
    interpreter.invoke()
    return [interpreter.get_tensor(y["index"]) for y in interpreter.get_output_details()]


def _invoke_micro(data: bytes, inputs: Arrays) -> Arrays:
    interpreter = runtime.Interpreter.from_bytes(data, arena_size=4 << 20)
    for i, value in enumerate(inputs):
        interpreter.set_input(value, i)
    interpreter.invoke()
    count = len(unpack(data).subgraphs[0].outputs)
    return [interpreter.get_output(i).copy() for i in range(count)]


def run_litert(data: bytes, inputs: Arrays) -> Arrays:
    return isolated(_invoke_litert, data, inputs)[0]


def run_micro(data: bytes, inputs: Arrays) -> Arrays:
    return isolated(_invoke_micro, data, inputs)[0]


class Coco:
    """The command, in a folder of its own."""

    def __init__(self, path: str, folder: Path) -> None:
        self.path, self.folder, self.warnings = path, folder, ""

    def __call__(self, *words: str) -> str:
        done = subprocess.run(
            [self.path, *words], cwd=self.folder, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise (RefusalError if done.returncode == 1 else WrongError)(
                done.stderr or "it crashed"
            )
        self.warnings = done.stderr
        return done.stdout

    def put(self, name: str, data: bytes) -> str:
        (self.folder / name).write_bytes(data)
        return name

    def make(self, name: str, *words: str) -> bytes:
        self(*words, "-o", name)
        return (self.folder / name).read_bytes()

    def copy(self, data: bytes) -> bytes:
        """By way of text."""
        self("convert", self.put("original.tflite", data), "copy.coco")
        return self.make("copy.tflite", "convert", "copy.coco")

    def run(self, name: str, inputs: Arrays) -> Arrays:
        for i, value in enumerate(inputs):
            np.save(self.folder / f"x{i}.npy", value)
        lines = self("run", name, *(f"x{i}.npy" for i in range(len(inputs))), "-o", "out")
        count = sum(line.startswith("output_") for line in lines.splitlines())
        return [np.load(self.folder / "out" / f"output_{i}.npy") for i in range(count)]


def expect_same(what: str, want: Arrays, got: Arrays, steps: float = 0) -> None:
    """Floats may differ by rounding, and integers by `steps`."""
    if len(want) != len(got):
        raise WrongError(f"{what} has {len(got)} outputs, expected {len(want)}")
    for a, b in zip(want, got, strict=True):
        if (a.dtype, a.shape) != (b.dtype, b.shape):
            raise WrongError(f"{what} gives {b.dtype}{b.shape}, expected {a.dtype}{a.shape}")
        allowed = steps
        if a.dtype.kind == "f":
            fraction = 2e-3 if a.dtype == "f2" else 2e-4
            allowed += fraction * max(float(np.abs(a[np.isfinite(a)]).max(initial=0)), 1e-3)
        differs = ~np.isclose(b.astype(float), a.astype(float), 0, allowed, equal_nan=True)
        if differs.any():
            count = f"{differs.sum()} of {a.size}"
            raise WrongError(f"{what} has {b[differs][:6]} for {a[differs][:6]}, in {count}")


def expect(condition: Any, problem: str) -> None:
    if not condition:
        raise WrongError(problem)
