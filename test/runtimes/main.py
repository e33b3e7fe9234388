"""Holds coco to LiteRT and TFLite Micro, in both directions. Every case is seeded."""

import argparse
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each case forks.
sys.path += [str(Path(__file__).parent.parent / folder) for folder in ("conformance", "cpu")]

import carrying
import emitting
import lite
import make_cases
import onnx
import planning
import quantizing
import reading
import writing
from lite import Coco
from operators import QUANTISED
from random_models import Generator

from judge import Feeds

CASES: dict[str, Callable[[Coco], object]] = {}


def check_random(coco: Coco, seed: int) -> None:
    generator = Generator(seed)
    model, feeds = generator.model(), generator.feeds()
    writing.check_model(coco, model, feeds)
    quantizing.check_any(coco, model, feeds)


def add_compiled(name: str, model: onnx.ModelProto, feed: Feeds) -> None:
    CASES[f"planned {name}"] = partial(planning.check_model, model=model, feed=feed)
    CASES[f"emitted {name}"] = partial(emitting.check_model, model=model, feed=feed)


def add_cases(seeds: int) -> None:
    CASES.update(carrying.CHECKS | planning.CHECKS | emitting.CHECKS)
    for name, (in_litert, in_micro) in reading.supported_types().items():
        for dtype in sorted(in_litert) if name != "DENSIFY" else ():
            rounds = dtype in QUANTISED and "b1" not in in_litert  # What takes bools only moves.
            count = seeds * (4 if rounds else 1)
            check = partial(reading.check_operator, name=name, dtype=dtype, seeds=count)
            CASES[f"{name} {dtype}"] = partial(check, is_in_micro=dtype in in_micro)
            which = {
                "name": name,
                "dtype": dtype,
                "seeds": count * (4 if name == "QUANTIZE" else 1),
            }
            if dtype in in_micro:
                CASES[f"planned {name} {dtype}"] = partial(planning.check_operator, **which)
            if dtype in in_micro and dtype in ("f4", "i1"):
                CASES[f"emitted {name} {dtype}"] = partial(emitting.check_operator, **which)
            if name in reading.PRODUCTS and dtype in QUANTISED:
                CASES[f"{name} {dtype}, near ties"] = partial(
                    reading.check_near_ties, name=name, dtype=dtype, is_in_micro=dtype in in_micro
                )
    for name, (settings, graph) in writing.written_cases().items():
        if not name.startswith("quantised"):
            CASES[name] = partial(writing.check_written, settings=settings, graph=graph)
            model, feeds = writing.parse(graph, int(settings.get("opset", 21)))
            add_compiled(name, model, feeds[0])
            continue
        if "own" not in settings:
            CASES[f"emitted {name}"] = partial(emitting.check_quantised, graph=graph)
        for title, flags in quantizing.SCHEMES.items() if "own" not in settings else ():
            CASES[f"{name}, by coco, {title}"] = partial(
                quantizing.check_written, graph=graph, flags=flags
            )
        for title, scheme in writing.SCHEMES.items() if "peer" not in settings else ():
            if title != "operators" or "qlinear" in name:
                CASES[f"{name}, {title}"] = partial(
                    writing.check_quantised, graph=graph, scheme=scheme
                )
    for i, (op, inputs) in enumerate(make_cases.cases()):
        model, feed = make_cases.model_of(op, inputs)
        CASES[f"kernel {i}: {op}"] = partial(writing.check_model, model=model, feeds=[feed])
        CASES[f"emitted kernel {i}: {op}"] = partial(emitting.check_model, model=model, feed=feed)
    for seed in range(20 * seeds):
        generator = Generator(seed)
        add_compiled(f"random {seed}", generator.model(), generator.feeds()[0])
    CASES.update({f"random {seed}": partial(check_random, seed=seed) for seed in range(50 * seeds)})


def problem_of(coco: str, name: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        try:
            CASES[name](Coco(coco, Path(folder)))
        except Exception as error:  # One case must not hide the others.
            return f"{name}: {type(error).__name__}: {' '.join(str(error).split())[:400]}"
        finally:
            lite.end_process()  # So that what a runtime spoils stays with one case.
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("parts", nargs="*", help="try only the cases that have one in their names")
    parser.add_argument("--seeds", type=int, default=3, help="for each operator in each type")
    options = parser.parse_intermixed_args()
    add_cases(options.seeds)
    names = [name for name in CASES if any(part in name for part in options.parts or [""])]
    failures = 0
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        for problem in filter(None, pool.map(partial(problem_of, options.coco), names)):
            failures += 1
            print(problem, flush=True)
    print(f"{len(names)} cases, {failures} wrong")
    return int(failures > 0 or not names)


if __name__ == "__main__":
    sys.exit(main())
