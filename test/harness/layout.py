"""Where a build or a pack keeps its parts, as recorded in its site.json."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Site:
    # The top of the source tree.
    source: Path
    # The build tree or pack whose runtime is under test.
    build: Path
    # The build tree that compiles test programs, and caches them. A sanitized
    # build borrows a plain one.
    compilers: Path
    # LLVM's programs, and its libraries.
    llvm_bin: Path
    llvm_lib: Path
    # The folder that holds the lit package.
    lit: Path
    # These tools are empty where they are missing.
    nvcc: str
    mpirun: str
    mpi_flags: str
    # The value of -fsanitize= for the runtime, and the library that it needs.
    sanitize: str
    sanitizer_library: str
    # The devices to test unless the command line names others.
    devices: str
    # The GPU architecture, or empty to ask the GPU.
    arch: str
    # Whether the test programs came ready-made, in place of a toolchain.
    packed: bool

    @property
    def cache(self) -> Path:
        return self.compilers / "test" / "programs"

    @property
    def cuda_double(self) -> Path:
        return self.build / "test" / "cuda-double"


def load_site(file: Path) -> Site:
    """Reads a site.json. Relative folders start at the top of its tree."""
    values = json.loads(file.read_text())
    top = file.resolve().parents[1]
    for folder in ("source", "build", "compilers", "llvm_bin", "llvm_lib", "lit"):
        values[folder] = top / values[folder]
    return Site(**values)
