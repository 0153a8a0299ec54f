"""usage: adds-up.py < SUMMARY

Checks that the summary's shares of the run add up to its total, and that the
run's start-up is among them.
"""

import re
import sys

ROW = re.compile(r"^ *([0-9.]+) +[0-9.]+% .*  (\S.*)$", re.MULTILINE)

times = {name: float(time) for time, name in ROW.findall(sys.stdin.read())}
total = times.pop("the whole run")
# Each row is rounded to a microsecond.
if abs(sum(times.values()) - total) > 0.001 * len(times) or not times["start-up"]:
    sys.exit(f"{times} do not make up {total}")
