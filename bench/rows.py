"""The rows of the comparison, and their targets."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Row:
    """A workload, the peers that run it, and what coco must reach."""

    name: str
    peers: tuple[str, ...]
    speedups: dict[str, float] = field(default_factory=dict)  # At least this, over that peer.
    figure: str = "time"  # Or a counter, which does not vary between rounds.
    limit: float | None = None  # At most this.

    @property
    def contestants(self) -> tuple[str, ...]:
        return ("coco", *self.peers)

    @property
    def main_peer(self) -> str:
        return "mlir" if "mlir" in self.peers else self.peers[0]

    @property
    def is_counted(self) -> bool:
        """Whether it is a timed workload that needs nothing but coco's own binary."""
        return self.figure == "time" and self.name not in ("client_compile", "real_model")


ALL_PEERS = ("floor", "mlir_raw", "mlir", "classic")
NO_RAW = ("floor", "mlir", "classic")  # Where no op is made, raw MLIR is just MLIR.

ROWS = (
    Row("build_named", ("mlir",), {"mlir": 10}),
    Row("clone_named", ("mlir",), {"mlir": 10}),
    Row("teardown_named", ("mlir",), {"mlir": 10}),
    Row("churn_named", ("mlir",), {"mlir": 10}),
    Row("bytes_per_named_op", ("mlir",), figure="bytes", limit=200),
    Row("churn_named_growth", ("mlir",), figure="bytes", limit=0),
    Row("churn", ALL_PEERS, {"mlir": 10, "mlir_raw": 4}),
    Row("churn_live", ALL_PEERS, {"mlir": 3.5}),
    Row("churn_builder", ("mlir",), {"mlir": 5}),
    Row("build_1k", ALL_PEERS, {"mlir": 14}),
    Row("build", ALL_PEERS, {"mlir": 14}),
    Row("build_1m", ALL_PEERS, {"mlir": 14}),
    Row("build_cold", ALL_PEERS, {"mlir": 3}),
    Row("teardown", NO_RAW, {"mlir": 50}),
    Row("walk", NO_RAW, {"mlir": 2}),
    Row("walk_aged", NO_RAW, {"mlir": 1}),
    Row("replace", ALL_PEERS, {"mlir": 8}),
    Row("rewrite", ("mlir",), {"mlir": 20}),
    Row("clone", NO_RAW, {"mlir": 12}),
    Row("cse", ("mlir",), {"mlir": 8}),
    Row("dce", ("mlir",), {"mlir": 3}),
    Row("verify", ("mlir",), {"mlir": 8}),
    Row("print", ("mlir",), {"mlir": 10}),
    Row("parse", ("mlir",), {"mlir": 10}),
    Row("export_onnx", ("mlir",), limit=1000),
    Row("import_onnx", ("mlir",)),
    Row("export_tflite", ("mlir",)),
    Row("import_tflite", ("mlir",)),
    Row("real_model", ("onnxruntime",)),
    Row("module_from_graphs", ("torchscript",), {"torchscript": 3}),
    Row("module_from_source", ("torchscript",), {"torchscript": 10}),
    Row("define_1000", ("torchscript",), {"torchscript": 8}),
    Row("call", ("torchscript",), {"torchscript": 4}),
    Row("bytes_per_op", NO_RAW, figure="bytes", limit=128),
    Row("churn_allocations", ALL_PEERS, figure="allocations", limit=0),
    Row("client_compile", ("mlir",), {"mlir": 2}),
    Row("client_size", ("mlir",), figure="megabytes", limit=0.5),
)
