"""What it costs to use each IR at all: compiling and linking the programs in clients/."""

import resource
import tempfile
from pathlib import Path

from contestants import ROOT, output_of

_LLVM = Path("/usr/lib/llvm-19")


def _flags(contestant: str, folder: Path) -> list[str]:
    if contestant == "mlir":
        return ["-isystem", str(_LLVM / "include")]
    (folder / "coco").symlink_to(ROOT)
    return [f"-I{folder}", *output_of("pkg-config", "--cflags", "absl_statusor").split()]


def _libraries(contestant: str, outputs: Path) -> list[str]:
    """The IR and its support library are static. Both take libc and libstdc++ from the system."""
    if contestant == "mlir":
        archives = [*sorted(_LLVM.glob("lib/libMLIR*.a")), _LLVM / "lib/libLLVMSupport.a"]
        return [*map(str, archives), str(_LLVM / "lib/libLLVMDemangle.a"), "-ltinfo", "-lz"]
    abseil = Path(output_of("pkg-config", "--variable=libdir", "absl_base").strip())
    archives = [outputs / "libir.a", outputs / "libcore.a", *sorted(abseil.glob("libabsl_*.a"))]
    return list(map(str, archives))


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(contestant: str, outputs: Path) -> tuple[float, float]:
    """Returns the CPU seconds to compile the client, and its stripped MB. It must also run."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compiler = ["g++", "-std=c++17", "-O2", "-DNDEBUG", *_flags(contestant, folder)]
        start = _children_seconds()
        output_of(*compiler, "-c", f"bench/clients/{contestant}.cc", "-o", folder / "client.o")
        seconds = _children_seconds() - start

        program = folder / "client"
        linker = ["g++", "-fuse-ld=lld", "-Wl,--gc-sections", "-s", "-o", str(program)]
        output_of(*linker, folder / "client.o", *_libraries(contestant, outputs))
        output_of(program)
        return seconds, program.stat().st_size / 1e6
