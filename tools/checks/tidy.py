"""Runs clang-tidy on every source file, and through them on the headers."""

import sys
from pathlib import Path

import jobs
import tree

# The benchmark's peers need not be installed: their include prefixes, and where each would be.
_PEERS = {"mlir/": Path("/usr/lib/llvm-19/include/mlir"), "torch/": Path("/usr/include/torch")}


def _lacks_peer(source: Path) -> bool:
    absent = tuple(prefix for prefix, folder in _PEERS.items() if not folder.exists())
    return any(name.startswith(absent) for name in tree.include_names(source))


def _job(source: Path, flags: list[str]) -> jobs.Job:
    command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", str(source), "--", *flags]
    return jobs.Job(str(source), command, [Path(".clang-tidy"), *tree.with_includes(source)])


def main() -> int:
    flags = tree.compile_flags()
    work = []
    for source in tree.files("*.cc"):
        if _lacks_peer(source):
            print(f"{source}: skipped, because its peer is not installed")
        else:
            work.append(_job(source, flags))
    return 0 if jobs.run_all("sources", work) else 1


if __name__ == "__main__":
    sys.exit(main())
