"""Checks that each header compiles alone: the product's without exceptions or RTTI."""

import sys
from pathlib import Path

import jobs
import tree


def _job(header: Path, flags: list[str]) -> jobs.Job:
    command = ["g++", *flags, "-Werror", "-fsyntax-only", "-include", str(header), "/dev/null"]
    if tree.is_product(header):
        command += ["-fno-exceptions", "-fno-rtti"]
    return jobs.Job(str(header), command, tree.with_includes(header))


def main() -> int:
    flags = tree.compile_flags()
    return 0 if jobs.run_all("headers", [_job(path, flags) for path in tree.files("*.h")]) else 1


if __name__ == "__main__":
    sys.exit(main())
