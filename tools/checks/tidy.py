"""Runs clang-tidy on every source file, and through them on the headers."""

import re
import sys
from pathlib import Path

import jobs
import tree

_JOINED = Path(".cache/tidy")

# The benchmark's peers need not be installed: their include prefixes, and where each would be.
_PEERS = {"mlir/": Path("/usr/lib/llvm-19/include/mlir"), "torch/": Path("/usr/include/torch")}


def _lacks_peer(source: Path) -> bool:
    absent = tuple(prefix for prefix, folder in _PEERS.items() if not folder.exists())
    return any(name.startswith(absent) for name in tree.include_names(source))


def _group_of(source: Path) -> Path:
    """Returns the folder that Bazel compiles as one file, or else the source."""
    tests = [Path("test", name) for name in [*tree.targets()["TESTS"], "support"]]
    return next((f for f in [*tree.library_folders(), *tests] if f in source.parents), source)


def _job(group: Path, sources: list[Path], flags: list[str]) -> jobs.Job:
    """Joins the sources, since some checks look at the main file alone."""
    lines: list[tuple[str, str]] = []  # Each line's origin and text.
    included: set[str] = set()
    for source in sources:
        own = source.read_text().splitlines()
        lines += [(f"{source}:{n}", "" if s in included else s) for n, s in enumerate(own, 1)]
        included.update(line for line in own if line.startswith("#include"))
    joined = _JOINED / ("_".join(group.parts) + ".cc")
    joined.write_text("".join(text + "\n" for _, text in lines))

    def explain(output: str) -> str:
        return re.sub(rf"\S*{joined}:(\d+)", lambda m: lines[int(m[1]) - 1][0], output)

    command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", str(joined), "--", *flags]
    command.append(f"-iquote{sources[0].parent}")
    inputs = {path for source in sources for path in tree.with_includes(source)}
    return jobs.Job(str(group), command, [Path(".clang-tidy"), *sorted(inputs)], explain=explain)


def main() -> int:
    flags = tree.compile_flags()
    _JOINED.mkdir(parents=True, exist_ok=True)
    groups: dict[Path, list[Path]] = {}
    for source in tree.files("*.cc"):
        if _lacks_peer(source):
            print(f"{source}: skipped, because its peer is not installed")
        else:
            groups.setdefault(_group_of(source), []).append(source)
    work = [_job(group, sources, flags) for group, sources in groups.items()]
    return 0 if jobs.run_all("folders and sources", work) else 1


if __name__ == "__main__":
    sys.exit(main())
