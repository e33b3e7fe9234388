"""Evaluates BUCK, then compiles and links what it declares, and runs its tests. This is not Buck2.

A target sees only the headers and libraries that BUCK gives it, so a missing one fails here too.
"""

import functools
import runpy
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jobs
import precompiled
import tree

_HEADER_TREES = Path(".cache/buck")
_TEST_FLAGS = ["--gtest_brief=1", "--gtest_filter=-Long*"]  # As for the sanitizers in .bazelrc.
# Bazel runs every case. Here every fourth shows that a program works and finds its data.
_TEST_SHARD = ["GTEST_TOTAL_SHARDS=4", "GTEST_SHARD_INDEX=0"]


@dataclass
class Target:
    rule: str
    srcs: Sequence[str] = ()
    deps: Sequence[str] = ()
    headers: dict[Path, Path] = field(default_factory=dict)  # From the file to its include name.
    flags: Sequence[str] = ()


class BuckFile:
    """BUCK's targets. Each rule accepts only attributes that the Buck2 prelude is known to have."""

    def __init__(self) -> None:
        self.targets: dict[str, Target] = {}
        self._scope: dict[str, Any] = {
            "load": self._load,
            "glob": self._glob,
            "cxx_library": self._cxx_library,
            "cxx_binary": self._cxx_binary,
            "cxx_test": self._cxx_test,
        }
        exec(compile(Path("BUCK").read_text(), "BUCK", "exec"), self._scope)

    def closure(self, name: str) -> list[str]:
        """Returns the target and all that it depends on."""
        found = [name]
        for target in found:
            deps = (label.removeprefix("//:") for label in self.targets[target].deps)
            found.extend(dep for dep in deps if dep not in found)
        return found

    def _load(self, label: str, *names: str) -> None:
        if label == "@prelude//third-party:pkgconfig.bzl":
            module = {"external_pkgconfig_library": self._pkgconfig_library}
        else:
            module = runpy.run_path(label.replace(":", "/").lstrip("/"))
        self._scope.update({name: module[name] for name in names})

    @staticmethod
    def _glob(patterns: list[str]) -> list[str]:
        return sorted(str(path) for pattern in patterns for path in Path().glob(pattern))

    def _pkgconfig_library(self, *, name: str) -> None:
        self.targets[name] = Target("pkgconfig")

    def _cxx_library(
        self,
        *,
        name: str,
        srcs: list[str],
        header_namespace: str,
        exported_headers: list[str],
        exported_deps: list[str],
        compiler_flags: Sequence[str] = (),
        visibility: Sequence[str] = (),
    ) -> None:
        del visibility  # There is one package, so it cannot matter.
        names = {Path(header): Path(header_namespace, header) for header in exported_headers}
        self.targets[name] = Target("library", srcs, exported_deps, names, compiler_flags)

    def _cxx_binary(
        self, *, name: str, srcs: list[str], headers: list[str], deps: list[str]
    ) -> None:
        self.targets[name] = Target("binary", srcs, deps, {Path(h): Path(h) for h in headers})

    def _cxx_test(
        self, *, name: str, srcs: list[str], headers: list[str], labels: list[str], deps: list[str]
    ) -> None:
        if labels != ["buck2_run_from_project_root"]:
            raise ValueError(f"{name}: tests run from the root here, so BUCK must say so")
        self.targets[name] = Target("test", srcs, deps, {Path(h): Path(h) for h in headers})


def _link_headers(buck: BuckFile) -> None:
    shutil.rmtree(_HEADER_TREES, ignore_errors=True)
    for name, target in buck.targets.items():
        for header, include_name in target.headers.items():
            link = _HEADER_TREES / name / include_name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(header.resolve(strict=True))


@functools.cache
def _pkg_config(buck: BuckFile, name: str, option: str) -> list[str]:
    packages = [dep for dep in buck.closure(name) if buck.targets[dep].rule == "pkgconfig"]
    if not packages:
        return []
    return subprocess.check_output(["pkg-config", option, *packages], text=True).split()


def _compile_job(buck: BuckFile, name: str, source: str) -> jobs.Job:
    providers = [dep for dep in buck.closure(name) if buck.targets[dep].headers]
    # Each file is compiled apart, so this also finds a source that lacks an include of its own.
    # -Og compiles faster than -O0, but called.py needs every call of a test to leave a symbol.
    level = "-O0" if source.startswith("test/") else "-Og"
    compiler = ["g++", "-std=c++17", level, *sorted(set(_pkg_config(buck, name, "--cflags")))]
    command = [*compiler, *precompiled.flags_for(Path(source), compiler), *buck.targets[name].flags]
    command += [*(f"-I{_HEADER_TREES / dep}" for dep in providers), "-c", source]
    inputs = tree.with_includes(Path(source))
    # A header that BUCK stops exporting must not be hidden by a cached object.
    visible = [buck.targets[dep].headers.get(path) for dep in providers for path in inputs]
    return jobs.Job(source, command, inputs, salt=repr(visible), has_output=True)


def _link_job(buck: BuckFile, name: str, objects: dict[str, list[jobs.Job]]) -> jobs.Job:
    # The objects are named by their hashes, so the command alone identifies the job.
    paths = [str(job.result) for dep in buck.closure(name) for job in objects[dep]]
    command = ["g++", "-s", "-fuse-ld=gold", *paths, *_pkg_config(buck, name, "--libs")]
    return jobs.Job(name, command, inputs=[], has_output=True)


def compile_jobs(buck: BuckFile) -> dict[str, list[jobs.Job]]:
    """Returns the jobs that make each target's objects."""
    _link_headers(buck)
    return {
        name: [_compile_job(buck, name, source) for source in target.srcs]
        for name, target in buck.targets.items()
    }


def main() -> int:
    buck = BuckFile()
    objects = compile_jobs(buck)
    programs = {
        name: _link_job(buck, name, objects)
        for name, target in buck.targets.items()
        if target.rule in ("binary", "test")
    }
    test_data = tree.files("test", "docs", ":!*.cc", ":!*.h")
    tests = [
        jobs.Job(name, ["env", *_TEST_SHARD, str(program.result), *_TEST_FLAGS], test_data)
        for name, program in programs.items()
        if buck.targets[name].rule == "test"
    ]
    passed = (
        jobs.run_all("objects", [job for group in objects.values() for job in group])
        and jobs.run_all("programs", list(programs.values()))
        and jobs.run_all("tests", tests)
    )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
