"""Wraps a test's compiler and caches its output, so each program is built once.

    cache.py COMPILER ARGUMENT...

The CPU device, the driver double, sanitized builds and packs all run the same
compiled programs. A program must therefore not record where it was built, so the
compiler sees the test's own folder as ".".

This file runs as a script for every compile line, so it keeps its imports few.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TypedDict

# The environment variable that holds a Request, as JSON.
REQUEST_VARIABLE = "TEST_COMPILE_REQUEST"

# Lists the outputs that a test has compiled so far, with their digests.
JOURNAL = ".compiled.json"

# Stands for Backhaul's part of the toolchain among the inputs of a compilation.
TOOLCHAIN = "<toolchain>"


class Request(TypedDict):
    cache: str
    # The folder in which the test runs.
    folder: str
    # Folders whose paths differ in a pack, each with its placeholder.
    roots: list[list[str]]
    # One digest of the files that every compilation depends on.
    toolchain: str
    # Commands that modify a linked program in place for the device under test.
    adapters: list[list[str]]
    # Whether this is a pack, where there is no compiler to fall back on.
    packed: bool
    # The cache of a pack that is being made, or empty.
    pack_into: str


def digest(file: str) -> str:
    if not os.path.isfile(file):
        return ""
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def read_digests(file: Path) -> dict[str, str]:
    return dict(json.loads(file.read_text())) if file.exists() else {}


def entry_name(command: list[str], request: Request) -> str:
    """Names a command in the same way in a build tree and in a pack."""
    text = "\0".join([os.path.basename(command[0]), *command[1:]])
    for folder, name in request["roots"]:
        text = text.replace(folder, name)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def output_of(command: list[str]) -> str | None:
    """Returns the command's output, if that file is all that it produces."""
    side_effects = ("-M", "-save-temps", "--save-temps", "-v", "-###", "-R")
    if "-o" not in command or "-" in command:
        return None
    if any(argument.startswith(side_effects) for argument in command):
        return None
    output = command[command.index("-o") + 1]
    return output if output.startswith("./") else None


class Entry:
    """One command's output, and the digests of what it was made from."""

    def __init__(self, command: list[str], output: str, request: Request) -> None:
        self.command, self.output, self.request = command, output, request
        self.program = Path(request["cache"], entry_name(command, request))
        self.inputs = self.program.with_suffix(".json")
        self.journal = read_digests(Path(JOURNAL))

    def digest(self, file: str) -> str:
        """For an earlier output, returns its digest from before the adapters ran."""
        if file == TOOLCHAIN:
            return self.request["toolchain"]
        return self.journal.get(file) or digest(file)

    def is_current(self) -> bool:
        inputs = read_digests(self.inputs)
        return bool(inputs) and all(self.digest(f) == d for f, d in inputs.items())

    def compile(self) -> int:
        named = [file for file in self.command if os.path.isfile(file)]
        files = {*named, *self.journal, TOOLCHAIN} - {self.output}
        inputs = {file: self.digest(file) for file in files}
        with tempfile.NamedTemporaryFile("r") as headers:
            listing = {"CC_PRINT_HEADERS": "1", "CC_PRINT_HEADERS_FILE": headers.name}
            result = subprocess.run(
                self.command, env=os.environ | listing, stderr=subprocess.PIPE
            )
            for header in set(headers.read().splitlines()):
                if not header.startswith("/usr/"):
                    inputs[header] = digest(header)
        sys.stderr.buffer.write(result.stderr)
        if result.returncode == 0:
            self.store(inputs, result.stderr)
        return result.returncode

    def store(self, inputs: dict[str, str], diagnostics: bytes) -> None:
        self.inputs.unlink(missing_ok=True)
        shutil.copy(self.output, self.program)
        self.program.with_suffix(".log").write_bytes(diagnostics)
        self.inputs.write_text(json.dumps(inputs))

    def restore(self) -> int:
        if not self.program.exists():
            sys.exit(
                f"error: this pack lacks {self.output}; see the output of utils/pack"
            )
        Path(self.output).unlink(missing_ok=True)
        shutil.copy(self.program, self.output)
        if not self.request["packed"]:
            sys.stderr.buffer.write(self.program.with_suffix(".log").read_bytes())
        return 0

    def provide(self) -> int:
        """Puts the output in place, and returns the compiler's exit status."""
        self.program.parent.mkdir(parents=True, exist_ok=True)
        with open(self.program.with_suffix(".lock"), "w") as lock:
            os.lockf(lock.fileno(), os.F_LOCK, 0)
            usable = self.request["packed"] or self.is_current()
            status = self.restore() if usable else self.compile()
        if status == 0:
            outputs = self.journal | {self.output: digest(self.output)}
            Path(JOURNAL).write_text(json.dumps(outputs))
            if self.request["pack_into"]:
                shutil.copy(self.program, self.request["pack_into"])
        return status


def is_linked(file: str) -> bool:
    """Tells executables and shared libraries from objects and text."""
    if not os.path.isfile(file):
        return False
    with open(file, "rb") as stream:
        header = stream.read(17)
    return header[:4] == b"\x7fELF" and header[16] in (2, 3)


def main(command: list[str]) -> int:
    request: Request = json.loads(os.environ[REQUEST_VARIABLE])
    portable = [argument.replace(request["folder"], ".") for argument in command]
    output = output_of(portable)
    if output and os.path.samefile(".", request["folder"]):
        status = Entry(portable, output, request).provide()
    else:
        status = subprocess.run(command).returncode

    if status == 0 and "-o" in command:
        program = command[command.index("-o") + 1]
        for adapter in request["adapters"] if is_linked(program) else []:
            subprocess.run([*adapter, program], check=True)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
