"""Checks that a trace is one that Perfetto can lay out, and counts its events."""

import json
import sys
from collections import Counter, defaultdict
from decimal import Decimal
from typing import Any


def check_nesting(events: list[Any]) -> None:
    ends: list[Decimal] = []
    for event in sorted(events, key=lambda e: (e["ts"], -e["dur"])):
        ends = [end for end in ends if end > event["ts"]]
        ends.append(event["ts"] + event["dur"])
        assert ends[-1] == min(ends), f"{event} overlaps the end of its parent"


with open(sys.argv[1], encoding="utf-8") as file:
    trace = json.load(file, parse_float=Decimal)["traceEvents"]

threads = defaultdict(list)
for event in trace:
    if event["ph"] == "X":
        threads[event["pid"], event["tid"]].append(event)
for events in threads.values():
    check_nesting(events)

begun = {e["id"]: e["ts"] for e in trace if e["ph"] == "b"}
ended = {e["id"]: e["ts"] for e in trace if e["ph"] == "e"}
assert begun.keys() == ended.keys() and all(begun[i] <= ended[i] for i in begun)

kinds = Counter((e["ph"], e["name"], e["args"].get("bytes", 0)) for e in trace)
for (phase, name, size), count in sorted(kinds.items()):
    print(count, phase, ascii(name), size)
print(len(trace), "events")
