"""Draws speed ratios as an SVG bar chart, on a logarithmic scale."""

import math
from dataclasses import dataclass

_WIDTH, _LEFT, _TOP, _ROW = 760, 150, 64, 22
_DECADE = 170  # Pixels for a factor of ten.


@dataclass(frozen=True)
class Bar:
    """How many times as fast as its peer coco is, and is meant to be."""

    name: str
    peer: str
    ratio: float
    target: float


def _x(ratio: float) -> int:
    return _LEFT + round(_DECADE * math.log10(max(ratio, 1)))


def _text(x: int, y: int, text: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'


def _rect(x: int, y: int, width: int, height: int, fill: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}"/>'


def draw(bars: list[Bar]) -> str:
    bottom = _TOP + _ROW * len(bars)
    parts = [
        _rect(0, 0, _WIDTH, bottom + 28, "white"),
        _text(12, 24, "How many times as fast as its peer coco is. A black mark is the target."),
        _text(12, 44, "The heap was warm (not in build_cold). Types and attributes were prepared"
              " (not in churn_builder or coco's named rows)."),
    ]  # fmt: skip
    for ratio in (1, 10, 100, 1000):
        parts.append(_rect(_x(ratio), _TOP - 4, 1, bottom - _TOP + 4, "#d0d0d0"))
        parts.append(_text(_x(ratio), bottom + 16, f"{ratio}x", "middle"))
    for index, bar in enumerate(bars):
        y = _TOP + _ROW * index
        is_met = bar.ratio >= bar.target
        label = f"{bar.ratio:.3g}x {bar.peer}{'' if is_met else ', short of target'}"
        parts += [
            _text(_LEFT - 8, y + 12, bar.name, "end"),
            _rect(_LEFT, y, _x(bar.ratio) - _LEFT, 15, "#6a9fd0" if is_met else "#e69f00"),
            _rect(_x(bar.target) - 1, y - 2, 2, 19, "black"),
            _text(_x(max(bar.ratio, bar.target)) + 6, y + 12, label),
        ]
    size = f'width="{_WIDTH}" height="{bottom + 28}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, *parts, "</svg>\n"])
