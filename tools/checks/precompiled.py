"""Precompiles other projects' headers for g++, since parsing them is most of each file's cost.

A file gets only headers that it would include anyway, so no missing include is hidden.
"""

import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path

import jobs
import tree

_FOLDER = Path(".cache/precompiled")

# Each stands for the outside headers that it reaches. A file takes the first that it has all of.
_MODELS = [
    ["test/support/status.h", "ir/exec/backend.h"],
    ["test/support/status.h", "ir/graph/graph.h"],
    ["ir/exec/backend.h"],
    ["ir/graph/op.h"],
    ["core/status.h"],
]


@functools.cache
def _outside_headers(*files: Path) -> frozenset[str]:
    reached = {path for file in files for path in tree.with_includes(file)}
    names = {name for path in reached for name in tree.include_names(path)}
    return frozenset(name for name in names if name.startswith(("absl/", "gmock/", "gtest/")))


@functools.cache
def _precompile(headers: frozenset[str], compiler: tuple[str, ...]) -> Path:
    text = "".join(f"#include <{name}>\n" for name in sorted(headers))
    header = _FOLDER / (hashlib.sha256(repr((text, compiler)).encode()).hexdigest()[:16] + ".h")
    _FOLDER.mkdir(parents=True, exist_ok=True)
    header.write_text(text)
    command = [*compiler, "-c", "-x", "c++-header", str(header)]
    job = jobs.Job(str(header), command, [header], has_output=True)
    if not jobs.run_all("precompiled headers", [job]):
        raise SystemExit(1)
    compiled = header.with_suffix(".h.gch")
    compiled.unlink(missing_ok=True)
    compiled.symlink_to(job.result)
    return header


def headers_for(file: Path) -> frozenset[str]:
    """Returns the headers that are precompiled for `file`."""
    choices = (_outside_headers(*map(Path, model)) for model in _MODELS)
    return next((headers for headers in choices if headers <= _outside_headers(file)), frozenset())


def flags_for(file: Path, compiler: Sequence[str]) -> list[str]:
    """Returns what to add to `compiler`, a command with no files, to compile `file` sooner."""
    if not (headers := headers_for(file)):
        return []
    # The headers are on the default path, so commands that differ only in -I share the result.
    shared = tuple(word for word in compiler if not word.startswith("-I"))
    return ["-Winvalid-pch", "-include", str(_precompile(headers, shared))]
