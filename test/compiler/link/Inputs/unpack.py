"""usage: unpack.py SECTION IMAGE

Writes the ELF image in a program's .llvm.offloading section to a file.
"""

import sys
from pathlib import Path

section = Path(sys.argv[1]).read_bytes()
Path(sys.argv[2]).write_bytes(section[section.index(b"\x7fELF") :])
