"""Draws ratios as a self-contained SVG bar chart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from xml.sax.saxutils import escape

PLOT_WIDTH, RIGHT_MARGIN = 380, 60
TOP, ROW_HEIGHT = 48, 18

# The chart has its own background, so it looks the same on light and dark pages.
STYLE = (
    "text{font:12px sans-serif;fill:#222}line{stroke:#ddd}.even{stroke:#222}"
    ".faster{fill:#2b7bba}.slower{fill:#d1603d}"
)


@dataclass(frozen=True)
class Bar:
    title: str
    ratio: float
    label: str
    is_good: bool


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(heading: str, bars: Sequence[Bar], label_width: int = 400) -> str:
    """Bars start at 1x on a logarithmic axis, so that a lower ratio points left."""
    low = math.floor(math.log2(min([1, *(bar.ratio for bar in bars)])))
    high = math.ceil(math.log2(max([2, *(bar.ratio for bar in bars)])))
    width = label_width + PLOT_WIDTH + RIGHT_MARGIN
    bottom = TOP + ROW_HEIGHT * len(bars)

    def position(ratio: float) -> float:
        return label_width + PLOT_WIDTH * (math.log2(ratio) - low) / (high - low)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" '
        f'viewBox="0 0 {width} {bottom + 10}">',
        f"<title>{escape(heading)}</title><style>{STYLE}</style>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(width / 2, 18, "middle", heading),
    ]
    spacing = math.ceil((high - low) / 8)
    for power in (p for p in range(low, high + 1) if p % spacing == 0):
        x = position(2.0**power)
        kind = "" if power else ' class="even"'
        tick = f"{2**power:,}x" if power >= 0 else f"1/{2**-power:,}"
        parts += [
            f'<line{kind} x1="{x:.0f}" x2="{x:.0f}" y1="{TOP - 4}" y2="{bottom}"/>',
            text(x, TOP - 8, "middle", tick),
        ]
    for index, bar in enumerate(bars):
        y = TOP + ROW_HEIGHT * index
        left, right = sorted((position(1), position(bar.ratio)))
        kind = "faster" if bar.is_good else "slower"
        parts += [
            text(label_width - 8, y + 13, "end", bar.title),
            f'<rect class="{kind}" x="{left:.1f}" y="{y + 3}" '
            f'width="{right - left:.1f}" height="12"/>',
            text(right + 4, y + 13, "start", bar.label),
        ]
    return "\n".join([*parts, "</svg>\n"])
