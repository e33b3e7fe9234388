"""Checks that each header compiles alone: the product's without exceptions or RTTI."""

import sys
from pathlib import Path

import jobs
import precompiled
import tree


def _job(header: Path, flags: list[str]) -> jobs.Job:
    compiler = ["g++", *flags, "-Werror"]
    if tree.is_product(header):
        compiler += ["-fno-exceptions", "-fno-rtti"]
    command = [*compiler, *precompiled.flags_for(header, compiler), "-fsyntax-only"]
    command += ["-include", str(header), "/dev/null"]
    return jobs.Job(str(header), command, tree.with_includes(header))


def main() -> int:
    flags = tree.compile_flags()
    return 0 if jobs.run_all("headers", [_job(path, flags) for path in tree.files("*.h")]) else 1


if __name__ == "__main__":
    sys.exit(main())
