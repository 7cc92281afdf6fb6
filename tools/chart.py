"""Draws docs/performance.svg from the Ratio columns of the tables in docs/performance.md."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs/performance.md"
CHART = PAGE.with_suffix(".svg")

PARITY, DOUBLING, TOP, ROW, BAR, WIDTH = 250, 110, 64, 26, 10, 760  # in pixels
COLOURS, LOSS = ("#1b5e8c", "#7fb3d5"), "#c0392b"


def ratios(page: str) -> dict[str, list[float]]:
    """Each row's, in the order of the tables: at 1 thread, and then at 2."""
    found: dict[str, list[float]] = {}
    for table in re.findall(r"(?m)(?:^\|.*\n)+", page):
        head, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
        for row in rows if "Ratio" in head else ():
            name, ratio = row[1].removesuffix(" \\*"), row[head.index("Ratio")]
            found.setdefault(name, []).append(float(ratio.removesuffix("x")))
    return found


def place(ratio: float) -> float:
    return round(PARITY + DOUBLING * math.log2(ratio), 1)


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" font-size="{size}">{words}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{colour}"/>'


def shapes(rows: dict[str, list[float]]) -> Iterator[str]:
    bottom = TOP + ROW * len(rows)
    yield box(0, 0, WIDTH, bottom + 10, "white")
    yield text(10, 20, "The fastest peer's time over umiak's", size=14)
    for index, label in enumerate(["1 thread", "2 threads", "a loss"]):
        yield box(420 + 100 * index, 11, BAR, BAR, (*COLOURS, LOSS)[index])
        yield text(435 + 100 * index, 20, label)
    for ratio in 1.0, 2.0, 4.0, 8.0, 16.0:
        yield box(place(ratio), TOP - 8, 1, bottom - TOP + 8, "#444" if ratio == 1 else "#ddd")
        yield text(place(ratio), TOP - 14, f"{ratio:g}x", "middle")
    for index, (name, pair) in enumerate(rows.items()):
        yield text(PARITY - 60, TOP + ROW * index + BAR + 4, name, "end")
        for k, (ratio, colour) in enumerate(zip(pair, COLOURS)):
            y, (left, right) = TOP + ROW * index + BAR * k, sorted([PARITY, place(ratio)])
            yield box(left, y, round(right - left, 1), BAR, colour if ratio >= 1 else LOSS)
            yield text(right + 4, y + BAR - 1, f"{ratio:.2f}", size=10)


def chart() -> str:
    rows = ratios(PAGE.read_text(encoding="utf-8"))
    size = f'width="{WIDTH}" height="{TOP + ROW * len(rows) + 10}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([start, *shapes(rows), "</svg>\n"])


if __name__ == "__main__":
    CHART.write_text(chart(), encoding="utf-8")
