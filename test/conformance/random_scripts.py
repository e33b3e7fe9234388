"""Seeded scripts with control flow and slices, which mean the same to Python and to coco.

A variable keeps its kind, so that every path agrees: a, b and c are integers, t is a float, ok is a
bool, u and v are vectors of any length, m is a matrix, and pair holds an integer and a vector.
"""

import random
from collections.abc import Callable

import numpy as np

from judge import Feeds

_START = """a, b, c, t, ok = 0, 1, k, 0, False
u, v, m = x, x[::-1], y
pair = (2, x)"""


class ScriptGenerator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.counters: list[str] = []  # Of the loops around the statement that is being written.
        self.sizes = self.pick(None, None, (4, 2))  # Fixed, or else symbolic.

    def pick(self, *choices):  # noqa: ANN002, ANN201
        return self.random.choice(choices)

    def one_of(self, *writers: Callable[[], str]) -> str:
        return self.random.choice(writers)()

    def integer(self, depth: int = 2) -> str:
        if depth == 0 or self.random.random() < 0.3:
            return self.pick("a", "b", "c", "k", str(self.random.randint(-6, 6)), *self.counters)
        p, q, vector = self.integer(depth - 1), self.integer(depth - 1), self.pick("u", "v")
        return self.one_of(
            lambda: f"({p} {self.pick('+', '-', '*')} {q})",
            lambda: f"({p} {self.pick('//', '%')} {self.pick('2', '-3', f'({q} % 3 * 2 - 3)')})",
            lambda: f"({p} if {self.condition(depth - 1)} else {q})",
            lambda: f"({p} {self.pick('and', 'or')} {q})",
            lambda: f"({vector}[{p} % len({vector}) - len({vector})] if len({vector}) else {q})",
            lambda: f"(3, -1, 4)[{p} % 3]",
            lambda: f"len({self.vector(depth - 1)})",
            lambda: f"{self.matrix(depth - 1)}.shape[{self.pick(0, 1, -1, -2)}]",
            lambda: f"total({self.vector(depth - 1)})",
            lambda: f"clamp({p}, top={self.random.randint(0, 4)})",
            lambda: self.pick("pair[0]", f"2 ** ({p} % 3)", f"-{p}"),
        )

    def condition(self, depth: int = 2) -> str:
        p, q = self.integer(depth), self.integer(max(depth - 1, 0))
        simple = f"{p} {self.pick('<', '<=', '>', '>=', '==', '!=')} {q}"
        if depth == 0:
            return self.pick(simple, simple, "ok", "True", "False", "t > 1", f"{p} % 2 == 0")
        return self.one_of(
            lambda: simple,
            lambda: f"{simple} <= {self.integer(0)}",
            lambda: f"not {self.condition(depth - 1)}",
            lambda: f"({simple} {self.pick('and', 'or')} {self.condition(depth - 1)})",
            lambda: f"{p} {self.pick('in', 'not in')} {self.pick('(0, 2, b)', 'range(1, 4)')}",
            lambda: f"m.shape[1:] == {self.pick('u.shape', '(3,)')}",
        )

    def slice(self, depth: int) -> str:
        start, stop = (self.pick("", self.integer(depth)) for _ in range(2))
        step = self.pick("", "", ":", ":2", ":-1", ":-2", f":{self.integer(0)} % 3 * 2 - 3")
        return f"{start}:{stop}{step}"

    def vector(self, depth: int = 2) -> str:
        if depth == 0:
            return self.pick("u", "v", "x", "pair[1]")
        inner = self.vector(depth - 1)
        return self.one_of(
            lambda: f"{inner}[{self.slice(depth - 1)}]",
            lambda: f"({inner} + {self.integer(depth - 1)})",
            lambda: f"Concat({inner}, {self.vector(depth - 1)})[-7:]",
            lambda: f"y[{self.slice(depth - 1)}, {self.integer(0)} % 3]",
            lambda: f"y[None, ..., {self.random.randint(-3, 2)}][0]",
            lambda: f"({inner} if {self.condition(0)} else {self.vector(0)})",
            lambda: f"Concat([{inner} * i for i in range(3) if i != 1])[:6]",
        )

    def matrix(self, depth: int = 2) -> str:
        if depth == 0:
            return self.pick("m", "y")
        return self.one_of(
            lambda: f"{self.matrix(depth - 1)}[{self.slice(0)}, {self.slice(0)}]",
            lambda: f"{self.matrix(depth - 1)}[..., {self.slice(0)}]",
            lambda: f"{self.vector(depth - 1)}[{self.pick('None', ':, None', '..., None')}]",
        )

    def assignment(self) -> str:
        name, vector = self.pick("a", "b", "c"), self.pick("u", "v")
        return self.one_of(
            lambda: f"{name} = {self.integer()} % 17 - 5",
            lambda: f"{name} {self.pick('+=', '-=')} {self.integer(1)} % 5",
            lambda: f"{vector} = {self.vector()} % 19",
            lambda: f"{vector} = Concat({vector}[-5:], x[:1] + {self.integer(0)})",
            lambda: f"m = {self.matrix()}",
            lambda: f"t += {self.integer(1)} {self.pick('/ 4', '* 0.5')}",
            lambda: f"ok = {self.condition(1)}",
            lambda: f"pair = ({self.integer(1)} % 7, {self.vector(1)} % 7)",
            lambda: self.pick("a, b = b, a", "u, v = v, u", "c, u = pair", "a, b = m.shape"),
        )

    def result(self) -> str:
        return f"return a, b, {self.integer(1)}, t * 1.0, ok, u, {self.vector(1)}, m"

    def exit(self, in_loop: bool) -> str:
        return self.pick(self.result(), *(["break", "break", "continue"] if in_loop else []))

    def for_header(self, counter: str) -> tuple[str, list[str]]:
        """The header, and the statements that use what it sets besides the counter."""
        bound = self.pick("0", "2", "3", f"{self.integer(1)} % 4")
        step = self.pick("2", "-1", "-2", f"{self.integer(0)} % 3 * 2 - 3")
        return self.pick(
            (f"{counter} in range({bound})", []),
            (f"{counter} in range({self.integer(0)} % 5, {bound}, {step})", []),
            (f"{counter} in reversed(range(1, {bound} + 1))", []),
            (f"{counter} in ({self.integer(0)}, -2)", []),
            (f"{counter} in {self.vector(1)}[:3]", []),
            (f"{counter}, row in enumerate(m[:3], {self.integer(0)})", ["u = row"]),
            (f"{counter}, v in zip(range(5), [u, x])", []),
            (f"{counter}, row in zip(reversed(u), y)", ["b += row[-1]"]),
            (f"a in range({bound})", [f"{counter} = a"]),
        )

    def loop(self, depth: int, in_loop: bool) -> list[str]:
        counter = f"i{depth}"
        if self.random.random() < 0.6:
            header, first = self.for_header(counter)
            lines = [f"for {header}:"]
        else:
            bounded = f"{counter} < {self.pick('2', '3', 'k % 4')}"
            test = self.pick(bounded, f"{bounded} and {self.condition(1)}", "True")
            lines = [f"{counter} = 0", f"while {test}:"]
            first = [f"{counter} += 1", *([f"if not {bounded}: break"] if test == "True" else [])]
        self.counters.append(counter)
        lines += _indent(first + self.suite(depth - 1, True))
        self.counters.pop()
        if self.random.random() < 0.25:
            lines += ["else:", *_indent(self.suite(depth - 1, in_loop))]
        return lines

    def branches(self, depth: int, in_loop: bool) -> list[str]:
        headers = [f"if {self.condition()}:"]
        headers += [f"elif {self.condition(1)}:" for _ in range(self.pick(0, 0, 1, 2))]
        lines = []
        for header in headers + self.pick([], ["else:"]):
            body = self.suite(depth - 1, in_loop)
            body += [self.exit(in_loop)] if self.random.random() < 0.25 else []
            lines += [header, *_indent(body)]
        return lines

    def suite(self, depth: int, in_loop: bool, length: int = 0) -> list[str]:
        lines = []
        for _ in range(length or self.random.randint(1, 3)):
            kind = self.random.random()
            if depth > 0 and kind < 0.5:
                lines += (self.loop if kind < 0.3 else self.branches)(depth, in_loop)
            elif in_loop and kind > 0.8:
                lines.append(f"if {self.condition(1)}: {self.exit(in_loop)}")
            else:
                lines.append(self.assignment())
        return lines

    def source(self) -> str:
        body = _START.split("\n") + self.suite(self.pick(1, 2, 3), False, 4) + [self.result()]
        n, rows = self.sizes or ("N", "R")
        header = f"def forward(x: i64[{n}], y: i64[{rows}, 3], k: int):"
        helpers = [
            f"def total(values{self.pick(': i64[L]', ': i64[L]', '')}):",
            "    result = 0",
            "    for value in values: result += value",
            "    return result",
            "def clamp(value, *, top):",
            "    if value > top: return top",
            "    return value",
        ]
        return "\n".join([header, *_indent(body), *helpers, ""])

    def feeds(self) -> list[Feeds]:
        numbers = np.random.default_rng(self.random.randrange(1 << 32))
        return [
            {
                "x": numbers.integers(-5, 6, (self.sizes or sizes)[0]),
                "y": numbers.integers(-5, 6, ((self.sizes or sizes)[1], 3)),
                "k": np.array(numbers.integers(-4, 8)),
            }
            for sizes in ((5, 3), (2, 1), (0, 0))
        ]


def _indent(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]
