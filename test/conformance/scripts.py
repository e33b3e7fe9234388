#!/usr/bin/env python3
"""Holds scripts to Python and NumPy, which run the same source.

Each script goes through `coco run`, and through ONNX Runtime after `coco convert` and `coco opt`.
"""

import __future__

import argparse
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from random_scripts import ScriptGenerator

from judge import Feeds, checker_error, difference, session_of

_ROOT = Path(__file__).parent.parent.parent


def python_results(source: str, feed: Feeds) -> list[np.ndarray]:
    state = 0

    def random(shape: list[int], scale: float = 1.0) -> np.ndarray:
        """The numbers of script's own generator, which is Knuth's MMIX."""
        nonlocal state
        values = np.empty(shape)
        for i in range(values.size):
            state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
            values.flat[i] = (state >> 40) / 2**23 - 1
        return (values * scale).astype(np.float32)

    names = {
        "ArgMax": np.argmax,
        "Concat": lambda *parts: np.concatenate(parts[0] if len(parts) == 1 else parts),
        "ReduceSum": np.sum,
        "Reshape": np.reshape,
        "Tanh": np.tanh,
        "full": lambda shape, value: np.full(shape, value, np.float32),
        "random": random,
    }
    exec(compile(source, "script", "exec", __future__.annotations.compiler_flag), names)
    arguments = {name: array if array.ndim else array.item() for name, array in feed.items()}
    results = names["forward"](**arguments)
    return [
        np.asarray(result, np.float32 if isinstance(result, float) else None)
        for result in (results if isinstance(results, tuple) else [results])
    ]


def problem_of(coco: str, source: str, feeds: list[Feeds]) -> str | None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def command(*words: str) -> str:
            run = subprocess.run([coco, *words], cwd=folder, capture_output=True, text=True)
            return f"coco {words[0]} gives {run.returncode}: {run.stderr}" if run.returncode else ""

        (folder / "in.py").write_text(source)
        sessions = {}
        for way in ("convert", "opt"):
            if error := command(way, "in.py", "-o", "out.onnx"):
                return error
            model = onnx.load(folder / "out.onnx")
            if error := checker_error(model):
                return f"coco {way} writes an invalid model: {error}"
            sessions[way] = session_of(model)
        for feed in feeds:
            expected = python_results(source, feed)
            for key, array in feed.items():
                np.save(folder / f"{key}.npy", array)
            if error := command("run", "in.py", *(f"{k}={k}.npy" for k in feed), "-o", "out"):
                return error
            ran = [np.load(folder / f"out/output_{i}.npy") for i in range(len(expected))]
            if problem := difference(expected, ran):
                return f"coco, given {feed}: {problem}"
            for way, session in sessions.items():
                if problem := difference(expected, session.run(None, feed)):
                    return f"ONNX Runtime after coco {way}, given {feed}: {problem}"
    return None


def decoder_problem(coco: str) -> str | None:
    source = (_ROOT / "examples/script/decoder.py").read_text()
    prompts = [[], [3], [5, 9], [7, 7, 1], [2, 11, 4, 8], [15, 14], [1] * 20]
    feeds = [{"prompt": np.array(prompt, np.int64), "limit": np.array(16)} for prompt in prompts]
    lengths = {len(python_results(source, feed)[0]) for feed in feeds}
    if 16 not in lengths or sum(length < 16 for length in lengths) < 2:
        return f"the prompts do not end the loop in both ways: {lengths}"
    return problem_of(coco, source, feeds)


def slices_problem(coco: str, step: int, size: int | str, is_late: bool) -> str | None:
    """Every pair of bounds, each with its length. Late ones have a run-time zero added."""
    bounds = [None, *range(-5, 6), 2**31 - 1, 2**63 - 1, 1 - 2**63]
    texts = ["" if n is None else f"{n} + zero" if is_late else str(n) for n in bounds]
    stride = f"{step} + zero" if is_late else step
    slices = [f"x[{start}:{stop}:{stride}]" for start, stop in itertools.product(texts, texts)]
    source = f"""def forward(x: i64[{size}], zero: int):
        parts = [{", ".join(slices)}]
        return Concat(parts), Concat([x[:1] * 0 + len(part) for part in parts])"""
    sizes = [size] if isinstance(size, int) else [0, 1, 4]
    return problem_of(coco, source, [{"x": np.arange(n) + 1, "zero": np.array(0)} for n in sizes])


def written_cases() -> Iterator[tuple[str, str, list[Feeds]]]:
    numbers = np.random.default_rng(0)
    feeds = [
        {"x": numbers.uniform(-2, 2, (rows, 2, 4)).astype(np.float32), "k": np.array(k)}
        for rows, k in ((3, 2), (1, 0), (2, 5), (4, -1))
    ]
    for case in Path(__file__).with_name("scripts.txt").read_text().split("\n== ")[1:]:
        title, body = case.split("\n", 1)
        yield title, f"def forward(x: f32[N, 2, 4], k: int):\n{body}", feeds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--seeds", type=int, default=200, help="how many random scripts to try")
    parser.add_argument("--show", type=int, metavar="SEED", help="print and try only that one")
    options = parser.parse_args()

    cases: dict[str, Callable[[str], str | None]] = {}
    for seed in range(options.seeds) if options.show is None else [options.show]:
        generator = ScriptGenerator(seed)
        source = generator.source()
        cases[f"seed {seed}"] = partial(problem_of, source=source, feeds=generator.feeds())
    if options.show is None:
        cases["decoder"] = decoder_problem
        for title, source, feeds in written_cases():
            cases[title] = partial(problem_of, source=source, feeds=feeds)
        for step, size, is_late in itertools.product((1, 2, -1, -3), (3, "N"), (False, True)):
            title = f"slices of {size} by {step}{', at run time' if is_late else ''}"
            cases[title] = partial(slices_problem, step=step, size=size, is_late=is_late)
    else:
        print(source)
    failures = 0
    for name, case in cases.items():
        try:
            problem = case(options.coco)
        except Exception as error:  # One case must not hide the others.
            problem = f"{type(error).__name__}: {error}"
        if problem:
            failures += 1
            print(f"{name}: {problem.strip()[:500]}", flush=True)
    print(f"{len(cases)} scripts, {failures} wrong")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
