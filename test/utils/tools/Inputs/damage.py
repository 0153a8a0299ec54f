"""usage: damage.py PROGRAM COPY container|image

Copies a program, spoiling the size of its image's container or the image's magic.
"""

import sys
from pathlib import Path

program, copy, part = sys.argv[1:]
data = bytearray(Path(program).read_bytes())
container = data.index(b"\x10\xff\x10\xad")
start = container + 8 if part == "container" else data.index(b"\x7fELF", container)
data[start : start + 4] = b"\xff" * 4
Path(copy).write_bytes(data)
