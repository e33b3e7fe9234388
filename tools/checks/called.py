"""Checks that a test calls every public function, and each of its overloads.

The functions come from clang's syntax tree of the public headers. The calls are the symbols in the
tests' own unoptimised objects, so a call from another function of the library does not count,
unless that one is inline. A template is known by its qualified name alone. What leaves no symbol,
such as a constexpr or virtual function, must be named in a test.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import buck
import jobs
import tree

Node = dict[str, Any]

_SCOPES = ("NamespaceDecl", "CXXRecordDecl")
_FUNCTIONS = ("FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXConversionDecl")
_NOT_WRITTEN = ("isImplicit", "explicitlyDeleted", "explicitlyDefaulted")
# An op's hooks are called through its kind, by the cases that each op must have in test/cpu/cases.
_HOOKS = ("infer", "integers", "expand", "axis_map", "sliding_window", "weights", "work")


@dataclass(frozen=True)
class Function:
    name: str
    signature: str
    symbol: str | None  # None for a template.
    may_leave_no_symbol: bool


def _syntax_trees() -> list[Node]:
    program = "".join(f'#include "coco/{header}"\n' for header in tree.public_headers())
    command = ["clang++-22", *tree.compile_flags(), "-fsyntax-only", "-"]
    command += ["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=coco"]
    text = subprocess.check_output(command, input=program, text=True)
    trees: list[Node] = json.loads("[" + text.replace("\n}\n{", "\n},\n{") + "]")
    return trees


class Interface:
    """The public functions of the syntax trees."""

    def __init__(self, trees: list[Node]) -> None:
        self._nested_classes: dict[str, str] = {}  # The scope of each that is public, by its id.
        self.functions = {f for root in trees for f in self._functions_in(root, "", False)}

    def _functions_in(self, node: Node, scope: str, is_template: bool) -> Iterator[Function]:
        kind, name = node.get("kind", ""), node.get("name", "")
        if any(node.get(mark) for mark in _NOT_WRITTEN) or name == "internal":
            return
        if kind.endswith("TemplateDecl"):
            pattern = [n for n in node["inner"] if n["kind"] in (*_SCOPES, *_FUNCTIONS)][:1]
            for inner in pattern:
                yield from self._functions_in(inner, scope, True)
        elif kind in _SCOPES:
            self._nested_classes[node["id"]] = scope
            if "parentDeclContextId" in node:  # It is defined outside its class.
                if node.get("previousDecl") not in self._nested_classes:
                    return
                scope = self._nested_classes[node["previousDecl"]]
            for member in self._public_members(node):
                yield from self._functions_in(member, f"{scope}{name}::", is_template)
        elif kind in _FUNCTIONS and scope and "parentDeclContextId" not in node:
            if "internal::" in node["type"]["qualType"].partition("(")[2]:
                return  # Only the library has such an argument to give.
            attributes = {inner.get("kind") for inner in node.get("inner", [])}
            yield Function(
                scope + name.split("<")[0] if kind == "CXXConstructorDecl" else scope + name,
                node["type"]["qualType"],
                None if is_template else node["mangledName"],
                bool(node.get("constexpr") or node.get("virtual"))
                or bool(attributes & {"AlwaysInlineAttr", "OverrideAttr"}),
            )

    @staticmethod
    def _public_members(scope: Node) -> Iterator[Node]:
        is_open = scope.get("tagUsed") != "class"
        for member in scope.get("inner", []):
            name = member.get("name")
            is_hook = name == "coco_with_fields" or (name in _HOOKS and "bases" in scope)
            if member["kind"] == "AccessSpecDecl":
                is_open = member["access"] == "public"
            elif is_open and not is_hook:
                yield member


def _without_template_arguments(listing: str) -> str:
    text = "\n".join({line for line in listing.splitlines() if "coco::" in line})
    text = text.replace("[abi:cxx11]", "").replace("operator<<", "operator««")
    for _ in range(8):
        text = re.sub(r" ?<[^<>\n]*>", "", text)
    return text.replace("««", "<<")


def main() -> int:
    objects = buck.compile_jobs(buck.BuckFile())
    tests = [job for name, group in objects.items() if "test" in name for job in group]
    if not jobs.run_all("objects", tests):
        return 1
    listing = ["nm", "-j", *(str(job.result) for job in tests)]
    symbols = set(subprocess.check_output(listing, text=True).split())
    names = _without_template_arguments(subprocess.check_output([*listing, "-C"], text=True))
    sources = "".join(path.read_text() for path in tree.files("test/*.cc", "test/*.h"))
    words = set(re.findall(r"\w+", sources))

    def is_called(function: Function) -> bool:
        if function.symbol in symbols if function.symbol else f"{function.name}(" in names:
            return True
        return function.may_leave_no_symbol and function.name.split("::")[-1] in words

    functions = Interface(_syntax_trees()).functions
    faults = sorted(f"no test calls {f.name}: {f.signature}" for f in functions if not is_called(f))
    print(*faults, f"functions: {len(functions)}, {len(faults)} faults", sep="\n")
    return 1 if faults or not functions else 0


if __name__ == "__main__":
    sys.exit(main())
