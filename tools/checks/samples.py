"""Checks the fenced samples in the README and the manual, as docs/building.md describes.

samples.py COCO, where COCO is the built command.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import jobs
import tree

_CONTEXT = Path("test/docs/context.h")
_PROGRAM = Path(".cache/samples.cc")
_FORMATS = {"coco": "coco", "python": "py"}
_LANGUAGES = ["cpp", *_FORMATS, "cmake", "sh", "starlark", "text"]

_FENCE = re.compile(r"^( *)(`{3,}|~{3,})([^\n]*)\n(.*?)^ *\2$", re.MULTILINE | re.DOTALL)
_INCLUDE = re.compile(r"^#include .*", re.MULTILINE)
# A type or a function, from its name at column 0 to its closing brace there.
_DEFINITION = re.compile(
    r"^(?:(?:struct|class) \w+|[\w:<>*&]+ \w+\([^;{]*\)) [^;{\n]*\{\n.*?^\};?$",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Sample:
    page: Path
    line: int  # Of the first line inside the fence.
    language: str
    text: str


def _samples(page: Path) -> Iterator[Sample]:
    text = page.read_text()
    for fence in _FENCE.finditer(text):
        yield Sample(page, text.count("\n", 0, fence.start(4)) + 1, fence[3], fence[4])


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _as_cpp(sample: Sample) -> str:
    """Errors point at the page. A sample sees the definitions of earlier ones on its page."""

    def located(offset: int, text: str) -> str:
        line = sample.line + sample.text.count("\n", 0, offset)
        return f'#line {line} "{sample.page}"\n{text}\n'

    includes = [located(m.start(), m[0]) for m in _INCLUDE.finditer(sample.text)]
    definitions = [located(m.start(), m[0]) for m in _DEFINITION.finditer(sample.text)]
    body = located(0, _DEFINITION.sub(_blank, _INCLUDE.sub(_blank, sample.text)))
    namespace = re.sub(r"\W", "_", str(sample.page))
    return (
        f"{''.join(includes)}namespace {namespace} {{\n{''.join(definitions)}"
        f"absl::Status line_{sample.line}() {{\n{body}return absl::OkStatus();\n}}\n}}\n"
    )


def _compile(samples: list[Sample]) -> bool:
    flags = tree.compile_flags()
    _PROGRAM.write_text(f'#include "coco/{_CONTEXT}"\n' + "".join(map(_as_cpp, samples)))
    command = ["g++", *flags, "-Werror", "-Wno-unused", "-fsyntax-only", str(_PROGRAM)]
    return jobs.run_all("programs", [jobs.Job("C++", command, tree.with_includes(_PROGRAM))])


def _fault(sample: Sample, coco: str) -> str:
    if sample.language not in _LANGUAGES:
        return f"the fence's language is '{sample.language}', expected one of {_LANGUAGES}"
    if sample.language not in _FORMATS:
        return ""
    command = [coco, "verify", "--format", _FORMATS[sample.language], "-"]
    run = subprocess.run(command, input=sample.text, capture_output=True, text=True, check=False)
    return "" if run.returncode == 0 else f"`coco verify` fails:\n{run.stderr}"


def _version_faults(coco: str) -> Iterator[str]:
    version = re.findall(r'version = "(.*?)"', Path("MODULE.bazel").read_text())[0]
    if f'bazel_dep(name = "coco", version = "{version}")' not in Path("README.md").read_text():
        yield f"README.md: expected a bazel_dep on version {version}, as in MODULE.bazel"
    stated = subprocess.check_output([coco, "--version"], text=True).strip()
    if not stated.startswith(f"coco {version},"):
        yield f"`coco --version` says '{stated}', expected {version}, as in MODULE.bazel"


def main(coco: str) -> int:
    samples = [sample for page in tree.files("*.md") for sample in _samples(page)]
    faults = [f"{s.page}:{s.line - 1}: {fault}" for s in samples if (fault := _fault(s, coco))]
    faults += _version_faults(coco)
    print(*faults, f"samples: {len(samples)}, {len(faults)} faults", sep="\n")
    compiles = _compile([sample for sample in samples if sample.language == "cpp"])
    return 0 if compiles and not faults else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
