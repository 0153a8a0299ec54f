"""usage: same-as-ptxas.py PTXAS-LOG < INFO

Checks each kernel's figures in the output of `backhaul info` against `ptxas -v`.
"""

import re
import sys
from pathlib import Path

PTXAS = re.compile(
    r"entry function '\w+_l(\d+)'.*\n.*\n"
    r" *(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes spill loads\n"
    r".*Used (\d+) registers"
)
ROW = re.compile(r"^ +(\d+) +(\d+|-) +(\d+) +\d+ .*:(\d+)$", re.MULTILINE)

expected = {
    line: (registers, str(int(stores) + int(loads)), stack)
    for line, stack, stores, loads, registers in PTXAS.findall(
        Path(sys.argv[1]).read_text()
    )
}
# CUDA 12 does not mark spills, and then the table has a dash.
shown = {
    line: (registers, expected[line][1] if spills == "-" else spills, stack)
    for registers, spills, stack, line in ROW.findall(sys.stdin.read())
}
if not shown or shown != expected:
    sys.exit(f"ptxas says {expected}, but the table has {shown}")
