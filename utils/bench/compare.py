#!/usr/bin/env python3
"""Times Backhaul beside other offload runtimes and prints a Markdown table.

A figure is the best of several processes, each of which reports a median of 7
rounds. The runtimes take turns, so that drift in the machine affects them alike.
"""

from __future__ import annotations

import argparse
import fnmatch
import math
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

FULL_ROUNDS = 7
BACKHAUL = "Backhaul"


@dataclass(frozen=True)
class Row:
    """A workload, and how the process that runs it was set up."""

    workload: str
    title: str
    unit: str

    @property
    def is_rate(self) -> bool:
        return self.unit.endswith("/s")


@dataclass(frozen=True)
class Sample:
    value: float
    rounds: int


@dataclass
class Job:
    """One command, which fills some cells of one column."""

    column: str
    command: list[str]
    is_peer: bool = False
    #: Patterns for the workloads to run.
    only: Sequence[str] = ("*",)
    #: Sets this job's rows apart from other jobs' rows for the same workloads.
    condition: str = ""
    #: By workload, as are the two fields below.
    rows: dict[str, Row] = field(default_factory=dict)
    samples: dict[str, list[Sample]] = field(default_factory=dict)
    failed: set[str] = field(default_factory=set)

    def best(self, row: Row) -> Sample | None:
        if row.workload in self.failed or row.workload not in self.samples:
            return None
        choose = max if row.is_rate else min
        return choose(self.samples[row.workload], key=lambda sample: sample.value)


@dataclass(frozen=True)
class Suite:
    jobs: list[Job]
    #: Seconds after which a workload starts no further round.
    budget: float
    time_limit: float


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def bare_cuda_job(column: str, program: Path, is_peer: bool = False) -> list[Job]:
    """The job for a program that only a build for a GPU has."""
    return [Job(column, [str(program)], is_peer)] if program.exists() else []


def forward_suite(options: argparse.Namespace) -> Suite:
    programs: Path = options.programs
    jobs = [Job(BACKHAUL, [*options.backhaul, str(programs / "forward")])]
    for peers, program in (options.peer, "forward"), (options.gcc_peer, "forward-gcc"):
        for name, prefix in peers:
            jobs.append(Job(name, [*prefix, str(programs / program)], is_peer=True))
    jobs += bare_cuda_job("Bare CUDA", programs / "floors")
    return Suite(jobs, budget=2, time_limit=58)


def reverse_suite(options: argparse.Namespace) -> Suite:
    programs: Path = options.programs
    core = str(min(os.sched_getaffinity(0)))

    def on_both_transports(
        condition: str, prefix: list[str], program: str, only: str
    ) -> list[Job]:
        command = [*prefix, *options.backhaul, str(programs / program)]
        return [
            Job(
                column,
                ["env", f"BACKHAUL_REVERSE_TRANSPORT={transport}", *command],
                only=[only],
                condition=condition,
            )
            for column, transport in ((BACKHAUL, "mapped"), ("Copy transport", "copy"))
        ]

    no_helper = "BACKHAUL_REVERSE_BULK_HELPER=false"
    jobs = [
        *on_both_transports("", [], "reverse", "*"),
        *bare_cuda_job("Single slot, usleep", programs / "single-slot", is_peer=True),
        *bare_cuda_job("Bare CUDA", programs / "floors"),
        Job(BACKHAUL, [*options.backhaul, str(programs / "forward")], only=["empty"]),
        *on_both_transports("one core", ["taskset", "-c", core], "reverse", "call"),
        *on_both_transports(
            "`OMP_PROC_BIND=true`", ["env", "OMP_PROC_BIND=true"], "reverse", "call"
        ),
        *on_both_transports("no helper", ["env", no_helper], "reverse", "bulk-*"),
    ]
    return Suite(jobs, budget=0.4, time_limit=39)


SUITES = {"forward": forward_suite, "reverse": reverse_suite}


def execute(command: list[str], seconds: float) -> tuple[str, str | None]:
    """Returns the command's output and, if it failed, the reason."""
    environment = os.environ | {"OMP_TARGET_OFFLOAD": "mandatory"}
    try:
        result = subprocess.run(
            command, stdout=subprocess.PIPE, env=environment, timeout=seconds
        )
    except subprocess.TimeoutExpired as expired:
        return (expired.stdout or b"").decode(), "the time limit was reached"
    except OSError as error:
        return "", str(error)
    status = result.returncode
    reason = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return result.stdout.decode(), reason if status else None


def list_workloads(job: Job) -> list[Row]:
    output, reason = execute([*job.command, "--list"], seconds=60)
    if reason:
        sys.exit(f"error: cannot run {shlex.join(job.command)}: {reason}")
    return [Row(*line.split("\t")) for line in output.splitlines()]


def assign_rows(jobs: list[Job], patterns: Sequence[str]) -> list[Row]:
    """Backhaul's jobs define the rows; the others fill those that they can."""
    rows: dict[tuple[str, str], Row] = {}
    for job in sorted(jobs, key=lambda job: job.column != BACKHAUL):
        for offer in list_workloads(job):
            name = offer.workload
            if not (matches(name, job.only) and matches(name, patterns)):
                continue
            if job.column == BACKHAUL:
                title = ", ".join(filter(None, (offer.title, job.condition)))
                rows[name, job.condition] = Row(name, title, offer.unit)
            if row := rows.get((name, job.condition)):
                job.rows[name] = row
    return list(rows.values())


def record(job: Job, output: str) -> tuple[set[str], str]:
    """Returns the workloads that finished, and the one that was cut short."""
    *lines, unfinished = output.split("\n")
    finished = set()
    for line in lines:
        name, value, _, rounds = line.split("\t")
        job.samples.setdefault(name, []).append(Sample(float(value), int(rounds)))
        finished.add(name)
    return finished, unfinished.strip()


def run_job(job: Job, budget: float, deadline: float) -> None:
    """Runs each workload once. After a failure, a new process takes the rest."""
    pending = [name for name in job.rows if name not in job.failed]
    while pending and (seconds := deadline - time.monotonic()) > 0:
        command = [*job.command, f"--budget={budget}", *pending]
        output, reason = execute(command, seconds)
        finished, culprit = record(job, output)
        if not reason:
            return
        log(f"{shlex.join(job.command)}: {culprit or 'start or exit'}: {reason}")
        if time.monotonic() < deadline:
            job.failed.update([culprit] if culprit else pending)
        pending = [name for name in pending if name not in finished | job.failed]


def run_passes(suite: Suite, most: int, deadline: float) -> int:
    """Runs all jobs in turn, as often as fits. Returns how often that was."""
    for done in range(1, most + 1):
        start = time.monotonic()
        for job in suite.jobs:
            run_job(job, suite.budget, deadline)
        seconds = time.monotonic() - start
        log(f"pass {done} took {seconds:.1f} s")
        if time.monotonic() + seconds > deadline:
            return done
    return most


def three_digits(value: float) -> str:
    rounded = float(f"{value:.3g}")
    decimals = 2 - math.floor(math.log10(rounded)) if rounded > 0 else 0
    return f"{rounded:,.{max(decimals, 0)}f}"


def format_cell(row: Row, job: Job | None) -> str:
    if not job:
        return ""
    if sample := job.best(row):
        return three_digits(sample.value) + "†" * (sample.rounds < FULL_ROUNDS)
    return "failed" if row.workload in job.failed else "no time"


def format_ratio(row: Row, cells: dict[str, Job]) -> str:
    ours = cells[BACKHAUL].best(row)
    peers = [job.best(row) for job in cells.values() if job.is_peer]
    if not ours or not any(peers):
        return ""
    ratio = min(
        ours.value / peer.value if row.is_rate else peer.value / ours.value
        for peer in peers
        if peer
    )
    return f"{three_digits(ratio)}x"


def format_table(rows: list[Row], jobs: list[Job]) -> str:
    columns = list(dict.fromkeys(job.column for job in jobs if job.rows))
    lines = [
        ["Workload", "Unit", *columns, "Against the best peer"],
        ["---", "---", *["---:"] * (len(columns) + 1)],
    ]
    for row in rows:
        cells = {job.column: job for job in jobs if row in job.rows.values()}
        figures = [format_cell(row, cells.get(column)) for column in columns]
        lines.append([row.title, row.unit, *figures, format_ratio(row, cells)])
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |"
        for line in lines
    )


def peer(text: str) -> tuple[str, list[str]]:
    name, equals, command = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=COMMAND, not {text!r}")
    return name, shlex.split(command)


def positive(text: str) -> int:
    if int(text) <= 0:
        raise ValueError
    return int(text)


def parse_options() -> argparse.Namespace:
    here = Path(__file__).resolve().parent
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suite", nargs="?", choices=SUITES, default="forward")
    for flag, compiler in ("--peer", "clang"), ("--gcc-peer", "GCC"):
        add(
            flag,
            type=peer,
            action="append",
            default=[],
            metavar="NAME=COMMAND",
            help=f"also run the forward program that {compiler} built, with "
            "COMMAND, which may be empty, in front of it",
        )
    add(
        "--backhaul",
        type=shlex.split,
        default=[str(here.parent / "bin" / "backhaul"), "run", "--"],
        metavar="COMMAND",
        help="what runs a program on Backhaul (default: this build's backhaul run)",
    )
    add(
        "--programs",
        type=lambda text: Path(text).resolve(),
        default=here,
        metavar="DIR",
        help="where the benchmark programs are (default: beside this script)",
    )
    add(
        "--only",
        action="append",
        metavar="PATTERN",
        help="run only the workloads that match one of these shell patterns",
    )
    add("--list", action="store_true", help="print the workloads' names and stop")
    add("--processes", type=positive, default=3, help="at most (default: 3)")
    add(
        "--time-limit",
        type=positive,
        metavar="SECONDS",
        help="for the whole run (default: under 60 for forward, under 40 for reverse)",
    )
    options = parser.parse_args()
    names = [BACKHAUL, *(name for name, _ in options.peer + options.gcc_peer)]
    if len(set(names)) < len(names):
        parser.error("each peer needs a name of its own")
    if len(names) > 1 and options.suite == "reverse":
        parser.error("peers run only the forward suite")
    return options


def main() -> int:
    options = parse_options()
    suite = SUITES[options.suite](options)
    deadline = time.monotonic() + (options.time_limit or suite.time_limit)
    rows = assign_rows(suite.jobs, options.only or ["*"])
    if not rows:
        sys.exit("error: --only matches no workload; --list prints their names")
    if options.list:
        print("\n".join(f"{row.workload:24} {row.title}" for row in rows))
        return 0

    passes = run_passes(suite, options.processes, deadline)
    print(format_table(rows, suite.jobs))
    print(
        f"\nProcesses for each figure: {passes}, of which the best is shown. "
        f"Each reports a median of {FULL_ROUNDS} rounds, or of fewer where marked †."
    )
    complete = all(job.best(row) for job in suite.jobs for row in job.rows.values())
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main())
