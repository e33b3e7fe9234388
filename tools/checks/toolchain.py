"""Checks what only a compiler or a linker can show, with the files of test/toolchain.

toolchain.py LIBRARY..., the static libraries of :ir and :core.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tree

_FOLDER = Path("test/toolchain")
_BEFORE = """#include "coco/ir/ops/activation.h"
#include "coco/ir/rewrite/rewriter.h"
#define NAME static constexpr char kName[] = "acme.Mine"
"""
_USE = "bool use(coco::Builder& b) { return coco::isa<Mine>(b.create<Mine>()); }"
_DANGLING = "auto f() { auto s = coco::Tensor::scalar(1.0F).values<float>(); return s[0]; }"


def _errors(compiler: str, program: str, flags: list[str]) -> list[str]:
    command = [compiler, *flags, "-fsyntax-only", "-Werror=return-type", "-"]
    run = subprocess.run(command, input=program, capture_output=True, text=True, check=False)
    return re.findall(r"\berror: .*", run.stderr)


def _refusal_faults(flags: list[str]) -> Iterator[str]:
    cases = [
        case.split("\n", 1) for case in (_FOLDER / "refusals.txt").read_text().split("== ")[1:]
    ]
    trials = [
        (compiler, reason, _BEFORE + code + (_USE if "Mine" in code else ""), flags)
        for compiler in ("g++", "clang++-22")
        for reason, code in cases
    ]
    trials.append(("clang++-22", "destroyed", _BEFORE + _DANGLING, [*flags, "-Werror=dangling"]))
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda trial: _errors(trial[0], trial[2], trial[3]), trials)
    for (compiler, reason, program, _), errors in zip(trials, results, strict=True):
        if len(errors) != 1 or reason not in errors[0].replace("\\'", "'"):
            yield f"{compiler} gave {errors}, expected one error with '{reason}', for:\n{program}"


def _shared_library_faults(flags: list[str], libraries: list[str]) -> Iterator[str]:
    packages = ["absl_statusor", "absl_flat_hash_map", "absl_str_format"]
    abseil = subprocess.check_output(["pkg-config", "--libs", *packages], text=True).split()
    compiler = ["g++", *flags, "-O1", "-DNDEBUG", "-fvisibility=hidden"]
    with tempfile.TemporaryDirectory() as folder:
        plugin, host = f"{folder}/plugin.so", f"{folder}/host"
        whole = ["-xnone", plugin, "-Wl,--whole-archive", *libraries, "-Wl,--no-whole-archive"]
        for command in (
            [*compiler, "-fPIC", "-shared", str(_FOLDER / "plugin.cc"), "-o", plugin],
            [*compiler, str(_FOLDER / "host.cc"), *whole, *abseil, "-o", host],
            [host],
        ):
            if subprocess.run(command, check=False).returncode != 0:
                yield "failed: " + " ".join(command)
                return


def main(libraries: list[str]) -> int:
    flags = tree.compile_flags()
    faults = [*_refusal_faults(flags), *_shared_library_faults(flags, libraries)]
    print(*faults, f"{len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
