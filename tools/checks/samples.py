"""Checks the fenced samples in the README and the manual, as docs/contributing.md says.

samples.py COCO TUTORIAL, which are the built command and the built examples/tutorial.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import jobs
import tree

_CONTEXT = Path("test/docs/context.h")
_PROGRAM = Path(".cache/samples.cc")
_TUTORIAL = Path("docs/tutorial.md")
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


def _tutorial_faults(coco: str, tutorial: str) -> Iterator[str]:
    folder = Path("examples/tutorial")
    with tempfile.NamedTemporaryFile(suffix=".onnx") as model:
        subprocess.run([coco, "convert", folder / "net.py", model.name], check=True)
        output = subprocess.check_output([tutorial, model.name], text=True)
    wholes = {
        "cpp": (folder / "tutorial.cc").read_text(),
        "python": (folder / "net.py").read_text(),
        "text": output,
    }
    for sample in _samples(_TUTORIAL):
        whole = wholes.get(sample.language, sample.text)
        if " ".join(sample.text.split()) not in " ".join(whole.split()):
            yield f"{_TUTORIAL}:{sample.line - 1}: {folder} does not hold or print this"


def _anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", _FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def _link_faults(page: Path) -> Iterator[str]:
    prose = re.sub(r"`[^`]*`", "", _FENCE.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in _anchors(target)):
            yield f"{page}: the link to {path}#{anchor} leads nowhere"


def _version_faults(coco: str) -> Iterator[str]:
    version = re.findall(r'version = "(.*?)"', Path("MODULE.bazel").read_text())[0]
    if f'bazel_dep(name = "coco", version = "{version}")' not in Path("README.md").read_text():
        yield f"README.md: expected a bazel_dep on version {version}, as in MODULE.bazel"
    stated = subprocess.check_output([coco, "--version"], text=True).strip()
    if not stated.startswith(f"coco {version},"):
        yield f"`coco --version` says '{stated}', expected {version}, as in MODULE.bazel"


def main(coco: str, tutorial: str) -> int:
    samples = [sample for page in tree.files("*.md") for sample in _samples(page)]
    faults = [f"{s.page}:{s.line - 1}: {fault}" for s in samples if (fault := _fault(s, coco))]
    faults += _tutorial_faults(coco, tutorial)
    faults += [fault for page in tree.files("*.md") for fault in _link_faults(page)]
    faults += _version_faults(coco)
    print(*faults, f"samples: {len(samples)}, {len(faults)} faults", sep="\n")
    compiles = _compile(
        [sample for sample in samples if sample.language == "cpp" and sample.page != _TUTORIAL]
    )
    return 0 if compiles and not faults else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
