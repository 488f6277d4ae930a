#!/usr/bin/env python3
"""Draws the file from `bench --results` as an SVG: a line for each row, a dot for each case."""

import argparse
import csv
import math
import statistics
from html import escape
from pathlib import Path

TICKS = (0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 3, 4)
LEFT, RIGHT, TOP, ROW_HEIGHT, WIDTH = 270, 760, 76, 34, 900
CUCHK_COLOUR, PEER_COLOUR = "#1f6fb2", "#b8651b"
PEERS = ("cudaOccupancy", "256 threads")

Rows = dict[tuple[str, str], list[float]]


def read(path: Path) -> tuple[str, Rows]:
    """The card, and the ratios by (what, against). The sanitizer is left out: it is far off the scale."""
    card = ""
    rows: Rows = {}
    with path.open(newline="") as file:
        for line in csv.DictReader(file):
            card = line["card"]
            if "sanitizer" not in line["what"]:
                ratio = float(line["microseconds"]) / float(line["peer_microseconds"])
                rows.setdefault((line["what"], line["against"]), []).append(ratio)
    if not rows:
        raise ValueError("it has no rows")
    return card, rows


def position(ratio: float) -> float:
    """On a logarithmic scale; ratios beyond it lie on its ends."""
    share = math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LEFT + (RIGHT - LEFT) * min(max(share, 0), 1), 1)


def text(x: float, y: float, words: str, anchor: str = "end", style: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def draw_row(y: float, what: str, against: str, ratios: list[float]) -> list[str]:
    colour = PEER_COLOUR if what.startswith(PEERS) else CUCHK_COLOUR
    mean = statistics.geometric_mean(ratios)
    dots = "".join(
        f'<circle cx="{position(ratio)}" cy="{y + (i * 7 % 13 - 6 if len(ratios) > 3 else 0)}" r="2.5"/>'
        for i, ratio in enumerate(ratios)
    )
    return [
        text(LEFT - 16, y - 1, what),
        text(LEFT - 16, y + 12, f"against {against}", style='font-size="10" fill="#666"'),
        f'<g fill="{colour}" fill-opacity="0.45">{dots}</g>',
        f'<path d="M{position(mean)} {y - 12}v24" stroke="#111" stroke-width="2"/>',
        text(RIGHT + 60, y + 4, f"{mean:.2f}"),
        text(RIGHT + 120, y + 4, f"{max(ratios):.2f}"),
    ]


def draw(card: str, rows: Rows) -> str:
    height = TOP + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">',
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        text(16, 24, f"Ratio of times on {card}; lower is faster", "start", 'font-size="15" font-weight="bold"'),
        text(RIGHT + 60, TOP - 26, "mean"),
        text(RIGHT + 120, TOP - 26, "worst"),
    ]
    for tick in TICKS:
        stroke = "#888" if tick == 1 else "#e4e4e4"
        parts.append(f'<path d="M{position(tick)} {TOP - 20}V{height - 12}" stroke="{stroke}"/>')
        parts.append(text(position(tick), TOP - 26, f"{tick}+" if tick == TICKS[-1] else str(tick), "middle"))
    for i, ((what, against), ratios) in enumerate(rows.items()):
        parts += draw_row(TOP + ROW_HEIGHT * i, what, against, ratios)
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="from bench --results")
    parser.add_argument("svg", type=Path, help="the chart to write")
    arguments = parser.parse_args()
    try:
        arguments.svg.write_text(draw(*read(arguments.results)))
    except OSError as error:
        parser.error(str(error))
    except (KeyError, TypeError, ValueError, ZeroDivisionError) as error:
        parser.error(f"{arguments.results} is not from bench --results: {error}")


if __name__ == "__main__":
    main()
