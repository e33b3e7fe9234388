"""Small random ONNX models. A node is tried blindly, and stays if ONNX Runtime runs it."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from judge import Feeds, evaluate

OPSETS = (7, 8, 9, 10, 11, 12, 13, 14, 17, 18, 19, 21, 22)
FLOAT, BOOL, INT64 = onnx.TensorProto.FLOAT, onnx.TensorProto.BOOL, onnx.TensorProto.INT64
# The opset from which each is an operand, and no longer an attribute.
OPERAND_SINCE = {"Slice": 10, "Pad": 11, "Clip": 11, "ReduceL1": 18, "ReduceMax": 18}


class Generator:
    """Each step takes a tensor of floats, and gives another."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.opset = self.random.choice(OPSETS)
        self.ir_version = 3 if self.opset < 9 and seed % 2 else 10
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.count = 0
        rank = self.random.choice((1, 2, 2, 3, 3, 4, 4))
        shape = [self.random.choice((0, *(1, 2, 2, 3, 4, 4, 6) * 4)) for _ in range(rank)]
        self.declared = [self.random.choice((n, n, f"n{i}", None)) for i, n in enumerate(shape)]
        self.shapes = {"x": shape}

    def feeds(self) -> list[Feeds]:
        """The first has the sizes that the model was made for. The others may not suit it."""
        shapes = [self.shapes["x"]] * 2 + [
            [n if isinstance(n, int) else self.random.choice((0, 1, 2, 5)) for n in self.declared]
            for _ in range(2)
        ]
        return [
            {"x": 3 * self.floats(*shape), "flag": np.array(i % 2 == 0)}
            for i, shape in enumerate(shapes)
        ]

    def model(self) -> onnx.ModelProto:
        last = self.chain("x", self.random.randint(2, 9), depth=0)
        other = self.random.choice(list(self.shapes))
        outputs = [self.add("Identity", value) for value in dict.fromkeys((last, other))]
        ranks = [len(self.shapes[value]) for value in dict.fromkeys((last, other))]
        return self.assemble(
            {name: [None] * rank for name, rank in zip(outputs, ranks, strict=True)}
        )

    def assemble(self, outputs: dict[str, Any]) -> onnx.ModelProto:
        declare = helper.make_tensor_value_info
        inputs = [declare("x", FLOAT, self.declared), declare("flag", BOOL, [])]
        if self.ir_version < 4:
            inputs += [declare(t.name, t.data_type, list(t.dims)) for t in self.constants]
        results = [declare(name, FLOAT, shape) for name, shape in outputs.items()]
        graph = helper.make_graph(self.nodes, "random", inputs, results, self.constants)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=self.ir_version)

    def chain(self, x: str, length: int, depth: int) -> str:
        step = self.activation
        steps = self.steps() + [self.branch, self.loop] * (depth < 2)
        self.depth = depth
        for _ in range(length):
            # Rules look for two of a kind, and for a constant's arithmetic beside a layer.
            step = self.random.choice((step, self.arithmetic, *self.random.choices(steps, k=4)))
            nodes, constants, shapes = len(self.nodes), len(self.constants), dict(self.shapes)
            try:
                y = step(x)
                feeds = {"x": self.floats(*self.shapes["x"]), "flag": np.array(True)}
                (result,) = evaluate(self.assemble({y: None}), feeds)
            except Exception:  # A step does not ask whether it suits its operand.
                result = None
            self.depth = depth
            if result is None or result.size > 4096 or not np.isfinite(result).all():
                del self.nodes[nodes:], self.constants[constants:]
                self.shapes = shapes
            else:
                x, self.shapes[y] = y, list(result.shape)
        return x

    def name(self) -> str:
        self.count += 1
        return f"v{self.count}"

    def floats(self, *shape: int) -> np.ndarray:
        return np.asarray(self.numbers.uniform(-2, 2, shape), np.float32)

    def constant(self, value: object) -> str:
        array = np.asarray(value)
        if array.dtype == np.float64:
            array = array.astype(np.float32 if array.size else np.int64)
        self.constants.append(numpy_helper.from_array(array, self.name()))
        return self.constants[-1].name

    def add(self, op: str, *operands: object, **attributes: object) -> str:
        inputs = [x if isinstance(x, str) else self.constant(x) for x in operands]
        self.nodes.append(helper.make_node(op, inputs, [self.name()], **attributes))
        return str(self.nodes[-1].output[0])

    def add_moved(self, op: str, x: str, moved: dict[str, Any], **attributes: object) -> str:
        """For an operator whose attributes `moved` later became operands."""
        if self.opset >= OPERAND_SINCE.get(op, 13):
            return self.add(op, x, *moved.values(), **attributes)
        return self.add(op, x, **moved, **attributes)

    def axis(self, x: str, more: int = 0) -> int:
        rank = len(self.shapes[x]) + more
        return self.random.randrange(-rank if self.opset >= 11 else 0, rank)

    def coin(self) -> int:
        return self.random.randint(0, 1)

    def steps(self) -> list[Callable[[str], str]]:
        return [
            *(self.activation, self.clamp, self.residual, self.transposed, self.view),
            *(self.by_shape, self.pieces, self.sliced, self.gathered, self.padded),
            *(self.conv, self.pool, self.product, self.norm, self.reduced, self.sequence),
        ]

    def activation(self, x: str) -> str:
        if self.random.random() < 0.2:
            gate = self.add_moved("Clip", self.add("Add", x, 3.0), {"min": 0.0, "max": 6.0})
            return self.add("Div", self.add("Mul", x, gate) if self.coin() else gate, 6.0)
        if self.random.random() < 0.3:
            return self.add(self.random.choice(("Softmax", "LogSoftmax")), x, axis=self.axis(x))
        return self.add(self.random.choice(("Relu", "Tanh", "Neg", "Identity", "Dropout")), x)

    def clamp(self, x: str) -> str:
        low, high = (self.random.choice((-1.0, 0.0, 0.5, 6.0)) for _ in range(2))
        if self.coin():
            return self.add_moved("Clip", x, {"min": low, "max": high})
        return self.add(self.random.choice(("Min", "Max")), x, low)

    def arithmetic(self, x: str) -> str:
        shape = self.shapes[x][self.random.randint(0, len(self.shapes[x])) :]
        shape = shape[:1] + [n if self.random.random() < 0.2 else 1 for n in shape[1:]]
        op = self.random.choice(("Add", "Sub", "Mul", "Mul", "Div"))
        number = self.random.choice((np.abs(self.floats(*shape)) + np.float32(0.5),) * 4 + (1.0,))
        return self.add(op, *((number, x) if op != "Div" and self.coin() else (x, number)))

    def residual(self, x: str) -> str:
        other = self.random.choice(list(self.shapes))
        if self.coin():
            return self.add("Concat", x, other, axis=self.axis(x))
        return self.add(self.random.choice(("Add", "Mul")), x, other)

    def transposed(self, x: str) -> str:
        axes = range(len(self.shapes[x]))
        y = self.add("Transpose", x, perm=self.random.sample(axes, len(axes)))
        if self.coin():
            return y
        self.shapes[y] = self.shapes[x]  # The next step reads only the rank.
        z = self.add("Concat", y, y, axis=self.axis(x)) if self.coin() else self.activation(y)
        del self.shapes[y]
        return self.add("Transpose", z, perm=self.random.sample(axes, len(axes)))

    def view(self, x: str) -> str:
        match self.random.randrange(4):
            case 0:
                return self.add_moved("Unsqueeze", x, {"axes": [self.axis(x, more=1)]})
            case 1:
                return self.add_moved("Squeeze", x, {"axes": [self.shapes[x].index(1)]})
            case 2:
                return self.add("Flatten", x, axis=self.axis(x))
        sizes = [self.random.choice((0, 1, 2)) for _ in range(self.random.randint(0, 3))]
        sizes.insert(self.random.randint(0, len(sizes)), -1)
        return self.add("Reshape", x, sizes)

    def size_of(self, x: str) -> str:
        size = self.add("Gather", self.add("Shape", x), self.axis(x))
        if self.random.random() < 0.3:
            size = self.add("Cast", self.add("Cast", size, to=onnx.TensorProto.INT32), to=INT64)
        return self.add_moved("Unsqueeze", size, {"axes": [0]})

    def by_shape(self, x: str) -> str:
        match self.random.randrange(3):
            case 0:
                sizes = [self.size_of(x), *([self.size_of(x)] * self.coin()), [-1]]
                return self.add("Reshape", x, self.add("Concat", *sizes, axis=0))
            case 1:
                other = self.random.choice(list(self.shapes))
                return self.add("Expand", x, self.add("Shape", other))
        return self.add("Mul", x, self.add("Cast", self.size_of(x), to=FLOAT))

    def cut(self, x: str, axis: int, start: int, end: int, step: int = 1) -> str:
        moved = {"starts": [start], "ends": [end], "axes": [axis]}
        return self.add_moved("Slice", x, moved | ({"steps": [step]} if step != 1 else {}))

    def sliced(self, x: str) -> str:
        start, end = (self.random.choice((0, 0, 1, 2, -1, -9, 9, 2**63 - 1)) for _ in range(2))
        return self.cut(x, self.axis(x), start, end, self.random.choice((1, 1, 2, -1)))

    def pieces(self, x: str) -> str:
        axis = self.axis(x)
        cuts = sorted(self.random.randint(0, self.shapes[x][axis]) for _ in range(2))
        starts, ends = [self.coin() * self.coin(), *cuts], [*cuts, self.random.choice((-1, 9, 99))]
        parts = [self.cut(x, axis, start, end) for start, end in zip(starts, ends, strict=True)]
        parts = [self.add("Neg", part) if self.random.random() < 0.2 else part for part in parts]
        return self.add("Concat", *parts[:: self.random.choice((1, 1, -1))], axis=axis)

    def gathered(self, x: str) -> str:
        axis = self.axis(x)
        y = self.add("Gather", x, self.random.choice((0, 1, [0], [1, 0])), axis=axis)
        return self.add_moved("Unsqueeze", y, {"axes": [axis]}) if self.coin() else y

    def padded(self, x: str) -> str:
        half = [0, 0, *(self.coin() for _ in self.shapes[x][2:])][: len(self.shapes[x])]
        y = self.add_moved("Pad", x, {"pads": half + self.random.choice((half, half[::-1]))})
        self.shapes[y] = self.shapes[x]  # The next step reads only the rank and the channels.
        z = self.random.choice((self.conv, self.pool, self.activation))(y)
        del self.shapes[y]
        return z

    def window(self, x: str) -> dict[str, Any]:
        rank = len(self.shapes[x]) - 2
        size = self.random.randint(1, min(3, *self.shapes[x][2:]))
        window: dict[str, Any] = {"kernel_shape": [size] * rank}
        window["strides"] = [self.random.choice((1, 1, 2, 3)) for _ in range(rank)]
        if self.random.random() < 0.2:
            return window | {"auto_pad": self.random.choice(("SAME_UPPER", "SAME_LOWER", "VALID"))}
        return window | {"pads": [self.random.randrange(size) * self.coin()] * 2 * rank}

    def conv(self, x: str) -> str:
        window, channels = self.window(x), self.shapes[x][1]
        group = self.random.choice((1, 1, 2, channels))
        weight = self.floats(2 * group, channels // group, *window["kernel_shape"])
        return self.add(
            "Conv", x, weight, *[self.floats(2 * group)] * self.coin(), group=group, **window
        )

    def pool(self, x: str) -> str:
        window = self.window(x) | ({"ceil_mode": self.coin()} if self.opset >= 10 else {})
        if self.coin():
            return self.add("MaxPool", x, **window)
        return self.add("AveragePool", x, count_include_pad=self.coin(), **window)

    def product(self, x: str) -> str:
        weight = self.floats(self.shapes[x][-1], self.random.randint(1, 3))
        if self.coin():
            return self.add("MatMul", x, weight)
        return self.add("Gemm", x, weight.T, self.floats(weight.shape[1]), transB=1, alpha=0.5)

    def norm(self, x: str) -> str:
        lists = [self.floats(self.shapes[x][1]) for _ in range(4)]
        return self.add("BatchNormalization", x, *lists[:3], np.abs(lists[3]) + np.float32(0.5))

    def reduced(self, x: str) -> str:
        op = self.random.choice(("ReduceSum", "ReduceL1", "ReduceMax"))
        return self.add_moved(op, x, {"axes": [self.axis(x)]}, keepdims=self.coin())

    def sequence(self, x: str) -> str:
        axis, keeps = self.axis(x), self.coin()
        pieces = self.add("SplitToSequence", x, axis=axis, keepdims=keeps)
        if self.coin():
            return self.add("SequenceAt", pieces, self.random.choice((0, -1)))
        return self.add("ConcatFromSequence", pieces, axis=axis, new_axis=1 - keeps)

    def nested(self, x: str) -> tuple[list[onnx.NodeProto], str]:
        """Makes a chain from `x` in the main graph, and takes it out again."""
        first, shapes = len(self.nodes), dict(self.shapes)
        y = self.add("Identity", self.chain(x, self.random.randint(0, 3), self.depth + 1))
        self.depth -= 1
        nodes = self.nodes[first:]
        del self.nodes[first:]
        self.shapes = shapes
        return nodes, y

    def branch(self, x: str) -> str:
        by_size = self.add("Greater", self.add("Cast", self.size_of(x), to=FLOAT), 2.0)
        condition = self.random.choice(("flag", "flag", by_size, bool(self.coin())))
        branches = {}
        for name in ("then_branch", "else_branch"):
            nodes, y = self.nested(x)
            result = helper.make_tensor_value_info(y, FLOAT, None)
            branches[name] = helper.make_graph(nodes, name, [], [result])
        return self.add("If", condition, **branches)

    def loop(self, x: str) -> str:
        counter, going, carried, still = (self.name() for _ in range(4))
        start = self.add("Identity", x)
        self.shapes[start] = self.shapes[x]
        nodes, y = self.nested(start)
        del self.shapes[start]
        for node in nodes:
            node.input[:] = [carried if name == start else name for name in node.input]
        nodes.append(helper.make_node("Identity", [going], [still]))
        declare = helper.make_tensor_value_info
        inputs = [
            declare(counter, INT64, []),
            declare(going, BOOL, []),
            declare(carried, FLOAT, None),
        ]
        outputs = [declare(still, BOOL, []), declare(y, FLOAT, None)]
        body = helper.make_graph(nodes, "body", inputs, outputs)
        return self.add("Loop", self.random.randint(0, 3), True, x, body=body)
