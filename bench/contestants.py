"""coco and its peers: building them, and running their workloads."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
MIN_SECONDS = 0.1  # For each measurement whose workload does not fix its iterations.


@dataclass(frozen=True)
class Contestant:
    """A column of the table."""

    title: str
    target: str  # Empty if there is nothing to build.
    packages: tuple[str, ...] = ()  # From Debian, besides those that coco needs.

    def binary(self, outputs: Path) -> Path:
        return outputs / self.target.removeprefix("//").replace(":", "/")


MLIR_PACKAGES = ("lld", "libmlir-19-dev", "llvm-19-dev", "zlib1g-dev")

# Keyed by the first part of the workloads' names, as in "mlir_raw/churn".
CONTESTANTS = {
    "coco": Contestant("coco", "//bench:ir_bench"),
    "floor": Contestant("floor", "//bench/peers:floor"),
    "mlir_raw": Contestant("MLIR raw", "//bench/peers:mlir", MLIR_PACKAGES),
    "mlir": Contestant("MLIR", "//bench/peers:mlir", MLIR_PACKAGES),
    "classic": Contestant("classic", "//bench/peers:classic"),
    "torchscript": Contestant("TorchScript", "//bench/peers:torchscript", ("libtorch-dev",)),
    "onnxruntime": Contestant("ONNX Runtime", ""),
}


def output_of(*command: str | Path, folder: Path = ROOT) -> str:
    """Runs a command, and exits with all that it printed if it fails."""
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}{result.stderr}bench: failed: {' '.join(map(str, command))}")
    return result.stdout


def _run_aloud(command: list[str], folder: Path) -> None:
    if subprocess.run(command, cwd=folder, stdout=sys.stderr, check=False).returncode != 0:
        sys.exit("bench: could not build the contestants")


def install(packages: list[str]) -> None:
    """Installs those of Debian's packages that are missing, saying so first."""
    script = 'source tools/install.sh && install_debian "$@"'
    _run_aloud(["bash", "-c", script, "-", *packages], ROOT)


def build(contestants: list[Contestant], root: Path = ROOT) -> Path:
    """Builds them in the checkout at `root`, and returns the output folder."""
    install(sorted({package for each in contestants for package in each.packages}))
    targets = {each.target for each in contestants if each.target} | {"//:core", "//:ir"}
    _run_aloud(["tools/bazelw", "build", "--compilation_mode=opt", *sorted(targets)], root)
    return (root / "bazel-bin").resolve()  # Now, before a build with other flags moves the link.


def result_of(name: str, *command: str | Path) -> dict[str, Any]:
    """Runs the workload of that name once, and returns what Google Benchmark says of it."""
    output = output_of(
        *command,
        f"--benchmark_filter=^{name}(/|$)",
        f"--benchmark_min_time={MIN_SECONDS}",
        "--benchmark_format=json",
    )
    runs: list[dict[str, Any]] = json.loads(output)["benchmarks"] if output else []
    if len(runs) != 1:
        sys.exit(f"bench: expected one workload named {name}, found {len(runs)}")
    if runs[0].get("error_occurred"):
        sys.exit(f"bench: {name} failed: {runs[0]['error_message']}")
    return runs[0]


def run(contestant: str, workload: str, outputs: Path) -> dict[str, float]:
    """Runs one workload once. Returns its counters, and CPU nanoseconds per item as "time"."""
    result = result_of(f"{contestant}/{workload}", CONTESTANTS[contestant].binary(outputs))
    figures: dict[str, float] = {
        key: result[key] for key in ("bytes", "allocations") if key in result
    }
    if "items_per_second" in result:
        figures["time"] = 1e9 / result["items_per_second"]
    return figures


def compiler(binary: Path) -> str:
    """Reads it from the binary. Clang goes first, as its binaries also hold GCC's start-up code."""
    comments = output_of("readelf", "--string-dump=.comment", binary)
    found = re.search(r"clang version .+", comments) or re.search(r"GCC: .+", comments)
    return found[0] if found else "an unknown compiler"
