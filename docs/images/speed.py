#!/usr/bin/env python3
"""Draw speed.svg from the table that follows it in performance.md."""

from html import escape
from itertools import dropwhile, takewhile
from pathlib import Path

HERE = Path(__file__).resolve().parent
LABELS, BARS, ROW = 210, 420, 24


def first_table(page: str) -> list[list[str]]:
    lines = dropwhile(lambda line: not line.startswith("|"), page.splitlines())
    rows = takewhile(lambda line: line.startswith("|"), lines)
    return [[cell.strip(" *") for cell in row.strip("|").split("|")] for row in rows]


def main() -> None:
    page = (HERE.parent / "reference/performance.md").read_text()
    (_, *pictures), _, *rows = first_table(page.split("speed.svg")[1])
    scale = BARS / max(float(cell) for row in rows for cell in row[1:])
    shapes: list[str] = []
    y = 0
    for column, picture in enumerate(pictures, 1):
        y += ROW + 8
        title = f"{escape(picture)} a 1080p frame on one Xeon core; less is better"
        shapes.append(f'<text x="10" y="{y}" font-weight="bold">{title}</text>')
        for row in rows:
            y += ROW
            width = float(row[column]) * scale
            colour = "#1f6feb" if row[0].startswith("bitmirror") else "#8c959f"
            shapes += [
                f'<text x="{LABELS - 8}" y="{y}" text-anchor="end">{escape(row[0])}</text>',
                f'<rect x="{LABELS}" y="{y - 14}" width="{width:.0f}" height="18" '
                f'fill="{colour}"/>',
                f'<text x="{LABELS + width + 6:.0f}" y="{y}">{row[column]}</text>',
            ]
    size = f'width="{LABELS + BARS + 60}" height="{y + ROW}"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    paper = f'<rect {size} fill="white"/>'
    (HERE / "speed.svg").write_text("\n".join([svg, paper, *shapes, "</svg>\n"]))


if __name__ == "__main__":
    main()
