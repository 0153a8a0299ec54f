"""usage: run-tests [OPTION...] [TEST...]

Runs the tests with lit, and ends with the line "N passed, N failed, N skipped".
A TEST is a file or folder, which may be named from test/, as in api/llvm16.

  -Ddevices=LIST    any of cpu, double, gpu and unit; cpuN and gpuN use clang N
  -Dsample=no       run all tests with the releases that otherwise run a few
  -Darch=sm_NN      the GPU's architecture (default: ask the GPU)
  -Drepeat=N        run each test N times, or until it fails
  -Dtimeout=SECONDS the limit for one run of one test (default: 120)
  --filter=REGEX    only tests whose name, as in "cpu :: docs/readme.test", matches
  -j N              run N tests at a time (default: one for each core)
  -a                show every test's output
  --lit-help        list lit's other options
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from .layout import Site, load_site

# lit's other options take their value after "=".
OPTIONS_WITH_VALUE = ("-j", "-D", "--filter", "--filter-out", "--max-failures")


def find_test(name: str, tests: Path) -> str:
    for path in tests / name, Path(name):
        if path.exists():
            return str(path)
    sys.exit(f"run-tests: there is no test or folder named '{name}'")


def lit_arguments(arguments: list[str], site: Site) -> list[str]:
    """Resolves tests that are named from test/, and defaults to the site's."""
    tests = site.source / "test"
    options, paths = [], []
    for previous, argument in zip(["", *arguments], arguments):
        if argument.startswith("-") or previous in OPTIONS_WITH_VALUE:
            options.append("--help" if argument == "--lit-help" else argument)
        else:
            paths.append(find_test(argument, tests))
    return options + (paths or [str(tests / name) for name in site.tests or [""]])


def summarize(report: str) -> bool:
    """Prints the totals of lit's JSON report. Returns whether the run succeeded."""
    codes = Counter(test["code"] for test in json.loads(report)["tests"])
    del codes["EXCLUDED"]
    passed = codes.pop("PASS", 0)
    skipped = sum(codes.pop(code, 0) for code in ("UNSUPPORTED", "SKIPPED", "XFAIL"))
    print(f"{passed} passed, {codes.total()} failed, {skipped} skipped")
    return passed > 0 and not codes


def main(site_file: str, *arguments: str) -> int:
    if {"-h", "--help"} & set(arguments):
        print(__doc__, end="")
        return 0
    site = load_site(Path(site_file))
    sys.path.insert(0, str(site.lit))
    import lit.main

    with tempfile.NamedTemporaryFile("r") as report:
        sys.argv = ["run-tests", "--succinct", "--verbose", f"--output={report.name}"]
        if not sys.stdout.isatty():
            sys.argv.append("--no-progress-bar")
        sys.argv += lit_arguments(list(arguments), site)
        try:
            lit.main.main({"site": site_file})
        except SystemExit:
            # lit exits after failed tests, but also where it has run none.
            if Path(report.name).stat().st_size == 0:
                raise
        return 0 if summarize(report.read()) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
