"""Runs commands on all cores, and remembers those that passed, across checkouts."""

import contextlib
import functools
import hashlib
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

_CACHE = Path.home() / ".cache/coco/checks"
_MAX_UNUSED_SECONDS = 7 * 24 * 3600


@functools.cache
def _environment(program: str) -> bytes:
    """Returns the versions of the program and of the system libraries, whose files go unhashed."""
    libraries = ["pkg-config", "--modversion", "absl_base", "benchmark", "gmock"]
    return subprocess.check_output([program, "--version"]) + subprocess.check_output(libraries)


@dataclass(frozen=True)
class Job:
    """A command whose outcome depends only on its arguments, its inputs and its salt."""

    name: str
    command: Sequence[str]
    inputs: Sequence[Path]
    salt: str = ""
    has_output: bool = False  # Whether to append "-o FILE", for a FILE that becomes the result.
    explain: Callable[[str], str] = str  # Rewrites what it printed, if it fails.

    @functools.cached_property
    def result(self) -> Path:
        """The file that exists once the job has passed."""
        contents = [(str(path), path.read_bytes()) for path in self.inputs]
        key = (_environment(self.command[0]), self.command, self.salt, contents)
        return _CACHE / hashlib.sha256(repr(key).encode()).hexdigest()


def _run(job: Job) -> bool:
    partial = job.result.with_suffix(f".{os.getpid()}")
    command = [*job.command, "-o", str(partial)] if job.has_output else job.command
    process = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", check=False
    )
    if process.returncode != 0:
        print(f"{job.explain(process.stdout)}FAILED: {job.name}", flush=True)
        return False
    partial.touch()
    partial.rename(job.result)
    return True


def _evict_unused() -> None:
    for path in _CACHE.iterdir():
        with contextlib.suppress(FileNotFoundError):  # Another run may rename or remove it.
            if time.time() - path.stat().st_mtime > _MAX_UNUSED_SECONDS:
                path.unlink()


def run_all(what: str, jobs: Sequence[Job]) -> bool:
    """Runs the jobs that have not passed before, prints failures, and says if there were none."""
    _CACHE.mkdir(parents=True, exist_ok=True)
    _evict_unused()
    pending = []
    for job in jobs:
        if job.result.exists():
            job.result.touch()
        else:
            pending.append(job)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        pending.sort(
            key=lambda job: -sum(path.stat().st_size for path in job.inputs)
        )  # Long first.
        failures = list(pool.map(_run, pending)).count(False)
    print(f"{what}: {len(jobs)} ({len(jobs) - len(pending)} cached), {failures} failing")
    return failures == 0
