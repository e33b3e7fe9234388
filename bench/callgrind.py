"""Counts the instructions of a workload, which unlike its time are the same in every run."""

import re
import sys
import tempfile
from pathlib import Path

from contestants import output_of, result_of

# Callgrind writes out what it has counted whenever the benchmark starts, resumes or pauses.
_MARKS = ("StartKeepRunning", "ResumeTiming", "PauseTiming")
_PART = re.compile(r"^desc: Trigger: ([^\n]*).*?^totals: (\d+)", re.MULTILINE | re.DOTALL)


def per_item(binary: Path, name: str) -> float:
    """The instructions that a workload runs while it is timed, for each of its items."""
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder) / "profile"
        valgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={profile}"]
        valgrind += [f"--dump-before=benchmark::State::{mark}()" for mark in _MARKS]
        result = result_of(name, *valgrind, "--combine-dumps=yes", binary)
        parts = _PART.findall(profile.read_text())
    timed = 0
    for trigger, count in parts:
        if "StartKeepRunning" in trigger:  # The earlier runs only found how many iterations to do.
            timed = 0
        elif "PauseTiming" in trigger:
            timed += int(count)
    seconds = result["cpu_time"] * result["iterations"] / 1e9
    items: int = round(result["items_per_second"] * seconds)
    if timed == 0:
        sys.exit(f"bench: callgrind saw nothing timed in {name}; is the binary stripped?")
    return timed / items


def of_command(*command: str | Path) -> int:
    """The instructions of a command and its children."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--trace-children=yes", "--cache-sim=no", f"--cachegrind-out-file={folder}/%p"]
        output_of("valgrind", "--tool=cachegrind", *options, *command)
        return sum(int(path.read_text().split()[-1]) for path in Path(folder).iterdir())
