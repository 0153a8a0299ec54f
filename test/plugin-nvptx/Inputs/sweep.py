"""Fails each of a program's driver calls in turn, and judges how it ends.

    sweep.py PROGRAM ARGUMENT...

The program prints "right" if its results are. A run has to end so, without
leaking, or with one message that names the driver's error.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

SECONDS_PER_RUN = 20

# A function with more calls than this is in a loop that polls or fills a pool.
MAX_CALLS = 16

ALLOCATING = ("cuMemAlloc", "cuMemHostAlloc")
# A release cannot happen if one of these fails.
RELEASING = ("cuMemFree", "cuModuleUnload", "cuCtx")

# The numbers of streams and their buffers depend on timing.
RESOURCES = ("live-device-bytes", "live-registered-bytes", "live-modules")


@dataclass(frozen=True)
class Mode:
    error: int
    # What a message has to say.
    cause: str
    # The starts of the names of the functions that fail.
    functions: tuple[str, ...] = ("cu",)
    in_a_row: int = 1
    policy: str = "mandatory"
    ruins_context: bool = False


MODES = {
    "error": Mode(999, "CUDA_ERROR_UNKNOWN"),
    "fault": Mode(700, "CUDA_ERROR_ILLEGAL_ADDRESS", ruins_context=True),
    "fallback": Mode(999, "CUDA_ERROR_UNKNOWN", policy="default"),
    "full": Mode(2, "out of .*memory", ALLOCATING, in_a_row=1000),
}

# Sanitizers slow each run down, so they get the modes that clean up the most.
SANITIZED_MODES = ("fallback", "full")


class Run:
    def __init__(self, command: list[str], variables: dict[str, str]) -> None:
        variables = {"CUDA_DOUBLE_DEVICES": "1", "CUDA_DOUBLE_REPORT": "1"} | variables
        self.setting = " ".join(f"{name}={value}" for name, value in variables.items())
        try:
            ended = subprocess.run(
                command,
                env=os.environ | variables,
                capture_output=True,
                text=True,
                timeout=SECONDS_PER_RUN,
            )
        except subprocess.TimeoutExpired:
            sys.exit(f"{self.setting}: it hangs")
        self.status, self.stderr = ended.returncode, ended.stderr
        self.is_right = ended.returncode == 0 and ended.stdout == "right\n"
        self.messages = self.find(r"(?!cuda-double: ).+")
        self.failed_call = "".join(self.find(r"cuda-double: failing (.+)")[:1])
        pairs = re.findall(r"^cuda-double: (.+) = (-?\d+)$", self.stderr, re.MULTILINE)
        self.tallies = {name: int(count) for name, count in pairs}

    def find(self, line: str) -> list[str]:
        return re.findall(f"^{line}$", self.stderr, re.MULTILINE)


def find_leak(run: Run, baseline: Run) -> str:
    for name in RESOURCES:
        if run.tallies.get(name, 0) > baseline.tallies.get(name, 0):
            return f"it leaks: {name} = {run.tallies[name]}"
    return ""


def find_flaw(run: Run, mode: Mode, baseline: Run) -> str:
    if not all(re.match(f"omptarget .*{mode.cause}", line) for line in run.messages):
        return "a message does not name the cause"
    fatal = run.find("omptarget fatal error 1: .+")
    # The host may take over from one failure, and then be unable to from its sequel.
    if len(run.messages) > (2 if fatal and mode.policy == "default" else 1):
        return "there is more than one message"
    if run.status == 1 and len(fatal) == 1:
        return ""
    if not run.is_right:
        return f"it ends with status {run.status}, and not with a clear error"
    if mode.ruins_context or run.failed_call.startswith(RELEASING):
        return ""
    return find_leak(run, baseline)


def choose_calls(count: int) -> list[int]:
    if count <= MAX_CALLS:
        return list(range(1, count + 1))
    return [1, 2, 3, 5, 8, 13, count // 2, count]


def sweep(command: list[str], mode: Mode, baseline: Run) -> Iterator[Run]:
    for function, count in baseline.tallies.items():
        for call in choose_calls(count) if function.startswith(mode.functions) else []:
            variables = {
                "CUDA_DOUBLE_FAIL_FUNCTION": function,
                "CUDA_DOUBLE_FAIL_AT": str(call),
                "CUDA_DOUBLE_FAIL_COUNT": str(mode.in_a_row),
                "CUDA_DOUBLE_FAIL_ERROR": str(mode.error),
                "OMP_TARGET_OFFLOAD": mode.policy,
            }
            run = Run(command, variables)
            # With other timing, there may be no such call.
            if run.failed_call or not run.is_right:
                yield run


def main(command: list[str]) -> int:
    baseline = Run(command, {})
    if not baseline.is_right or baseline.messages or not baseline.tallies:
        sys.exit(f"the program fails by itself:\n{baseline.stderr}")
    flawed = False
    for name in SANITIZED_MODES if "ASAN_OPTIONS" in os.environ else MODES:
        mode = MODES[name]
        runs = list(sweep(command, mode, baseline))
        right = sum(run.is_right for run in runs)
        print(f"{name}: {len(runs)} runs, of which {right} ended right", flush=True)
        flawed |= not runs
        for run in runs:
            if flaw := find_flaw(run, mode, baseline):
                flawed = True
                print(f"{run.setting}: {flaw}")
                print(*(f"  {line}\n" for line in run.messages[:40]), sep="", end="")
    return flawed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
