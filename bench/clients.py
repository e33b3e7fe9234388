"""What it costs to use each IR at all: compiling and linking the programs in clients/."""

import resource
import tempfile
from pathlib import Path

import callgrind
from contestants import ROOT, output_of

_LLVM = Path("/usr/lib/llvm-19")


def _compilation(contestant: str, root: Path, folder: Path) -> list[str]:
    """The command that makes `folder`/client.o, from the headers of the checkout at `root`."""
    flags = ["-isystem", str(_LLVM / "include")]
    if contestant == "coco":
        (folder / "coco").symlink_to(root)
        flags = [f"-I{folder}", *output_of("pkg-config", "--cflags", "absl_statusor").split()]
    files = ["-c", f"bench/clients/{contestant}.cc", "-o", str(folder / "client.o")]
    return ["g++", "-std=c++17", "-O2", "-DNDEBUG", *flags, *files]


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


def instructions(root: Path) -> int:
    """Those that it takes to compile coco's client."""
    with tempfile.TemporaryDirectory() as name:
        return callgrind.of_command(*_compilation("coco", root, Path(name)))


def measure(contestant: str, outputs: Path, root: Path = ROOT) -> tuple[float, float]:
    """Returns the CPU seconds to compile the client, and its stripped MB. It must also run."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compilation = _compilation(contestant, root, folder)
        start = _children_seconds()
        output_of(*compilation)
        seconds = _children_seconds() - start

        program = folder / "client"
        linker = ["g++", "-fuse-ld=lld", "-Wl,--gc-sections", "-s", "-o", str(program)]
        output_of(*linker, folder / "client.o", *_libraries(contestant, outputs))
        output_of(program)
        return seconds, program.stat().st_size / 1e6
