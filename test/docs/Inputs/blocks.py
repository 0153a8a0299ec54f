"""Takes fenced blocks out of the manual, so that tests run what readers see.

usage: blocks.py TOP print NAME    prints the block whose fence reads ```LANGUAGE NAME
       blocks.py TOP check         fails unless tests use every block, and links lead to files

TOP is the top of the source tree.
"""

import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FENCED = re.compile(
    r"^[ >]*(?P<fence>`{3,}|~{3,})(?P<info>.*)\n(?P<text>(?s:.*?))(^[ >]*(?P=fence)|\Z)",
    re.MULTILINE,
)
LOCAL_LINK = re.compile(r"\]\(([^):#]+)[#)]")
RUN_LINE = re.compile(r"\bRUN:.*")
USE = re.compile(r"%\{(?:block|shell)\} ([\w-]+)")


@dataclass(frozen=True)
class Block:
    place: str
    # Empty if the fence gives none.
    name: str
    text: str


def find_pages(top: Path) -> list[Path]:
    return sorted([*top.glob("*.md"), *top.glob("docs/**/*.md")])


def read_blocks(top: Path) -> Iterator[Block]:
    for page in find_pages(top):
        text = page.read_text()
        for match in FENCED.finditer(text):
            line = text.count("\n", 0, match.start()) + 1
            yield Block(
                place=f"{page.relative_to(top)}:{line}",
                name=match["info"].partition(" ")[2].strip(),
                text=textwrap.dedent(match["text"]),
            )


def read_uses(top: Path) -> set[str]:
    return {
        name
        for test in top.glob("test/*/*.*")
        if test.is_file()
        for line in RUN_LINE.findall(test.read_text())
        for name in USE.findall(line)
    }


def find_problems(top: Path) -> Iterator[str]:
    blocks, uses = list(read_blocks(top)), read_uses(top)
    counts = Counter(block.name for block in blocks)
    for block in blocks:
        if not block.name:
            yield f"{block.place}: name this block after its language, as in ```sh NAME"
        elif counts[block.name] > 1:
            yield f"{block.place}: another block is also named '{block.name}'"
        elif block.name not in uses:
            yield f"{block.place}: no RUN line has %{{shell}} or %{{block}} {block.name}"
    for page in find_pages(top):
        for link in LOCAL_LINK.findall(FENCED.sub("", page.read_text())):
            if not (page.parent / link).exists():
                yield f"{page.relative_to(top)}: the link to {link} leads nowhere"


def main(arguments: list[str]) -> str | None:
    """Returns what went wrong, if anything."""
    match arguments:
        case [top, "check"]:
            return "\n".join(find_problems(Path(top))) or None
        case [top, "print", name]:
            for block in read_blocks(Path(top)):
                if block.name == name:
                    print(block.text, end="")
                    return None
            return f"no page has a block named '{name}'"
    return __doc__


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
