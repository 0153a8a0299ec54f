"""Where a build or a pack keeps its parts, as recorded in its site.json."""

import json
from dataclasses import dataclass
from pathlib import Path

STOCK_FOLDERS = (
    "omp16_include",
    "llvm16_lib",
    "omp22_include",
    "offload_include",
    "llvm22_lib",
)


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
    clang16: str
    clang22: str
    flang: str
    # So are these folders: the CUDA Toolkit, and stock LLVM 16's and 22's
    # headers and libraries.
    cuda_root: str
    omp16_include: str
    llvm16_lib: str
    omp22_include: str
    offload_include: str
    llvm22_lib: str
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

    @property
    def roots(self) -> list[list[str]]:
        """The folders that lie elsewhere in a pack, with names that do not."""
        names = {str(self.compilers): "<build>", str(self.source): "<source>"}
        names |= {getattr(self, name): f"<{name}>" for name in STOCK_FOLDERS}
        # One may lie inside another.
        return [[f, names[f]] for f in sorted(names, key=len, reverse=True) if f]


def load_site(file: Path) -> Site:
    """Reads a site.json. Relative folders start at the top of its tree."""
    values = json.loads(file.read_text())
    top = file.resolve().parents[1]
    for folder in ("source", "build", "compilers", "llvm_bin", "llvm_lib", "lit"):
        values[folder] = top / values[folder]
    for folder in STOCK_FOLDERS:
        values[folder] = values[folder] and str(top / values[folder])
    return Site(**values)
