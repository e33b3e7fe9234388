"""Models of one operator, with random options, sizes, scales and zero points."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from lite import Arrays, Net

QUANTISED = ("i1", "u1", "i2")


class Case(Net):
    """The shapes depend on the seed alone, and not on the type."""

    def __init__(self, name: str, dtype: str, seed: int) -> None:
        super().__init__()
        self.name, self.dtype, self.is_quantised = name, np.dtype(dtype), dtype in QUANTISED
        self.choices, self.numbers = np.random.default_rng(seed), np.random.default_rng([seed, 1])
        self.seed = seed
        self.inputs: Arrays = []
        self.octaves = 14 if seed % 4 == 3 else 2  # How far a scale may be from what suits it.
        self.common = self.scale()
        BUILDERS[name](self)

    def pick(self, *choices: Any) -> Any:
        return choices[self.choices.integers(len(choices))]

    def sizes(self, rank: int, low: int = 2, high: int = 6) -> list[int]:
        return self.choices.integers(low, high + 1, rank).tolist()

    def scale(self, reach: float = 4, dtype: Any = None) -> Any:
        """For numbers of about that magnitude. One scale in four is a power of two."""
        dtype = np.dtype(dtype or self.dtype)
        if dtype.str[1:] not in QUANTISED:
            return None
        reach *= 2 ** self.numbers.uniform(-self.octaves, self.octaves)
        scale = reach / 2 ** (8 * dtype.itemsize - 1)
        if self.numbers.integers(4) == 0:
            scale = 2 ** np.round(np.log2(scale))
        limits = np.iinfo(dtype)
        return scale, 0 if dtype == "i2" else self.numbers.integers(limits.min, limits.max + 1)

    def values(self, shape: list[int], dtype: Any = None, low: float = -4) -> np.ndarray:
        dtype = np.dtype(dtype or self.dtype)
        if dtype.str[1:] in QUANTISED:
            limits = np.iinfo(dtype)
            return self.numbers.integers(limits.min, limits.max + 1, shape).astype(dtype)
        values = self.numbers.uniform(low, 4, shape)
        return np.asarray(values > 0 if dtype.kind == "b" else values).astype(dtype)

    def x(self, shape: list[int], scale: Any = None, dtype: Any = None, low: float = -4) -> int:
        self.inputs.append(self.values(shape, dtype, low))
        return self.input(shape, dtype or self.dtype, scale or (None if dtype else self.common))

    def finish(
        self,
        inputs: list[int],
        table: str = "",
        scale: Any = None,
        dtypes: tuple[Any, ...] = (None,),
        **options: Any,
    ) -> None:
        """The outputs have no shapes yet."""
        for dtype in dtypes:
            own = scale or (None if dtype else self.common)
            self.graph.outputs.append(self.tensor([], dtype or self.dtype, own))
        self.add(self.name, inputs, self.graph.outputs, table, **options)

    def weight_and_bias(self, shape: list[int], axis: int) -> tuple[int, int]:
        channels, is_per_channel, is_narrow = shape[axis], self.pick(0, 1, 1), self.pick(0, 0, 1)
        if not self.is_quantised:
            weight, bias = self.values(shape), self.values([channels])
            return self.constant(weight, self.dtype), self.constant(bias, self.dtype)
        count = channels if is_per_channel and self.dtype != "u1" else 1
        scales = self.numbers.uniform(0.2, 1, count).astype("f4") / 127
        dtype, point = ("u1", self.numbers.integers(256)) if self.dtype == "u1" else ("i1", 0)
        weight = np.maximum(self.values(shape, dtype), -127 if dtype == "i1" else 0)
        bias = self.numbers.integers(-9999, 9999, channels)
        bias_type = "i8" if self.dtype == "i2" and not is_narrow else "i4"
        return (
            self.constant(weight, dtype, (scales, [point] * count, axis)),
            self.constant(bias, bias_type, (scales * np.float32(self.common[0]), [0] * count)),
        )

    def window(self, axes: str, dilates: bool = True) -> dict[str, int]:
        options = {f"stride{axis}": self.pick(1, 1, 2, 3) for axis in axes}
        if dilates:
            options |= {f"dilation{axis}Factor": self.pick(1, 1, 2) for axis in axes}
        return options | {"padding": self.pick(0, 1)} | self.activation()

    def activation(self) -> dict[str, int]:
        return {"fusedActivationFunction": self.pick(0, 0, 1, 2, 3)}


def unary(case: Case, table: str = "", low: float = -4, **options: Callable[[Case], Any]) -> None:
    x = case.x([4, 16, 16, 16], low=low)
    if low > 0 and case.is_quantised:
        case.inputs[0] = np.maximum(case.inputs[0], case.common[1]).astype(case.dtype)
    scale = case.pick(None, None, case.scale()) if case.name == "RELU6" else case.scale()
    case.finish([x], table, scale, **{name: make(case) for name, make in options.items()})


def bounded(case: Case) -> None:
    """An operator that gives its results in one scale."""
    tanh = case.name == "TANH"
    fixed = {"i1": (2**-8, -128), "u1": (2**-8, 0), "i2": (2**-15, 0)}
    if tanh:
        fixed |= {"i1": (2**-7, 0), "u1": (2**-7, 128)}
    scale = fixed.get(case.dtype.str[1:])
    if case.name != "SOFTMAX":
        if case.dtype == "i2" and case.numbers.integers(3) == 0:
            case.common = (2.0 ** -case.numbers.integers(11, 13), 0)
        case.finish([case.x([256, 256])], "", scale)
        if case.dtype == "i2":
            case.inputs[0] = np.arange(-32768, 32768, dtype="i2").reshape(256, 256)
        return
    x, beta, widens = case.x([99, case.pick(2, 10, 200)]), case.pick(1, 1, 0.5), case.pick(0, 0, 1)
    if case.dtype == "i1" and widens:
        case.finish([x], "Softmax", (2**-16, -32768), ("i2",), beta=1)
    else:
        case.finish([x], "Softmax", scale, beta=1 if case.is_quantised else beta)


def binary(case: Case, table: str = "", result: Any = None, low: float = -4) -> None:
    keeps_scale = result or case.name in ("MAXIMUM", "MINIMUM")
    shape = case.sizes(4, 4, 9)
    other = case.pick(shape, shape[-1:], [], [shape[0], 1, shape[2], 1])
    if case.name == "PRELU":
        other = case.pick(shape[-1:], [1, 1, shape[-1]])
    inputs = [case.x(shape, low=low), case.x(other, None if keeps_scale else case.scale(), low=low)]
    options = case.activation() if table in ("Add", "Sub", "Mul", "Div") else {}
    if table in ("Add", "Sub"):
        options["potScaleInt16"] = False
    case.finish(inputs, table, None if keeps_scale else case.scale(8), (result,), **options)


def conv(case: Case) -> None:
    groups = case.pick(1, 1, 2)
    weight = [groups * case.pick(1, 3, 8), *case.sizes(2, 1, 3), case.pick(1, 3, 8)]
    x = case.x([case.pick(1, 2), *case.sizes(2, 6, 12), groups * weight[3]])
    case.finish(
        [x, *case.weight_and_bias(weight, 0)], "Conv2D", case.scale(16), **case.window("HW")
    )


def conv_3d(case: Case) -> None:
    x, weight = case.x([1, *case.sizes(3, 5, 7), 3]), [*case.sizes(3, 1, 3), 3, 4]
    case.finish([x, *case.weight_and_bias(weight, 4)], "Conv3D", **case.window("DHW"))


def depthwise(case: Case) -> None:
    channels, multiplier = case.pick(1, 3, 8), case.pick(1, 1, 2)
    x = case.x([case.pick(1, 2), *case.sizes(2, 6, 12), channels])
    inputs = [x, *case.weight_and_bias([1, *case.sizes(2, 1, 3), channels * multiplier], 3)]
    options = case.window("HW") | {"depthMultiplier": multiplier}
    case.finish(inputs, "DepthwiseConv2D", case.scale(8), **options)


def transpose_conv(case: Case) -> None:
    options, image, taps = case.window("HW", dilates=False), case.sizes(2), case.sizes(2, 1, 4)
    sizes = []
    for size, span, stride in zip(
        image, taps, (options["strideH"], options["strideW"]), strict=True
    ):
        slack = case.pick(0, stride - 1)
        sizes.append(
            (size - 1) * stride + span + slack if options["padding"] else size * stride - slack
        )
    weight, bias = case.weight_and_bias([4, *taps, 3], 0)
    inputs = [case.constant([1, *sizes, 4]), weight, case.x([1, *image, 3]), bias]
    case.finish(inputs, "TransposeConv", case.scale(16), **options)


def pool(case: Case) -> None:
    options = case.window("HW", dilates=False)
    options |= {"filterHeight": case.pick(1, 2, 3), "filterWidth": case.pick(2, 3, 4)}
    case.finish([case.x([2, *case.sizes(2, 5, 12), 5])], "Pool2D", **options)


def fully_connected(case: Case) -> None:
    weight, bias = case.weight_and_bias([32, 12], 0)
    keeps = case.pick(False, True)
    x = case.x(case.pick([99, 12], [9, 9, 12], [9, 9, 12] if keeps else [99, 3, 4]))
    options = case.activation() | {"keepNumDims": keeps}
    case.finish([x, weight, case.pick(bias, bias, -1)], "FullyConnected", case.scale(16), **options)


def batch_matmul(case: Case) -> None:
    left, right = case.pick(False, True), case.pick(False, True)
    a = case.x([3, 2, *([5, 20] if left else [20, 5])])
    b = case.x([*case.pick([3, 2], [1, 2], []), *([30, 5] if right else [5, 30])], case.scale())
    case.finish([a, b], "BatchMatMul", case.scale(32), adjX=left, adjY=right)


def reduction(case: Case) -> None:
    x, axes = case.x(case.sizes(4, 3, 12)), case.pick([1, 2], [-1], [0, 2, 2], [2])
    scale = case.scale(16) if case.name == "SUM" else case.pick(None, case.scale(1))
    if case.name == "REDUCE_PROD":
        axes = [2]
    rescales = case.name in ("SUM", "MEAN")
    keeps = case.pick(False, True)
    case.finish([x, case.constant(axes)], "Reducer", scale if rescales else None, keepDims=keeps)


def resize(case: Case, table: str) -> None:
    corners, centres = case.pick((False, False), (True, False), (False, True))
    inputs = [case.x([2, *case.sizes(2, 1, 9), 3]), case.constant(case.sizes(2, 1, 17))]
    case.finish(inputs, table, alignCorners=corners, halfPixelCenters=centres)


def quantize(case: Case) -> None:
    to = case.pick(*QUANTISED)
    x, scale = case.x([64, 64]), case.scale(dtype=to)
    if case.dtype == "f4":  # Half of them lie between two steps.
        case.inputs[0][:32] = (case.numbers.integers(-99, 99, [32, 64]) + 0.5) * scale[0]
    case.finish([x], "", scale, (to,))


def pad(case: Case) -> None:
    x, amounts = case.x(case.sizes(4, 3)), np.reshape(case.sizes(8, 0, 2), [4, 2])
    if case.name == "MIRROR_PAD":
        mode = case.pick(0, 1)
        case.finish([x, case.constant(np.minimum(amounts, 2 - mode))], "MirrorPad", mode=mode)
        return
    value = [case.constant(case.values([]), case.dtype, case.common)] * (case.name == "PADV2")
    case.finish([x, case.constant(amounts), *value])


def strided_slice(case: Case) -> None:
    steps = [case.pick(1, 1, 2, -1) for _ in range(3)]
    starts = [case.pick(0, 1, -5) if step > 0 else case.pick(-1, 4) for step in steps]
    ends = [case.pick(3, -1, 99) if step > 0 else case.pick(0, -4) for step in steps]
    shrunk = case.pick(0, 1, 4, 5) & sum(1 << i for i, step in enumerate(steps) if step > 0)
    masks = {"beginMask": case.pick(*range(8)), "endMask": case.pick(*range(8))}
    inputs = [case.x([5, 5, 5]), *map(case.constant, (starts, ends, steps))]
    case.finish(inputs, "StridedSlice", shrinkAxisMask=shrunk, **masks)


def with_list(shape: list[int], *lists: Any) -> Callable[[Case], None]:
    return lambda case: case.finish([case.x(shape), case.constant(case.pick(*lists))])


def gather(case: Case) -> None:
    x, shape = case.x([5, 5, 5]), case.pick([], [4], [2, 2])
    if case.name != "GATHER":
        shape = [3, 2] if case.name == "GATHER_ND" else [4]
    picks = case.x(shape, dtype="i4", low=0)
    if case.name == "GATHER":
        case.finish([x, picks], "Gather", axis=case.pick(0, 1, -1))
    else:
        case.finish([x, picks] if case.name == "GATHER_ND" else [picks, x])


def arg_extreme(case: Case, table: str) -> None:
    inputs, wide = [case.x([4, 5, 6]), case.constant(case.pick(0, 1, -1))], case.pick(0, 0, 1)
    case.finish(inputs, table, dtypes=("i8" if wide else "i4",), outputType=4 if wide else 2)


def select(case: Case) -> None:
    shape = [3, 4] if case.name == "SELECT" else case.pick([3, 4], [4], [3, 1])
    case.finish([case.x(shape, dtype="b1"), case.x([3, 4]), case.x([3, 4])])


def count_up(case: Case) -> None:
    case.finish([case.constant(number, case.dtype, case.common) for number in (1, 9, 3)])


BUILDERS: dict[str, Callable[[Case], None]] = {
    **dict.fromkeys(("ABS", "CEIL", "FLOOR", "NEG", "ROUND", "SIGN", "SQUARE"), unary),
    **dict.fromkeys(("COS", "ELU", "EXP", "HARD_SWISH", "LOG_SOFTMAX", "SIN"), unary),
    **dict.fromkeys(("LOGICAL_NOT", "RELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1"), unary),
    **dict.fromkeys(("LOG", "RSQRT", "SQRT"), partial(unary, low=0.1)),
    "L2_NORMALIZATION": partial(unary, table="L2Norm"),
    "GELU": partial(unary, table="Gelu", approximate=lambda c: c.pick(False, True)),
    "LEAKY_RELU": partial(unary, table="LeakyRelu", alpha=lambda c: c.pick(0.01, 0.2, 1.5, -0.5)),
    **dict.fromkeys(("LOGISTIC", "SOFTMAX", "TANH"), bounded),
    **{name.upper(): partial(binary, table=name) for name in ("Add", "Mul", "Sub")},
    "DIV": partial(binary, table="Div", low=1),
    **dict.fromkeys(("FLOOR_MOD", "POW"), partial(binary, low=1)),
    **dict.fromkeys(
        ("LOGICAL_AND", "LOGICAL_OR", "MAXIMUM", "MINIMUM", "PRELU", "SQUARED_DIFFERENCE"), binary
    ),
    **dict.fromkeys(
        ("EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL", "NOT_EQUAL"),
        partial(binary, result="b1"),
    ),
    "ADD_N": lambda c: c.finish([c.x([3, 4]) for _ in range(3)]),
    "CONV_2D": conv,
    "CONV_3D": conv_3d,
    "DEPTHWISE_CONV_2D": depthwise,
    "TRANSPOSE_CONV": transpose_conv,
    **dict.fromkeys(("AVERAGE_POOL_2D", "MAX_POOL_2D"), pool),
    "FULLY_CONNECTED": fully_connected,
    "BATCH_MATMUL": batch_matmul,
    **dict.fromkeys(
        ("MEAN", "SUM", "REDUCE_ALL", "REDUCE_ANY", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"),
        reduction,
    ),
    "CUMSUM": lambda c: c.finish(
        [c.x([3, 4]), c.constant(1)], "Cumsum", exclusive=c.pick(0, 1), reverse=c.pick(0, 1)
    ),
    "RESIZE_BILINEAR": partial(resize, table="ResizeBilinear"),
    "RESIZE_NEAREST_NEIGHBOR": partial(resize, table="ResizeNearestNeighbor"),
    "QUANTIZE": quantize,
    "DEQUANTIZE": lambda c: c.finish([c.x([9, 9])], dtypes=("f4",)),
    "CAST": lambda c: c.finish([c.x([9], low=0)], dtypes=(("f4", "i4", "i8", "b1")[c.seed % 4],)),
    **dict.fromkeys(("MIRROR_PAD", "PAD", "PADV2"), pad),
    "STRIDED_SLICE": strided_slice,
    "SLICE": lambda c: c.finish([c.x([4, 5]), c.constant([1, 2]), c.constant([-1, 2])]),
    "RESHAPE": with_list([2, 3, 4], [-1], [6, -1], [4, 3, 2]),
    "EXPAND_DIMS": with_list([2, 3], 0, -1),
    "TRANSPOSE": with_list([2, 3, 4], [2, 0, 1], [0, 2, 1]),
    "TILE": with_list([2, 3], [2, 1], [1, 3]),
    "BROADCAST_TO": with_list([3, 1], [2, 3, 4]),
    "REVERSE_V2": with_list([2, 3, 4], [1], [1, 2]),
    "SQUEEZE": lambda c: c.finish([c.x([1, 3, 1])], "Squeeze", squeezeDims=c.pick([], [0], [-1])),
    "FILL": lambda c: c.finish([c.constant([2, 3]), c.x([])]),
    "CONCATENATION": lambda c: c.finish(
        [c.x([2, 3, 4]) for _ in range(3)], "Concatenation", axis=c.pick(0, 1, -1)
    ),
    "PACK": lambda c: c.finish(
        [c.x([2, 3]), c.x([2, 3])], "Pack", valuesCount=2, axis=c.pick(0, 2, -1)
    ),
    "UNPACK": lambda c: c.finish([c.x([2, 3, 2])], "Unpack", None, (None,) * 2, num=2, axis=-1),
    "SPLIT": lambda c: c.finish(
        [c.constant(1), c.x([2, 6])], "Split", None, (None,) * 3, numSplits=3
    ),
    "SPLIT_V": lambda c: c.finish(
        [c.x([2, 6]), c.constant([2, -1]), c.constant(-1)], "SplitV", None, (None,) * 2, numSplits=2
    ),
    **dict.fromkeys(("EMBEDDING_LOOKUP", "GATHER", "GATHER_ND"), gather),
    "DEPTH_TO_SPACE": lambda c: c.finish([c.x([1, 2, 3, 8])], "DepthToSpace", blockSize=2),
    "SPACE_TO_DEPTH": lambda c: c.finish([c.x([1, 4, 6, 3])], "SpaceToDepth", blockSize=2),
    "SHAPE": lambda c: c.finish([c.x([2, 3])], "Shape", dtypes=("i4",), outType=2),
    "ARG_MAX": partial(arg_extreme, table="ArgMax"),
    "ARG_MIN": partial(arg_extreme, table="ArgMin"),
    "TOPK_V2": lambda c: c.finish([c.x([3, 9]), c.constant(4)], dtypes=(None, "i4")),
    **dict.fromkeys(("SELECT", "SELECT_V2"), select),
    "RANGE": count_up,
}
