"""The lit test formats: RUN lines once for each device, and GoogleTest cases."""

import copy
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test
import lit.TestRunner

from . import cache, process
from .devices import SAMPLE, Device, is_gpu, make_environment, release_of
from .layout import Site

# Separates the output of one RUN line from the next.
RUN_MARK = "### RUN: at line "

# This prefix runs a compiler through cache.py. It also identifies compile lines.
CACHED = shlex.join([sys.executable, "-IS", cache.__file__])


@dataclass(frozen=True)
class Options:
    site: Site
    devices: list[Device]
    seconds: float
    repeat: int
    # Compile the tests into this folder, for a pack, instead of running them.
    pack_into: Path | None


@dataclass(frozen=True)
class RunLine:
    number: int
    command: str
    compiles: bool


def run_repeatedly(
    command: list[str], folder: Path, env: dict[str, str], options: Options
) -> Any:
    """Runs a test until it fails or has passed often enough. Returns lit's result."""
    for attempt in range(1, options.repeat + 1):
        process.empty_folder(folder)
        outcome = process.run(command, folder, env, options.seconds)
        if outcome.status == 0:
            continue
        timed_out = outcome.status is None
        verdict = (
            f"no end after {options.seconds:g} s"
            if timed_out
            else f"exit status {outcome.status}"
        )
        _, mark, last_line = outcome.output.rpartition(RUN_MARK)
        report = f"{process.abridge(mark + last_line)}\n### {verdict}, run {attempt}, in {folder}"
        return lit.Test.Result(lit.Test.TIMEOUT if timed_out else lit.Test.FAIL, report)
    return lit.Test.Result(lit.Test.PASS, outcome.output)


class DeviceTest(lit.Test.Test):  # type: ignore[misc]
    """A file of RUN lines on one device."""

    def __init__(self, test: Any, device: Device) -> None:
        config = copy.copy(test.config)
        config.available_features = config.available_features | device.features
        super().__init__(test.suite, test.path_in_suite, config)
        self.device = device

    def getFullName(self) -> str:
        return f"{self.device.name} :: {'/'.join(self.path_in_suite)}"

    def folder(self) -> Path:
        return Path(self.suite.exec_root, self.device.name, *self.path_in_suite)

    def expand(self, directives: list[Any]) -> list[RunLine]:
        source = Path(self.getSourcePath())
        paths = {
            "%s": source,
            "%S": source.parent,
            "%t": self.folder() / "t",
            "%T": self.folder(),
        }
        compilers = self.device.compilers | self.config.compilers
        # Longer names come first, as %cc is a prefix of %cc-22. Compilers come before
        # tools and paths, because their commands may use those substitutions.
        values = {
            name: f"{CACHED} {compilers[name]}"
            for name in sorted(compilers, key=len, reverse=True)
        }
        values |= self.device.tools
        values |= {name: shlex.quote(str(path)) for name, path in paths.items()}
        substitutions = self.config.substitutions + [
            (re.escape(name), value.replace("\\", "\\\\"))
            for name, value in values.items()
        ]
        conditions = dict.fromkeys(self.config.available_features, True)
        lines = []
        for text in lit.TestRunner.applySubstitutions(
            directives, substitutions, conditions
        ):
            parts = re.fullmatch(r"%dbg\(RUN: at line (\d+)\)\s*(.*)", text, re.DOTALL)
            assert parts, f"lit did not number the line {text!r}"
            lines.append(RunLine(int(parts[1]), parts[2], CACHED in parts[2]))
        return lines


def shell_script(lines: list[RunLine]) -> str:
    script = ["set -o pipefail"]
    for line in lines:
        shown = line.command.replace(f"{CACHED} ", "")
        script.append(f"echo {shlex.quote(f'{RUN_MARK}{line.number}: {shown}')}")
        script.append(f"{{ {line.command or ':'}\n}} || exit")
    return "\n".join(script)


def lines_for_packing(lines: list[RunLine]) -> list[RunLine]:
    """Keeps the compile lines, and earlier lines that may prepare their input."""
    last = max((line.number for line in lines if line.compiles), default=0)
    return [
        line
        if line.compiles
        else RunLine(line.number, f"{line.command or ':'} || true", False)
        for line in lines
        if line.compiles or (line.number < last and "FileCheck" not in line.command)
    ]


def depends_on_clang(test: Any) -> bool:
    """Whether a test would differ under another release of clang."""
    text = Path(test.getSourcePath()).read_text()
    return bool(re.search(r"%((stock-|wrapper-|gpu-)?(cc|cxx)|opt)(?![\w-])", text))


def uses_stock_clang(test: Any) -> bool:
    return "%stock-c" in Path(test.getSourcePath()).read_text()


@functools.cache
def toolchain_digest(build: Path) -> str:
    """Covers tens of megabytes, which is too much to read for each compile line."""
    patterns = ("*-plugin.so", "*.bc", "*.cfg", "*.h", "*.mod", "*.[ao]", "*-link")
    files = sorted(f for p in patterns for f in (build / "lib/backhaul").rglob(p))
    digests = "".join(cache.digest(str(file)) for file in files)
    return hashlib.sha256(digests.encode()).hexdigest()


class RunLineFormat(lit.formats.FileBasedTest):  # type: ignore[misc]
    """Runs each test's RUN lines with bash, in an empty folder of its own."""

    def __init__(self, options: Options) -> None:
        self.options = options

    def getTestsForPath(self, *arguments: Any) -> Iterator[DeviceTest]:
        for test in super().getTestsForPath(*arguments):
            is_in_sample = "/".join(test.path_in_suite).startswith(SAMPLE)
            for device in self.options.devices:
                if device.is_sampled and not is_in_sample:
                    continue
                if not release_of(device.name) or depends_on_clang(test):
                    yield DeviceTest(test, device)

    def compile_request(self, test: DeviceTest) -> cache.Request:
        site = self.options.site
        return cache.Request(
            cache=str(site.cache),
            folder=str(test.folder()),
            roots=site.roots,
            toolchain=toolchain_digest(site.compilers),
            adapters=test.device.adapters,
            packed=site.packed,
            pack_into=str(self.options.pack_into or ""),
        )

    def execute(self, test: DeviceTest, _: Any) -> Any:
        if test.device.missing or test.config.unsupported:
            return lit.Test.Result(lit.Test.UNSUPPORTED, test.device.missing)
        name = test.device.name
        if is_gpu(name) and release_of(name) and uses_stock_clang(test):
            reason = "Debian has LLVM's device runtime only for the default clang"
            return lit.Test.Result(lit.Test.UNSUPPORTED, reason)
        directives = lit.TestRunner.parseIntegratedTestScript(test)
        if isinstance(directives, lit.Test.Result):
            return directives
        lines = test.expand(directives)
        if self.options.pack_into:
            lines = lines_for_packing(lines)
        env = test.device.environment | test.config.environment
        env[cache.REQUEST_VARIABLE] = json.dumps(self.compile_request(test))
        command = ["bash", "-c", shell_script(lines)]
        return run_repeatedly(command, test.folder(), env, self.options)


class UnitTest(lit.Test.Test):  # type: ignore[misc]
    """One case of a GoogleTest program. Its path is (unit, program, case)."""

    def getFullName(self) -> str:
        return f"unit :: {'/'.join(self.path_in_suite[1:])}"


class GoogleTestFormat(lit.formats.TestFormat):  # type: ignore[misc]
    """Runs each case of the build's test/unit/*Tests in a process of its own."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.folder = options.site.build / "test" / "unit"
        self.environment = make_environment(options.site, "unit")

    def list_cases(self, program: Path) -> Iterator[str]:
        listing = subprocess.check_output(
            [program, "--gtest_list_tests"], env=self.environment, text=True
        )
        suite = ""
        for indent, name in re.findall(r"^( *)(\S+)", listing, re.MULTILINE):
            if indent:
                yield suite + name
            else:
                suite = name

    def getTestsInDirectory(
        self, suite: Any, path: tuple[str, ...], _: Any, config: Any
    ) -> Iterator[UnitTest]:
        if path != ("unit",):
            return
        for program in sorted(self.folder.glob("*Tests")):
            for case in self.list_cases(program):
                yield UnitTest(suite, (*path, program.name, case), config)

    def execute(self, test: UnitTest, _: Any) -> Any:
        _, program, case = test.path_in_suite
        command = [os.fspath(self.folder / program), f"--gtest_filter={case}"]
        folder = Path(test.suite.exec_root, *test.path_in_suite)
        result = run_repeatedly(command, folder, self.environment, self.options)
        if result.code is lit.Test.PASS and "[       OK ]" not in result.output:
            return lit.Test.Result(lit.Test.UNSUPPORTED, result.output)
        return result


class SuiteFormat(RunLineFormat):
    """Finds unit tests in test/unit, and files of RUN lines everywhere else."""

    def __init__(self, options: Options, with_units: bool) -> None:
        super().__init__(options)
        self.units = GoogleTestFormat(options) if with_units else None

    def getTestsInDirectory(
        self, suite: Any, path: tuple[str, ...], *rest: Any
    ) -> Iterator[Any]:
        if path[:1] != ("unit",):
            yield from super().getTestsInDirectory(suite, path, *rest)
        elif self.units:
            yield from self.units.getTestsInDirectory(suite, path, *rest)

    def execute(self, test: Any, lit_config: Any) -> Any:
        if self.units and isinstance(test, UnitTest):
            return self.units.execute(test, lit_config)
        return super().execute(test, lit_config)
