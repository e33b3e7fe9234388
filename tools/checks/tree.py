"""The source tree as the checks see it. Paths are relative to the root, where the checks run."""

import functools
import re
import runpy
import subprocess
from pathlib import Path
from typing import Any

_INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.MULTILINE)


@functools.cache
def targets() -> dict[str, Any]:
    """Returns the tables of targets.bzl by name."""
    return runpy.run_path("targets.bzl")


def files(*patterns: str) -> list[Path]:
    """Returns the files that match a git pathspec, committed or not, unless git ignores them."""
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "--", *patterns]
    paths = map(Path, subprocess.check_output(command, text=True).splitlines())
    return sorted(path for path in paths if path.exists())


def library_folders() -> list[Path]:
    return [Path(f) for library in targets()["LIBRARIES"].values() for f in library["folders"]]


def public_headers() -> list[Path]:
    return [path for path in files("core/*.h", "ir/*.h") if "internal" not in path.parts]


def is_product(path: Path) -> bool:
    return path.parts[0] in ("core", "ir")


@functools.cache
def include_names(path: Path) -> list[str]:
    """Returns what the file includes, as spelled."""
    return _INCLUDE.findall(path.read_text())


@functools.cache
def includes(path: Path) -> list[Path]:
    """Returns the project's files that the file includes directly."""
    return [
        candidate.resolve().relative_to(Path.cwd())
        for name in include_names(path)
        for candidate in (path.parent / name, Path(name.removeprefix("coco/")))
        if candidate.is_file()
    ]


@functools.cache
def with_includes(path: Path) -> list[Path]:
    """Returns the file and all of the project's files that compiling it reads."""
    found = [path]
    for file in found:
        found.extend(header for header in includes(file) if header not in found)
    return found


def compile_flags() -> list[str]:
    """Returns compile_flags.txt, after making the folder in which it finds "coco/..."."""
    prefix = Path(".cache/include/coco")
    prefix.mkdir(parents=True, exist_ok=True)
    for folder in ("core", "ir", "test"):
        if not (prefix / folder).is_symlink():
            (prefix / folder).symlink_to(f"../../../{folder}")
    return Path("compile_flags.txt").read_text().split()
