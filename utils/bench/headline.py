#!/usr/bin/env python3
"""Prints the README's chart, which it draws from the tables of docs/performance.md."""

import sys
from pathlib import Path

import chart

PAGE = Path(__file__).resolve().parents[2] / "docs" / "performance.md"


def read_rows(heading: str) -> list[dict[str, str]]:
    """Returns the rows of the table whose first column has this heading."""
    table = next(
        block
        for block in PAGE.read_text().split("\n\n")
        if block.startswith(f"| {heading} |")
    )
    names, _, *rows = (
        [cell.strip() for cell in line.strip("|").split("|")]
        for line in table.splitlines()
    )
    return [dict(zip(names, row)) for row in rows]


def to_number(cell: str) -> float:
    return float(cell.rstrip("x").replace(",", ""))


def make_pair(title: str, backhaul: float, llvm: float) -> list[chart.Bar]:
    return [
        chart.Bar(title, backhaul, f"{backhaul:.2f}x Backhaul", is_good=True),
        chart.Bar("", llvm, f"{llvm:.2f}x LLVM", is_good=False),
    ]


def main() -> None:
    bars = []
    for row in read_rows("Geometric mean of the time over CUDA's"):
        title, backhaul, llvm = row.values()
        bars += make_pair(title, to_number(backhaul), to_number(llvm))
    for row in read_rows("Application"):
        power = -1 if row["Unit"].endswith("/s") else 1
        cuda = to_number(row["CUDA"])
        times = ((to_number(row[n]) / cuda) ** power for n in ("Backhaul", "LLVM"))
        bars += make_pair(row["Application"], *times)
    heading = "Time on an H100, relative to hand-written CUDA at 1x (less is better)"
    sys.stdout.write(chart.draw(heading, bars, label_width=220))


if __name__ == "__main__":
    main()
