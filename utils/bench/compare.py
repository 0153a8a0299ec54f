#!/usr/bin/env python3
"""Times Backhaul beside other offload runtimes and prints a Markdown table.

A figure is the best of several processes, each of which reports a median of 7
rounds. The runtimes take turns, so that drift in the machine affects them alike.
"""

from __future__ import annotations

import argparse
import fnmatch
import json
import math
import os
import shlex
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import chart

FULL_ROUNDS = 7
BACKHAUL = "Backhaul"
CUDA = "CUDA"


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
    #: Of the workload's results, which are the same in every column.
    checksum: float | None = None


@dataclass
class Job:
    """One command, which fills some cells of one column."""

    column: str
    command: list[str]
    is_peer: bool = False
    #: Patterns for the workloads to run.
    only: Sequence[str] = ("*",)
    #: Patterns for those among them to leave out.
    skip: Sequence[str] = ()
    #: In place of the suite's.
    budget: float | None = None
    #: Whether the workloads build on each other, and so fail together.
    is_cumulative: bool = False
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


@dataclass(frozen=True)
class Results:
    """All that a table and a chart are made from."""

    rows: list[Row]
    jobs: list[Job]
    passes: int

    def save(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self), default=sorted) + "\n")

    @staticmethod
    def load(file: Path) -> Results:
        try:
            saved = json.loads(file.read_text())
            for job in saved["jobs"]:
                job["failed"] = set(job["failed"])
                job["rows"] = {name: Row(**row) for name, row in job["rows"].items()}
                job["samples"] = {
                    name: [Sample(**sample) for sample in samples]
                    for name, samples in job["samples"].items()
                }
            return Results(
                [Row(**row) for row in saved["rows"]],
                [Job(**job) for job in saved["jobs"]],
                saved["passes"],
            )
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            sys.exit(f"error: {file} was not written by --save: {error}")


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def bare_cuda_job(column: str, program: Path, is_peer: bool = False) -> list[Job]:
    """The job for a program that only a build for a GPU has."""
    return [Job(column, [str(program)], is_peer)] if program.exists() else []


def on_one_core() -> list[str]:
    return ["taskset", "-c", str(min(os.sched_getaffinity(0)))]


def on_each_runtime(
    options: argparse.Namespace,
    name: str,
    prefix: Sequence[str] = (),
    with_gcc: bool = True,
    **settings: Any,
) -> list[Job]:
    """One program's jobs, for Backhaul and the peers; `settings` are Job's."""
    program = str(options.programs / name)
    gcc_peers = options.gcc_peer if with_gcc else []
    return [
        Job(column, [*prefix, *launcher, file], column != BACKHAUL, **settings)
        for file, runtimes in (
            (program, [(BACKHAUL, options.backhaul), *options.peer]),
            (f"{program}-gcc", gcc_peers),
        )
        for column, launcher in runtimes
    ]


def forward_suite(options: argparse.Namespace) -> Suite:
    jobs = on_each_runtime(options, "forward", skip=["threads-*"])
    jobs += bare_cuda_job("Bare CUDA", options.programs / "floors")
    return Suite(jobs, budget=2, time_limit=58)


def wide_suite(options: argparse.Namespace) -> Suite:
    """What a peer may take many seconds over comes last."""
    jobs = [
        *on_each_runtime(options, "applications", budget=0.4),
        *on_each_runtime(options, "kernels"),
        *on_each_runtime(options, "updates"),
        *on_each_runtime(options, "routines"),
        *on_each_runtime(options, "forward", only=["threads-*"], budget=0.3),
        *on_each_runtime(
            options,
            "forward",
            on_one_core(),
            only=["scalar", "triad-1m"],
            condition="one core",
        ),
        *on_each_runtime(options, "startup", with_gcc=False, budget=1),
        *on_each_runtime(options, "regions"),
        *on_each_runtime(options, "mappings", is_cumulative=True),
    ]
    return Suite(jobs, budget=0.15, time_limit=75)


def reverse_suite(options: argparse.Namespace) -> Suite:
    programs: Path = options.programs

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

    jobs = [
        *on_both_transports("", [], "reverse", "*"),
        *bare_cuda_job("Single slot, usleep", programs / "single-slot", is_peer=True),
        *bare_cuda_job("Bare CUDA", programs / "floors"),
        Job(BACKHAUL, [*options.backhaul, str(programs / "forward")], only=["empty"]),
        Job(BACKHAUL, [*options.backhaul, str(programs / "reverse-kernels")]),
        *bare_cuda_job(BACKHAUL, programs / "reverse-header"),
        *on_both_transports("one core", on_one_core(), "reverse", "call"),
        *on_both_transports(
            "`OMP_PROC_BIND=true`", ["env", "OMP_PROC_BIND=true"], "reverse", "call"
        ),
    ]
    return Suite(jobs, budget=0.4, time_limit=55)


def liboffload_suite(options: argparse.Namespace) -> Suite:
    jobs = on_each_runtime(options, "offload", with_gcc=False)
    jobs += bare_cuda_job("Bare CUDA", options.programs / "offload-floors")
    return Suite(jobs, budget=0.2, time_limit=45)


def kernels_suite(options: argparse.Namespace) -> Suite:
    """Without a peer, plain clang's kernels run on Backhaul's host runtime.

    Peers fault on some kernels, and so come last: the time limit then cuts only them.
    """
    loops = options.programs / "loops"
    jobs = [Job(BACKHAUL, [*options.backhaul, str(loops)])]
    jobs += bare_cuda_job(CUDA, loops.with_name("loops-cuda"))
    for column, launcher in options.peer or [("Plain clang", options.backhaul)]:
        jobs.append(Job(column, [*launcher, f"{loops}-clang"], is_peer=True))
    return Suite(jobs, budget=0.04, time_limit=15)


SUITES = {
    "kernels": kernels_suite,
    "forward": forward_suite,
    "reverse": reverse_suite,
    "wide": wide_suite,
    "liboffload": liboffload_suite,
}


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
            wanted = matches(name, job.only) and matches(name, patterns)
            if not wanted or matches(name, job.skip):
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
        name, *checksum, value, _, rounds = line.split("\t")
        sample = Sample(float(value), int(rounds), *map(float, checksum))
        job.samples.setdefault(name, []).append(sample)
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
            is_alone = culprit and not job.is_cumulative
            job.failed.update([culprit] if is_alone else set(pending) - finished)
        pending = [name for name in pending if name not in finished | job.failed]


def run_passes(suite: Suite, most: int, deadline: float) -> int:
    """Runs all jobs in turn, as often as fits. Returns how often that was."""
    for done in range(1, most + 1):
        start = time.monotonic()
        for job in suite.jobs:
            run_job(job, job.budget or suite.budget, deadline)
        seconds = time.monotonic() - start
        log(f"pass {done} took {seconds:.1f} s")
        if time.monotonic() + seconds > deadline:
            return done
    return most


def reject_wrong_results(jobs: list[Job]) -> None:
    """Fails each cell whose checksum differs from CUDA's, or else from a peer's."""
    expected: dict[str, tuple[float, str]] = {}
    for job in sorted(jobs, key=lambda job: (job.column != CUDA, not job.is_peer)):
        for name, samples in job.samples.items():
            for checksum in {s.checksum for s in samples if s.checksum is not None}:
                right, column = expected.setdefault(name, (checksum, job.column))
                if not math.isclose(checksum, right, rel_tol=1e-12):
                    log(f"{name}: {job.column} gives {checksum}, {column} {right}")
                    job.failed.add(name)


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


def cells_of(row: Row, jobs: list[Job]) -> dict[str, Job]:
    return {job.column: job for job in jobs if row in job.rows.values()}


def speed_up(row: Row, jobs: list[Job]) -> float | None:
    """Against the best peer. A figure too small to measure gives no ratio."""
    cells = cells_of(row, jobs)
    ours = cells[BACKHAUL].best(row)
    samples = [job.best(row) for job in cells.values() if job.is_peer]
    peers = [sample.value for sample in samples if sample]
    if not ours or not peers or min(ours.value, *peers) <= 0:
        return None
    return ours.value / max(peers) if row.is_rate else min(peers) / ours.value


def time_over_cuda(row: Row, jobs: list[Job], column: str) -> float | None:
    best = {name: job.best(row) for name, job in cells_of(row, jobs).items()}
    sample, cuda = best.get(column), best.get(CUDA)
    return sample.value / cuda.value if sample and cuda else None


def format_mean_over_cuda(rows: list[Row], jobs: list[Job], column: str) -> str:
    ratios = [ratio for row in rows if (ratio := time_over_cuda(row, jobs, column))]
    if not ratios:
        return ""
    missing = len(rows) - len(ratios)
    mean = format_ratio(statistics.geometric_mean(ratios))
    return f"{mean} without {missing}" if missing else mean


def format_ratio(ratio: float | None) -> str:
    return f"{three_digits(ratio)}x" if ratio else ""


def format_chart(rows: list[Row], jobs: list[Job]) -> str:
    bars = [
        chart.Bar(row.title.replace("`", ""), ratio, format_ratio(ratio), ratio >= 1)
        for row in rows
        if (ratio := speed_up(row, jobs))
    ]
    if not bars:
        sys.exit("error: a chart needs figures from a peer; see --peer")
    peers = list(dict.fromkeys(job.column for job in jobs if job.is_peer))
    rival = peers[0] if len(peers) == 1 else f"the best of {', '.join(peers)}"
    return chart.draw(f"{BACKHAUL}'s advantage over {rival}", bars)


def format_table(rows: list[Row], jobs: list[Job]) -> str:
    columns = list(dict.fromkeys(job.column for job in jobs if job.rows))
    ratios = ["Against the best peer", *["Time over CUDA's"] * (CUDA in columns)]
    lines = [
        ["Workload", "Unit", *columns, *ratios],
        ["---", "---", *["---:"] * (len(columns) + len(ratios))],
    ]
    for row in rows:
        cells = cells_of(row, jobs)
        figures = [format_cell(row, cells.get(column)) for column in columns]
        lines.append([row.title, row.unit, *figures, format_ratio(speed_up(row, jobs))])
        if CUDA in columns:
            lines[-1].append(format_ratio(time_over_cuda(row, jobs, BACKHAUL)))
    if CUDA in columns:
        for group, members in groupby(rows, lambda row: row.workload.split("/")[0]):
            part = list(members)
            means = [format_mean_over_cuda(part, jobs, column) for column in columns]
            title = f"Geometric mean over CUDA, {len(part)} {group} kernels"
            lines.append([title, "", *means, "", ""])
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
            help=f"also run the programs that {compiler} built, with "
            "COMMAND, which may be empty, in front of them",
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
        help="for the whole run (default: forward 58, reverse 55, wide 75, "
        "liboffload 45, kernels 15)",
    )
    add("--chart", type=Path, metavar="SVG", help="also draw the ratios into this file")
    add("--save", type=Path, metavar="JSON", help="also write the raw figures here")
    add("--load", type=Path, metavar="JSON", help="run nothing; show a saved run")
    options = parser.parse_args()
    names = [BACKHAUL, *(name for name, _ in options.peer + options.gcc_peer)]
    if len(set(names)) < len(names):
        parser.error("each peer needs a name of its own")
    if len(names) > 1 and options.suite == "reverse":
        parser.error("peers do not run the reverse suite")
    return options


def measure(options: argparse.Namespace) -> Results:
    suite = SUITES[options.suite](options)
    deadline = time.monotonic() + (options.time_limit or suite.time_limit)
    rows = assign_rows(suite.jobs, options.only or ["*"])
    if not rows:
        sys.exit("error: --only matches no workload; --list prints their names")
    if options.list:
        print("\n".join(f"{row.workload:24} {row.title}" for row in rows))
        sys.exit(0)
    passes = run_passes(suite, options.processes, deadline)
    reject_wrong_results(suite.jobs)
    return Results(rows, suite.jobs, passes)


def main() -> int:
    options = parse_options()
    results = Results.load(options.load) if options.load else measure(options)
    print(format_table(results.rows, results.jobs))
    print(
        f"\nProcesses for each figure: {results.passes}, of which the best is shown. "
        f"Each reports a median of {FULL_ROUNDS} rounds, or of fewer where marked †."
    )
    if options.save:
        results.save(options.save)
    if options.chart:
        options.chart.write_text(format_chart(results.rows, results.jobs))
    complete = all(job.best(row) for job in results.jobs for row in job.rows.values())
    return 0 if complete else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as failure:
        sys.exit(f"error: {failure}")
