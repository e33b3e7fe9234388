"""Checks that each header compiles alone, and the product's without exceptions or RTTI."""

import sys
from pathlib import Path

import jobs
import precompiled
import tree


def _compiled_alone_by_buck() -> set[Path]:
    """Returns the headers that a source includes first, with no more precompiled before them."""
    sources = [source for source in tree.files("*.cc") if tree.is_product(source)]
    return {
        header
        for source in sources
        for header in tree.includes(source)[:1]
        if tree.include_names(source)[0].endswith(header.name)
        and precompiled.headers_for(header) == precompiled.headers_for(source)
    }


def _job(name: str, headers: list[Path], compiler: list[str], first: list[str]) -> jobs.Job:
    includes = [word for header in headers for word in ("-include", str(header))]
    inputs = sorted({path for header in headers for path in tree.with_includes(header)})
    return jobs.Job(name, [*compiler, *first, "-fsyntax-only", *includes, "/dev/null"], inputs)


def main() -> int:
    compiler = ["g++", *tree.compile_flags(), "-Werror"]
    headers = tree.files("*.h")
    work = [
        _job(str(header), [header], compiler, precompiled.flags_for(header, compiler))
        for header in sorted(set(headers) - _compiled_alone_by_buck())
    ]
    product = list(filter(tree.is_product, headers))
    work.append(_job("all headers", product, compiler, ["-fno-exceptions", "-fno-rtti"]))
    return 0 if jobs.run_all("headers", work) else 1


if __name__ == "__main__":
    sys.exit(main())
