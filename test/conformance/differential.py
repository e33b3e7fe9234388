#!/usr/bin/env python3
"""Tries `coco opt`, lowering and `coco run` on random models, traps.txt and the kernels' cases.

ONNX Runtime is the judge.
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import onnx
from random_models import Generator

from judge import Feeds, Trial

sys.path.append(str(Path(__file__).parent.parent / "cpu"))
import make_cases


def feeds_for(model: onnx.ModelProto) -> list[Feeds]:
    """Makes each open size 3, 1 and 0 in turn, and flips each bool."""
    numbers = np.random.default_rng(0)
    constants = {tensor.name for tensor in model.graph.initializer}
    feeds = []
    for size, flag in ((3, True), (3, False), (1, True), (0, False)):
        feed = {}
        for value in (value for value in model.graph.input if value.name not in constants):
            tensor = value.type.tensor_type
            shape = [d.dim_value if d.HasField("dim_value") else size for d in tensor.shape.dim]
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
            data = np.full(shape, flag) if dtype == np.bool_ else numbers.uniform(-4, 4, shape)
            feed[value.name] = np.asarray(data).astype(dtype)
        feeds.append(feed)
    return feeds


def lowering_problems(trial: Trial, opsets: Iterable[int]) -> Iterator[str | None]:
    problem = trial.opt_problem("--passes=default,channels-last")
    yield problem and f"with its channels last: {problem}"
    for opset in opsets:
        problem = trial.lowering_problem(opset)
        yield problem and f"lowered to opset {opset}: {problem}"


def trap_problems(coco: str, settings: dict[str, str], graph: str) -> Iterator[str | None]:
    opsets = f'["": {settings["opset"]}, "local": 1, "com.microsoft": 1]'
    header = f"<ir_version: {settings.get('ir', 10)}, opset_import: {opsets}>"
    model = onnx.parser.parse_model(header + graph)
    trial = Trial(coco, model, feeds_for(model))
    if not trial.runs:
        yield "ONNX Runtime does not run it"
    yield trial.opt_problem()
    ops = [node.op_type for node in trial.optimised.graph.node]
    if "leaves" in settings and ops != settings["leaves"].split(","):
        yield f"it leaves {ops}"
    if settings.get("run") != "differs":
        yield trial.run_problem()


def kernel_problems(coco: str, model: onnx.ModelProto, feeds: Feeds) -> Iterator[str | None]:
    """In the model's own opset, and in the oldest in which ONNX Runtime runs it."""
    newest = model.opset_import[0].version
    for opsets in (range(7, newest), [newest]):
        for model.opset_import[0].version in opsets:
            try:
                trial = Trial(coco, model, [feeds])
            except Exception:  # Its errors have no narrower base.
                continue
            if trial.runs:
                problem = trial.opt_problem() or trial.run_problem()
                yield problem and f"in opset {model.opset_import[0].version}: {problem}"
                if opsets == [newest]:
                    yield from lowering_problems(trial, (9, 13))
                break


def seed_problems(coco: str, seed: int, shows: bool) -> Iterator[str | None]:
    generator = Generator(seed)
    model = generator.model()
    if shows:
        print(onnx.printer.to_text(model))
    trial = Trial(coco, model, generator.feeds())
    for command, problem in (("opt", trial.opt_problem()), ("run", trial.run_problem())):
        yield problem and f"{command}: {problem}"
    yield from lowering_problems(trial, [7 + seed % 17])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--seeds", type=int, default=150, help="how many random models to try")
    parser.add_argument("--show", type=int, metavar="SEED", help="print and try only that one")
    options = parser.parse_args()

    seeds = range(options.seeds) if options.show is None else [options.show]
    cases = {f"seed {n}": seed_problems(options.coco, n, n == options.show) for n in seeds}
    traps = Path(__file__).with_name("traps.txt").read_text().split("\n== ")[1:]
    for trap in traps if options.show is None else []:
        title, graph = trap.split("\n", 1)
        name, *words = title.split()
        cases[name] = trap_problems(options.coco, dict(w.split("=") for w in words), graph)
    for i, (op, inputs) in enumerate(make_cases.cases() if options.show is None else []):
        cases[f"{op} (case {i})"] = kernel_problems(options.coco, *make_cases.model_of(op, inputs))
    failures = 0
    for name, problems in cases.items():
        if problem := next(filter(None, problems), None):
            failures += 1
            print(f"{name}: {problem.strip()[:400]}", flush=True)
    print(f"{len(cases)} models, {failures} wrong")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
