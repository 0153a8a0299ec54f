"""Reads site.json, which says where a build or a pack keeps its parts.

A pack is the archive that utils/pack makes for a node without a toolchain.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

STOCK_FOLDERS = ("omp16_include", "llvm16_lib", "offload_include", "llvm22_lib")


@dataclass(frozen=True)
class Release:
    """The folders of one release of clang. Each is empty if it is missing."""

    bin: str
    # Whether Backhaul builds wrappers for this release, where it finds it.
    has_wrappers: bool
    omp_include: str
    # The folder with LLVM's own libomptarget.
    stock_lib: str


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
    # The releases of clang other than the default one, by major version.
    clangs: dict[str, Release]
    # The paths of optional tools. Each is empty if the tool is missing.
    nvcc: str
    mpirun: str
    mpi_flags: str
    clang16: str
    flang: str
    # Optional folders, likewise: the CUDA Toolkit, and LLVM's own headers and
    # libraries.
    cuda_root: str
    omp16_include: str
    llvm16_lib: str
    offload_include: str
    llvm22_lib: str
    # The value of -fsanitize= for the runtime, and the library that it needs.
    sanitize: str
    sanitizer_library: str
    default_release: str
    # The folder of the glibc that test programs run under, if not the system's.
    glibc: str
    # The devices to test unless the command line names others. Empty means all.
    devices: str
    # The GPU architecture, or empty to ask the GPU.
    arch: str
    # Whether this is a pack, which has compiled test programs but no compilers.
    packed: bool
    # The tests to run unless the command line names others. Empty means all.
    tests: Sequence[str] = ()

    @property
    def device_names(self) -> list[str]:
        cpus = [f"cpu{release}" for release in ("", *self.clangs)]
        gpus = [f"gpu{release}" for release in ("", *self.wrapped_releases)]
        return [*cpus, "double", *gpus]

    @property
    def wrapped_releases(self) -> list[str]:
        return [release for release, row in self.clangs.items() if row.has_wrappers]

    @property
    def cache(self) -> Path:
        return self.compilers / "test" / "programs"

    @property
    def cuda_double(self) -> Path:
        return self.build / "test" / "cuda-double"

    @property
    def roots(self) -> list[list[str]]:
        """Pairs each folder whose path differs in a pack with a fixed placeholder."""
        names = {str(self.compilers): "<build>", str(self.source): "<source>"}
        names |= {getattr(self, name): f"<{name}>" for name in STOCK_FOLDERS}
        for release, clang in self.clangs.items():
            names[clang.omp_include] = f"<omp{release}_include>"
            names[clang.stock_lib] = f"<llvm{release}_lib>"
        # The longest comes first, because one folder may be inside another.
        return [[f, names[f]] for f in sorted(names, key=len, reverse=True) if f]


def load_site(file: Path) -> Site:
    """Reads a site.json. Relative folders start at the top of its tree."""
    values = json.loads(file.read_text())
    top = file.resolve().parents[1]
    for folder in ("source", "build", "compilers", "llvm_bin", "llvm_lib", "lit"):
        values[folder] = top / values[folder]
    for folder in STOCK_FOLDERS:
        values[folder] = values[folder] and str(top / values[folder])
    values["clangs"] = {r: Release(**row) for r, row in values["clangs"].items()}
    return Site(**values)
