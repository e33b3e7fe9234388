"""Checks that a test calls every public function, by its qualified name.

The functions come from clang's syntax tree of the public headers. The calls are the symbols in the
tests' own unoptimised objects, so a call from another function of the library does not count,
unless that one is inline. What leaves no symbol, such as a constexpr or virtual function, must be
named in a test.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import buck
import jobs
import tree

_NODE = re.compile(r"^([| `-]*)(\w+) 0x\w+ (.*)")
_SCOPES = ("NamespaceDecl", "CXXRecordDecl")
_FUNCTIONS = ("FunctionDecl", "CXXMethodDecl")
# An op's hooks are called through its kind, by the cases that each op must have in test/cpu/cases.
_HOOKS = {"infer", "integers", "expand", "axis_map", "sliding_window", "weights", "work"}
_HOOKS |= {"coco_with_fields"}


@dataclass
class Scope:
    depth: int
    name: str
    is_open: bool  # Whether what is declared next is public.
    is_reachable: bool


def _syntax_tree() -> list[str]:
    program = "".join(f'#include "coco/{header}"\n' for header in tree.public_headers())
    command = ["clang++-22", *tree.compile_flags(), "-fsyntax-only", "-fno-color-diagnostics", "-"]
    command += ["-Xclang", "-ast-dump", "-Xclang", "-ast-dump-filter=coco"]
    return subprocess.check_output(command, input=program, text=True).splitlines()


def _public_functions() -> Iterator[tuple[str, bool]]:
    """Yields each qualified name, and whether a call may leave no symbol."""
    scopes: list[Scope] = []
    virtuals: set[str] = set()
    for line in _syntax_tree():
        node = _NODE.match(line)
        if not node:
            continue
        depth, kind, rest = len(node[1]), node[2], node[3]
        while scopes and scopes[-1].depth >= depth:
            scopes.pop()
        is_public = not scopes or (scopes[-1].is_open and scopes[-1].is_reachable)
        if kind == "AccessSpecDecl":
            scopes[-1].is_open = rest.endswith("public")
        elif kind in _SCOPES:
            words = re.sub(r" (definition|nested|external-linkage)\b", "", rest).split()
            is_reachable = is_public and words[-1] != "internal"
            is_reachable = is_reachable and "parent" not in words  # Defined outside its class.
            scopes.append(Scope(depth, words[-1], words[-2] != "class", is_reachable))
        elif not kind.endswith("TemplateDecl"):
            name = re.search(r" (operator[^ ]+|\w+) '", rest)
            marks = re.sub("'.*'", "", rest)
            is_own = not re.search(r"\b(implicit|parent|delete|default)\b", marks)
            is_own = is_own and not (
                name and name[1] in _HOOKS and "Context" not in scopes[-1].name
            )
            if kind in _FUNCTIONS and is_public and scopes and name and is_own:
                may_vanish = (
                    bool(re.search(r"\b(constexpr|virtual)\b", marks)) or name[1] in virtuals
                )
                if "virtual" in marks:
                    virtuals.add(name[1])
                yield "::".join([*(scope.name for scope in scopes), name[1]]), may_vanish
            scopes.append(Scope(depth, "", is_open=False, is_reachable=False))


def _symbols() -> str:
    """Returns the tests' symbols, without template arguments."""
    objects = buck.compile_jobs(buck.BuckFile())
    tests = [job for name, group in objects.items() if "test" in name for job in group]
    if not jobs.run_all("objects", tests):
        raise SystemExit(1)
    listing = subprocess.check_output(["nm", "-Cj", *(job.result for job in tests)], text=True)
    text = "\n".join({line for line in listing.splitlines() if "coco::" in line})
    text = text.replace("[abi:cxx11]", "").replace("operator<<", "operator««")
    for _ in range(8):
        text = re.sub(r" ?<[^<>\n]*>", "", text)
    return text.replace("««", "<<")


def main() -> int:
    functions = dict(_public_functions())
    symbols = _symbols()
    sources = "".join(path.read_text() for path in tree.files("test/*.cc", "test/*.h"))
    inlined = "".join(path.read_text() for path in tree.public_headers())
    faults = []
    for name, leaves_no_symbol in functions.items():
        last = re.escape(name.split("::")[-1])
        may_vanish = leaves_no_symbol or re.search(rf"ALWAYS_INLINE \S+ {last}\(", inlined)
        if f"{name}(" not in symbols and not (may_vanish and re.search(rf"\b{last}\b", sources)):
            faults.append(f"no test calls {name}")
    print(*faults, f"functions: {len(functions)}, {len(faults)} faults", sep="\n")
    return 1 if faults or not functions else 0


if __name__ == "__main__":
    sys.exit(main())
