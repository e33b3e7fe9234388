"""What a file holds besides plain operators. LiteRT's own schema reads the copies."""

import io
import re
import zipfile
from typing import Any

import lite
import numpy as np
from lite import Coco, Net, RefusalError, expect, expect_same, schema

X = [np.linspace(-2, 2, 6, dtype="f4").reshape(2, 3)]


def plain(value: Any) -> Any:
    """A table of the schema, in a form that can be compared."""
    if hasattr(value, "__dict__"):
        return type(value).__name__, {name: plain(field) for name, field in vars(value).items()}
    return [plain(item) for item in value] if isinstance(value, list | np.ndarray) else value


def chain(*names: str) -> Net:
    net = Net()
    x = net.input([2, 3], "f4")
    for name in names:
        y = net.tensor([2, 3], "f4")
        net.add(name, [x], [y])
        x = y
    net.graph.outputs = [x]
    return net


def metadata(data: bytes) -> dict[bytes, bytes]:
    model = lite.unpack(data)
    return {entry.name: bytes(model.buffers[entry.buffer].data) for entry in model.metadata}


def check_every_name(coco: Coco) -> None:
    net = Net()
    for name in lite.CODES:
        net.add(name, [], [])
    data = lite.pack(net.model)
    printed = re.findall(r"tflite\.(\w+)[.(]", coco("print", coco.put("in.tflite", data)))
    expect(printed == ["custom" if name == "CUSTOM" else name for name in lite.CODES], f"{printed}")
    expect(lite.operators(coco.copy(data)) == list(lite.CODES), "the copy has other operators")


def check_every_table_of_options(coco: Coco) -> None:
    """Each field gets a value. The schema's packer says which ones are lists, and which strings."""
    net = Net()
    for table in (*vars(schema.BuiltinOptions), *vars(schema.BuiltinOptions2)):
        if not table.endswith("Options"):
            continue
        fields, reader = {}, getattr(schema, table)
        for i, (name, default) in enumerate(vars(getattr(schema, f"{table}T")()).items()):
            is_list = hasattr(reader, f"{name[0].upper()}{name[1:]}Length")
            number = not default if isinstance(default, bool) else i + 4
            fields[name] = [1, 0, 1] if is_list else "text" if default is None else number
        net.add("SVDF", [], [], table.removesuffix("Options"), **fields)
    data = lite.pack(net.model)
    ops = [lite.unpack(file).subgraphs[0].operators for file in (data, coco.copy(data))]
    for old, new in zip(*ops, strict=True):
        tables = [plain([op.builtinOptions, op.builtinOptions2]) for op in (old, new)]
        expect(tables[0] == tables[1], f"{tables[0]} became {tables[1]}")


def check_every_type(coco: Coco) -> None:
    net = Net()
    types = [number for name, number in vars(schema.TensorType).items() if name.isupper()]
    for number in types:
        net.graph.tensors[net.input([2], "f4")].type = number
    net.graph.outputs = net.graph.inputs
    printed = coco("print", coco.put("in.tflite", lite.pack(net.model)))
    want = "f32 f16 i32 u8 i64 string bool i16 c64 i8 f64 c128 u64 opaque opaque u32 u16 i4 bf16 i2"
    got = re.findall(r"%t\d+: (\w+)", printed)
    expect(got == [*want.split(), "u4", "f8e4m3fn", "f8e5m2"], f"the types are {got}")
    copy = lite.unpack(coco.copy(lite.pack(net.model))).subgraphs[0]
    expect([t.type for t in copy.tensors] == types, "the copy has other types")


def check_custom_operator_and_state(coco: Coco) -> None:
    net = Net()
    x, y = net.input([1, 4], "i1", (0.5, 3)), net.tensor([1, 2], "i2", (0.25, 0))
    weight = net.constant(np.ones([2, 4]), "i1", ([0.1, 0.2], [0, 0], 0))
    state = net.tensor([1, 8], "i2", (0.125, 0), isVariable=True)
    words = net.tensor(
        [2], "f4", buffer=net.buffer(np.array([2, 16, 17, 19], "i4").tobytes() + b"abc")
    )
    net.graph.tensors[words].type = schema.TensorType.STRING
    op = net.add('my "op"\n', [x, -1, weight, state, words], [y])
    op.customOptions, op.mutatingVariableInputs = [0, 255, 7], [False, False, False, True, False]
    op.intermediates = [net.tensor([0], "i2", (2.0, 1))]
    net.graph.outputs = [y]

    def describe(data: bytes) -> Any:
        model = lite.unpack(data)
        (op,) = model.subgraphs[0].operators
        indices = [i for i in (*op.inputs, *op.outputs, *op.intermediates) if i >= 0]
        tensors = [model.subgraphs[0].tensors[i] for i in indices]
        return plain(
            [model.operatorCodes[0], op.customOptions, op.mutatingVariableInputs, op.inputs[1]]
            + [[t.name, t.type, t.shape, t.isVariable, t.quantization] for t in tensors]
            + [model.buffers[t.buffer].data for t in tensors]
        )

    data = lite.pack(net.model)
    expect(describe(coco.copy(data)) == describe(data), f"it became {describe(coco.copy(data))}")


def signatures_of(data: bytes) -> dict[str, object]:
    return lite.Interpreter(model_content=data).get_signature_list()


def check_subgraphs_and_signatures(coco: Coco) -> None:
    net = Net()
    x, y = net.input([], "f4"), net.tensor([], "f4")
    net.add("WHILE", [x], [y], "While", condSubgraphIndex=1, bodySubgraphIndex=2)
    net.graph.outputs = [y]
    for name, constant, dtype in (("LESS", 100, "b1"), ("MUL", 3, "f4")):
        net.begin_subgraph()
        net.graph.outputs = [net.tensor([], dtype)]
        net.add(name, [net.input([], "f4"), net.constant(constant, "f4")], net.graph.outputs)
    port = schema.TensorMapT
    net.model.signatureDefs = [
        schema.SignatureDefT([port("start", x)], [port("end", y)], "loop", 0),
        schema.SignatureDefT([port("a.b", 1)], [port("c", 0)], "triple", 2),
    ]
    copy = coco.copy(lite.pack(net.model))
    two = [np.array(2, "f4")]
    expect_same("the copy", [np.array(162, "f4")], lite.run_micro(copy, two))
    signatures, _ = lite.isolated(signatures_of, copy)
    want = {"loop": {"inputs": ["start"], "outputs": ["end"]}}
    want["triple"] = {"inputs": ["a.b"], "outputs": ["c"]}
    expect(signatures == want, f"the signatures are {signatures}")
    expect(coco.make("out.tflite", "opt", "copy.tflite") == copy, "opt changes it")
    try:
        coco.make("out.tflite", "lower", "copy.tflite", "--target=tflite")
    except RefusalError as refusal:
        expect("WHILE may call the other subgraphs" in str(refusal), str(refusal))
    else:
        expect(False, "a WHILE is written without its body")


def check_metadata_and_labels(coco: Coco) -> None:
    net = chain("SIN")
    net.model.metadata = [schema.MetadataT("notes", net.buffer(bytes(range(256))))]
    file = io.BytesIO(lite.pack(net.model))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("labels.txt", "cat\ndog\n")
        archive.writestr("more.txt", "bird\n")
    copy = coco.copy(file.getvalue())
    expect(metadata(copy) == {b"notes": bytes(range(256))}, "the metadata has changed")
    archive = zipfile.ZipFile(io.BytesIO(copy))
    expect(
        archive.read("labels.txt") + archive.read("more.txt") == b"cat\ndog\nbird\n", "no labels"
    )
    stated = int.from_bytes(copy[-6:-2], "little")
    expect(copy[stated : stated + 4] == b"PK\1\2", "the archive's offsets are not the file's")


def check_stored_plan(coco: Coco) -> None:
    net = chain("NEG", "RELU", "RELU", "SIN")
    net.graph.tensors.reverse()
    for op in net.graph.operators:
        op.inputs, op.outputs = [4 - op.inputs[0]], [4 - op.outputs[0]]
    net.graph.inputs, net.graph.outputs = [4], [0]
    offsets = np.array([1, 0, 5, 128, 96, 64, 32, 0], "i4")
    net.model.metadata = [
        schema.MetadataT("OfflineMemoryAllocation", net.buffer(offsets.tobytes()))
    ]
    copy = coco.copy(lite.pack(net.model))
    plan = np.frombuffer(metadata(copy)[b"OfflineMemoryAllocation"], "i4")[3:]
    places = {
        t.name: place for t, place in zip(lite.unpack(copy).subgraphs[0].tensors, plan, strict=True)
    }
    expect(places == {f"t{i}".encode(): 32 * i for i in range(5)}, f"the plan is {places}")
    changed = coco.make("out.tflite", "opt", "copy.tflite")
    expect(not metadata(changed) and "operators have changed" in coco.warnings, "the plan stays")


def check_narrow_and_sparse_weights(coco: Coco) -> None:
    """The weight is [4,8] in blocks of [1,4], of which rows 0 and 2 have one, and row 3 two."""
    values = np.arange(1, 17)
    dense = np.zeros([4, 8], "f4")
    dense[0, 4:], dense[2, :4], dense[3] = values[:4], values[4:8], values[8:]
    x = [np.arange(8, dtype="f4").reshape(1, 8)]
    for dtype in ("f2", "f4"):
        net = Net()
        level, index = schema.DimensionMetadataT, schema.Uint16VectorT
        levels = [
            level(0, 4),
            level(1, 0, 2, index([0, 1, 1, 2, 4]), 2, index([1, 0, 0, 1])),
            level(0, 4),
        ]
        stored = net.buffer(values.astype(dtype).tobytes())
        weight = net.tensor([4, 8], dtype, buffer=stored)
        net.graph.tensors[weight].sparsity = schema.SparsityParametersT([0, 1, 2], [1], levels)
        for name, result in (("DENSIFY", "f2"), ("DEQUANTIZE", "f4")) if dtype == "f2" else ():
            net.add(name, [weight], [weight := net.tensor([4, 8], result)])
        net.graph.outputs = [net.tensor([1, 4], "f4")]
        net.add("FULLY_CONNECTED", [net.input([1, 8], "f4"), weight, -1], net.graph.outputs)
        data = lite.pack(net.model)
        copy = coco.copy(data)
        expect_same("coco run", [x[0] @ dense.T], coco.run("original.tflite", x))
        expect_same("the copy", [x[0] @ dense.T], lite.run_litert(copy, x))
        expect(lite.operators(copy) == lite.operators(data), f"the copy has {lite.operators(copy)}")
        sizes = [len(buffer.data) for buffer in lite.unpack(copy).buffers[1:]]
        expect(sizes == [16 * np.dtype(dtype).itemsize], f"the copy's buffers take {sizes}")


def check_scales_of_ports(coco: Coco) -> None:
    """No op states these scales, and the first RESHAPE changes nothing else."""
    net = Net()
    x = net.input([6], "i1", (0.5, 3))
    for name, operand in (("RESHAPE", [6]), ("RESHAPE", [2, 3]), ("TRANSPOSE", [1, 0])):
        y = net.tensor(operand if name == "RESHAPE" else [3, 2], "i1", (0.25, -4))
        net.add(name, [x, net.constant(operand)], [y])
        x = y
    net.graph.outputs = [x]
    coco.put("in.tflite", lite.pack(net.model))
    for words, want in ((["opt"], [3, -4]), (["convert", "--inputs=t1", "--outputs=t3"], [-4, -4])):
        graph = lite.unpack(coco.make("out.tflite", *words, "in.tflite")).subgraphs[0]
        scales = [graph.tensors[i].quantization for i in (*graph.inputs, *graph.outputs)]
        points = [scale and scale.zeroPoint[0] for scale in scales]
        expect(points == want, f"after {words[0]}, the zero points are {points}")


def check_open_sizes(coco: Coco) -> None:
    """As Keras flattens a batch of any size."""
    net = Net()
    x = net.input([4, 2, 3], "f4", shapeSignature=[-1, 2, 3])
    sizes, batch, shape = net.tensor([3], "i4"), net.tensor([], "i4"), net.tensor([2], "i4")
    net.graph.outputs = [net.tensor([4, 6], "f4", shapeSignature=[-1, 6])]
    net.add("SHAPE", [x], [sizes], "Shape", outType=2)
    bounds = [net.constant([number]) for number in (0, 1, 1)]
    net.add("STRIDED_SLICE", [sizes, *bounds], [batch], "StridedSlice", shrinkAxisMask=1)
    net.add("PACK", [batch, net.constant(6)], [shape], "Pack", valuesCount=2)
    net.add("RESHAPE", [x, shape], net.graph.outputs)
    data = lite.pack(net.model)
    copy = coco.copy(data)
    expect(lite.operators(copy) == lite.operators(data), f"the copy has {lite.operators(copy)}")
    expect("f32[batch,6]" in coco("print", "copy.tflite"), "the batch is lost")
    expect("f32[4,6]" in coco("run", "copy.tflite"), "the default size is not used")
    expect("f32[7,6]" in coco("run", "copy.tflite", "--dim=batch=7"), "--dim is not used")
    for size, run in ((4, lite.run_micro), (7, lite.run_litert)):
        values = np.arange(size * 6, dtype="f4")
        expect_same("the copy", [values.reshape(size, 6)], run(copy, [values.reshape(size, 2, 3)]))
    fixed = coco.make("out.tflite", "lower", "copy.tflite", "--target=tflite-micro")
    shapes = [(list(t.shape), t.shapeSignature) for t in lite.unpack(fixed).subgraphs[0].tensors]
    expect(shapes[0] == ([4, 2, 3], None), f"for Micro, the shapes are {shapes}")


def check_alignment_and_large_offsets(coco: Coco) -> None:
    """A file over 2 GB has its weights after the FlatBuffer. Here they are at an odd byte."""
    net = chain()
    weight = net.tensor([3], "f4", buffer=1)
    net.model.buffers.append(schema.BufferT(None, 1001, 12))
    net.graph.outputs = [net.tensor([2, 3], "f4")]
    net.add("MUL", [0, weight], net.graph.outputs)
    values = np.array([2, 3, 5], "f4")
    copy = coco.copy(lite.pack(net.model).ljust(1001, b"\0") + values.tobytes())
    expect_same("the copy", [X[0] * values], lite.run_micro(copy, X))
    expect(copy.index(values.tobytes()) % 16 == 0, "the weight is not aligned")


CHECKS = {name: check for name, check in globals().items() if name.startswith("check_")}
