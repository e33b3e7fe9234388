"""coco and its peers: building them, and running their workloads."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MIN_SECONDS = 0.1  # For each measurement whose workload does not fix its iterations.


@dataclass(frozen=True)
class Contestant:
    """A column of the table."""

    title: str
    target: str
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
}


def output_of(*command: str | Path) -> str:
    """Runs a command, and exits with all that it printed if it fails."""
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}{result.stderr}compare: failed: {' '.join(map(str, command))}")
    return result.stdout


def build(contestants: list[Contestant]) -> Path:
    """Installs the missing packages, saying so first, and builds. Returns the output folder."""
    packages = sorted({package for each in contestants for package in each.packages})
    targets = sorted({each.target for each in contestants} | {"//:core", "//:ir"})
    install = ["bash", "-c", 'source tools/install.sh && install_debian "$@"', "-", *packages]
    for command in (install, ["tools/bazelw", "build", "--compilation_mode=opt", *targets]):
        if subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode != 0:
            sys.exit("compare: could not build the contestants")
    return (ROOT / "bazel-bin").resolve()  # Now, before a build with other flags moves the link.


def run(contestant: str, workload: str, outputs: Path) -> dict[str, float]:
    """Runs one workload once. Returns its counters, and CPU nanoseconds per item as "time"."""
    name = f"{contestant}/{workload}"
    output = output_of(
        CONTESTANTS[contestant].binary(outputs),
        f"--benchmark_filter=^{name}(/|$)",
        f"--benchmark_min_time={MIN_SECONDS}",
        "--benchmark_format=json",
    )
    runs = json.loads(output)["benchmarks"] if output else []
    if len(runs) != 1:
        sys.exit(f"compare: expected one workload named {name}, found {len(runs)}")
    result = runs[0]
    if result.get("error_occurred"):
        sys.exit(f"compare: {name} failed: {result['error_message']}")
    figures = {key: float(result[key]) for key in ("bytes", "allocations") if key in result}
    if "items_per_second" in result:
        figures["time"] = 1e9 / result["items_per_second"]
    return figures


def compiler(binary: Path) -> str:
    """Reads it from the binary. Clang goes first, as its binaries also hold GCC's start-up code."""
    comments = output_of("readelf", "--string-dump=.comment", binary)
    found = re.search(r"clang version .+", comments) or re.search(r"GCC: .+", comments)
    return found[0] if found else "an unknown compiler"
