#!/usr/bin/env python3
"""Draw quality.svg from the table of rates in encoding.md."""

from html import escape
from itertools import dropwhile, takewhile
from pathlib import Path

HERE = Path(__file__).resolve().parent
LEFT, TOP, WIDTH, HEIGHT, PANEL = 44, 40, 290, 240, 360
MEASURES = ["Luma PSNR", "Luma PSNR-HVS-M"]
COLOURS = ["#8c959f", "#1f6feb", "#1a7f37"]


def table(page: str) -> list[list[str]]:
    lines = dropwhile(lambda line: not line.startswith("| Bits a pixel"), page.splitlines())
    rows = takewhile(lambda line: line.startswith("|"), lines)
    return [[cell.strip(" `") for cell in row.strip("|").split("|")] for row in rows]


def text(x: float, y: float, words: object, style: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(str(words))}</text>'


def panel(title: str, rates: list[float], curves: dict[str, list[float]]) -> list[str]:
    values = [value for curve in curves.values() for value in curve]
    low, high = int(min(values)) // 5 * 5, int(max(values)) // 5 * 5 + 5

    def x(rate: float) -> float:
        return LEFT + WIDTH * rate / max(rates)

    def y(value: float) -> float:
        return TOP + HEIGHT * (high - value) / (high - low)

    shapes = [text(LEFT, TOP - 18, f"{title} in dB", 'font-weight="bold"')]
    for level in range(low, high + 1, 5):
        shapes.append(f'<path d="M{LEFT} {y(level):.0f}h{WIDTH}" stroke="#d0d7de"/>')
        shapes.append(text(LEFT - 8, y(level) + 5, level, 'text-anchor="end"'))
    middle = 'text-anchor="middle"'
    shapes += [text(x(rate), TOP + HEIGHT + 20, f"{rate:g}", middle) for rate in rates]
    shapes.append(text(LEFT + WIDTH / 2, TOP + HEIGHT + 42, "bits a pixel", middle))
    for row, ((name, curve), colour) in enumerate(zip(curves.items(), COLOURS, strict=True)):
        points = " ".join(f"{x(r):.1f},{y(v):.1f}" for r, v in zip(rates, curve, strict=True))
        shapes.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        style = f'text-anchor="end" fill="{colour}"'
        shapes.append(text(LEFT + WIDTH, TOP + HEIGHT - 8 - 17 * row, name, style))
    return shapes


def main() -> None:
    (_, *names), _, *rows = table((HERE.parent / "reference/encoding.md").read_text())
    rates = [float(row[0]) for row in rows]
    size = f'width="{PANEL * len(MEASURES)}" height="{TOP + HEIGHT + 56}"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    shapes = [svg, f'<rect {size} fill="white"/>']
    for index, title in enumerate(MEASURES):
        curves = {
            name: [float(row[column].split(",")[index]) for row in rows]
            for column, name in enumerate(names, 1)
        }
        shapes += [
            f'<g transform="translate({PANEL * index})">',
            *panel(title, rates, curves),
            "</g>",
        ]
    (HERE / "quality.svg").write_text("\n".join([*shapes, "</svg>\n"]))


if __name__ == "__main__":
    main()
