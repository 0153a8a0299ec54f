"""The configurations in which tests run: their features, tools and environment."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .layout import Site

CPU_TARGET = "-fopenmp-targets=x86_64-pc-linux-gnu"

# Ranks talk through shared memory and loopback only.
MPI_ENVIRONMENT = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}

# The default release and the newest one with wrappers run every test. The others run
# these, unless -Dsample=no is given.
SAMPLE = (
    "api/openmp/entry/interop.c",
    "api/openmp/launch/constructors.cpp",
    "api/openmp/launch/reductions.c",
    "api/openmp/mapping/arguments.cpp",
    "api/openmp/mapping/mappers.c",
    "api/openmp/mapping/pointer-attachment.c",
    "compiler/link/archives.c",
    "releases/",
    "reverse-offload/language/clauses.c",
)

# Tests inherit the environment variables whose names start with one of these.
KEPT_VARIABLES = ("BACKHAUL_", "LIBOMPTARGET_", "CUDA_", "OMPI_", "HOME", "TMPDIR")


@dataclass(frozen=True)
class Device:
    name: str
    # The reason why this device's tests are skipped, or empty if they run.
    missing: str
    features: frozenset[str]
    # The substitutions for compilers. The output of these commands is cached.
    compilers: dict[str, str]
    tools: dict[str, str]
    environment: dict[str, str]
    # Commands that modify each linked test program in place for this device.
    adapters: list[list[str]]
    # Whether only the tests in SAMPLE run.
    is_sampled: bool


@dataclass(frozen=True)
class Clang:
    """One release of clang, with and without Backhaul's wrappers."""

    release: str
    # The folder with its programs.
    bin: Path
    # What plain clang needs to find <omp.h> and stock libomptarget.
    stock_flags: tuple[str, ...]
    # The commands that build C and C++ for Backhaul. Without wrappers, they run
    # plain clang and link Backhaul's runtime.
    cc: tuple[str | Path, ...]
    cxx: tuple[str | Path, ...]
    # The folder with the plugin.
    folder: Path


def find_clang(site: Site, release: str) -> Clang:
    """Describes a release in site.clangs, or the default one if `release` is empty."""
    bin, lib = site.compilers / "bin", site.compilers / "lib" / "backhaul"
    if not release:
        cc, cxx = (bin / "backhaul-cc",), (bin / "backhaul-c++",)
        # Conda-forge's clang does not tell its programs where libomp is.
        run_path = (f"-Wl,-rpath,{site.llvm_lib}",) if site.glibc else ()
        return Clang(site.default_release, site.llvm_bin, run_path, cc, cxx, lib)
    row = site.clangs[release]
    folder = lib / f"llvm-{release}"
    include = f"-isystem{row.omp_include}"
    # The release's own libomp comes first. Backhaul stands in for what it lacks.
    link_with = (f"{row.bin}/../lib", folder, folder / "empty")
    # Not every installation of clang tells its programs where libomp is.
    find_libomp = (f"-Wl,-rpath,{row.bin}/../lib", "-Wno-unused-command-line-argument")
    flags = (
        include,
        *(f"-L{f}" for f in (*link_with, lib)),
        f"-Wl,-rpath,{lib}",
        *find_libomp,
    )

    def command(wrapper: str, driver: str) -> tuple[str | Path, ...]:
        if row.has_wrappers:
            return (bin / f"{wrapper}-{release}",)
        return (Path(row.bin, driver), *flags)

    return Clang(
        release,
        Path(row.bin),
        (
            include,
            *(f"-L{f}" for f in (row.stock_lib, *link_with) if f),
            *find_libomp,
        ),
        command("backhaul-cc", "clang"),
        command("backhaul-c++", "clang++"),
        folder,
    )


def detect_gpu_arch(site: Site) -> str:
    found = subprocess.run(
        [site.llvm_bin / "nvptx-arch"], capture_output=True, text=True
    )
    return found.stdout.partition("\n")[0]


def words(*arguments: str | Path) -> str:
    return shlex.join(map(str, arguments))


def is_cpu(name: str) -> bool:
    return name.startswith("cpu")


def is_gpu(name: str) -> bool:
    return name.startswith("gpu")


def release_of(name: str) -> str:
    """Returns the release in a device name like cpu22, or "" for the default one."""
    return name[3:] if is_cpu(name) or is_gpu(name) else ""


def sanitizer_features(site: Site) -> set[str]:
    names = {"address": "asan", "undefined": "ubsan", "thread": "tsan"}
    return {names[kind] for kind in site.sanitize.split(",") if kind in names}


def find_features(site: Site, name: str, for_pack: bool) -> frozenset[str]:
    conditions = {
        name: True,
        "cpu": is_cpu(name),
        "gpu": is_gpu(name),
        "cuda": not is_cpu(name),
        "toolchain": not for_pack and site.compilers == site.build,
        "nvcc": bool(site.nvcc),
        "archive": bool(site.glibc),
        "root": os.geteuid() == 0,
        "mpi": bool(site.mpirun),
        "clang16": bool(site.clang16 and site.llvm16_lib),
        "flang": bool(site.flang),
        "liboffload": bool(site.offload_include),
        "by-other-clang": bool(release_of(name)),
        "wrappers": release_of(name) in ("", *site.wrapped_releases),
    }
    for release, clang in site.clangs.items():
        conditions[f"clang{release}"] = bool(clang.bin)
        conditions[f"by-clang{release}"] = release == release_of(name)
        # LLVM's own libomptarget needs libLLVM, which is too large for a pack.
        conditions[f"stock{release}"] = bool(clang.stock_lib) and not for_pack
    present = {feature for feature, holds in conditions.items() if holds}
    return frozenset(present | sanitizer_features(site))


def tsan_flags(site: Site) -> list[str]:
    """Instruments only atomics, so that TSan sees the device side of reverse calls."""
    return [
        "-fsanitize=thread",
        "-fno-sanitize-thread-memory-access",
        # The sanitizer's own atexit would keep dlclose from unregistering images.
        "-fno-sanitize-link-runtime",
        "-Wl,--undefined=atexit,-l:libc_nonshared.a",
        site.sanitizer_library,
        "-Wno-unused-command-line-argument",
    ]


def glibc_flags(site: Site) -> list[str]:
    """Makes a program load all parts of another glibc, with that glibc's loader."""
    parts = "libc.so.6 libdl.so.2 libgcc_s.so.1 libm.so.6 libpthread.so.0 librt.so.1"
    return [
        f"-Wl,--dynamic-linker={site.glibc}/ld-linux-x86-64.so.2,-rpath,{site.glibc}",
        "-Wl,--push-state,--no-as-needed,"
        + ",".join(f"{site.glibc}/{p}" for p in parts.split()),
        "-Wl,--pop-state",
        "-Wno-unused-command-line-argument",
    ]


def compiler_commands(
    site: Site, clang: Clang, target: str, arch: str
) -> dict[str, str]:
    common = ["-O2", f"-I{site.source}/test/include"]
    lib = site.compilers / "lib" / "backhaul"
    nvcc = (f"-arch={arch}", *common, f"-I{lib}/include", f"-L{lib}", "-lbackhaul")
    if site.glibc:
        common += glibc_flags(site)
    offload = ["-fopenmp", target, *common]
    if "tsan" in sanitizer_features(site):
        offload += tsan_flags(site)
    stock = [*offload, *clang.stock_flags, "-Wno-unknown-cuda-version"]
    if clang.release == "20" and target == CPU_TARGET:
        # It would ask for a linker plugin that conda-forge's toolchain lacks.
        stock.append("-Wl,--device-compiler=-fno-lto")
    if target.startswith("--offload-arch"):
        stock.append(f"--libomptarget-nvptx-bc-path={site.llvm_lib}")
    flang = site.compilers / "bin/backhaul-flang"
    return {
        "%cc": words(*clang.cc, *offload),
        "%cxx": words(*clang.cxx, *offload),
        "%stock-cc": words(clang.bin / "clang", *stock),
        "%stock-cxx": words(clang.bin / "clang++", *stock),
        "%host-cc": words(clang.bin / "clang", *common, *clang.stock_flags),
        "%host-cxx": words(clang.bin / "clang++", *common, *clang.stock_flags),
        **{f"%cc-{r}": words(*find_clang(site, r).cc, *offload) for r in site.clangs},
        "%flang": words(flang, "-fopenmp", "-fopenmp-version=52", target, *common),
        "%nvcc": words(site.nvcc, *nvcc, f"-Xlinker=-rpath={lib}"),
    }


def tool_commands(site: Site, clang: Clang, target: str, arch: str) -> dict[str, str]:
    mpirun = (site.mpirun, "--allow-run-as-root", "--oversubscribe")
    return {
        "%arch": arch,
        "%release": clang.release,
        "%llvm-bin": words(clang.bin),
        "%wrapper-cc": words(*clang.cc),
        "%wrapper-cxx": words(*clang.cxx),
        "%opt": words(
            clang.bin / "opt", f"-load-pass-plugin={clang.folder}/pass-plugin.so"
        ),
        "%llc": words(clang.bin / "llc"),
        "%plugin-folder": words(clang.folder),
        "%backhaul": words(site.build / "bin/backhaul"),
        "%build": words(site.build),
        "%stock22-lib": words(site.llvm22_lib),
        # Debian's LLVM 22 has no libomp in its folder, so use the default release's.
        "%on-stock22": words(
            "env", f"LD_LIBRARY_PATH={site.llvm_lib}:{site.llvm22_lib}"
        ),
        "%source": words(site.source),
        "%target-flags": target,
        "%python": words(sys.executable),
        "%mpi-flags": site.mpi_flags,
        # Open MPI leaks in modules that it unloads, which no suppression can match.
        "%mpirun": words("env", "LSAN_OPTIONS=detect_leaks=0", *mpirun),
    }


def sanitizer_options(site: Site) -> dict[str, str]:
    folder = site.source / "test" / "harness"
    return {
        # `backhaul run` preloads the runtime ahead of the sanitizer's library.
        "ASAN_OPTIONS": "verify_asan_link_order=0",
        "LSAN_OPTIONS": f"suppressions='{folder}/lsan.supp':print_suppressions=0",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "TSAN_OPTIONS": f"suppressions='{folder}/tsan.supp':halt_on_error=1"
        ":ignore_noninstrumented_modules=1:atexit_sleep_ms=0",
    }


def make_environment(site: Site, name: str) -> dict[str, str]:
    """Builds a test's environment from PATH and the caller's runtime settings."""
    environment = {k: v for k, v in os.environ.items() if k.startswith(KEPT_VARIABLES)}
    environment |= MPI_ENVIRONMENT | {"OMP_TARGET_OFFLOAD": "mandatory"}
    # The wrappers of an archive look for their compilers in PATH.
    others = [clang.bin for clang in site.clangs.values() if clang.bin]
    environment["PATH"] = ":".join([str(site.llvm_bin), os.environ["PATH"], *others])

    libraries = [str(site.cuda_double)] if name == "double" else []
    if site.packed or site.build != site.compilers:
        # Override the programs' run path, which names the build that compiled them.
        libraries.append(str(site.build / "lib" / "backhaul"))
    if site.packed and release_of(name):
        libraries.append(f"{site.build}/lib/backhaul/llvm-{release_of(name)}")
    if site.sanitize:
        libraries.append(os.path.dirname(site.sanitizer_library))
    libraries += filter(None, [os.environ.get("LD_LIBRARY_PATH")])
    if libraries:
        environment["LD_LIBRARY_PATH"] = ":".join(libraries)
    if is_cpu(name):
        environment["CUDA_VISIBLE_DEVICES"] = ""
    if site.sanitize:
        environment |= sanitizer_options(site)
    if "tsan" in sanitizer_features(site):
        # Archer tells the sanitizer how libomp orders threads and tasks.
        environment["OMP_TOOL_LIBRARIES"] = str(site.llvm_lib / "libarcher.so")
    return environment


def make_device(
    site: Site, name: str, arch: str, for_pack: bool, samples: bool
) -> Device:
    """Describes a device. `arch` is the GPU's architecture, if it has been named."""
    missing = ""
    adapters = []
    target = CPU_TARGET
    if is_gpu(name):
        arch = arch or detect_gpu_arch(site)
        target = f"--offload-arch={arch}"
        if not arch or not site.nvcc:
            missing = "needs an NVIDIA GPU and the CUDA Toolkit"
    release = release_of(name)
    if release and not site.clangs[release].bin:
        missing = f"needs clang {release}, its headers and its <omp.h>"
    if name == "double":
        fake_cubin = site.cuda_double / "backhaul-fake-cubin"
        adapters.append([str(fake_cubin)])
        if not fake_cubin.exists():
            missing = "needs the driver double, which is built with the CUDA Toolkit"
    if site.sanitize:
        # LD_PRELOAD would also sanitize the shell, FileCheck and the compiler.
        adapters.append(["patchelf", "--add-needed", site.sanitizer_library])
    arch = arch or "sm_90"
    clang = find_clang(site, release)
    return Device(
        name=name,
        missing=missing,
        features=find_features(site, name, for_pack),
        compilers=compiler_commands(site, clang, target, arch),
        tools=tool_commands(site, clang, target, arch),
        environment=make_environment(site, name),
        adapters=adapters,
        is_sampled=samples and release not in ("", site.wrapped_releases[-1]),
    )
