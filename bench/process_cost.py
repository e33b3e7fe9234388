"""What one whole process costs, start-up included."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Cost:
    seconds: float  # Of CPU time.
    megabytes: float


def measure(command: list[str], folder: Path | None = None) -> Cost | None:
    """Returns None if the command fails. A child inherits our peak memory: keep it low."""
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    return None if status else Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
