"""Runs one test process under a time limit, and leaves nothing of it behind."""

import contextlib
import os
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

SHOWN_LINES = 40
SHOWN_COLUMNS = 400


@dataclass(frozen=True)
class Outcome:
    # The exit status, or None if the time ran out.
    status: int | None
    output: str


def empty_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)


def run(
    command: list[str], folder: Path, env: dict[str, str], seconds: float
) -> Outcome:
    # A file, unlike a pipe, cannot be held open by a process that outlives the test.
    log = folder / "output.log"
    with log.open("wb") as stream:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        status = None
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    return Outcome(status, log.read_text(errors="replace"))


def abridge(output: str) -> str:
    """Keeps the start and the end of a long output."""
    lines = [line[:SHOWN_COLUMNS] for line in output.splitlines()]
    if len(lines) > SHOWN_LINES:
        half = SHOWN_LINES // 2
        lines[half:-half] = [f"[{len(lines) - SHOWN_LINES} more lines in output.log]"]
    return "\n".join(lines)
