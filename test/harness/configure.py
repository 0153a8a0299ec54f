"""Fills in lit's configuration from a site and the -D parameters."""

from pathlib import Path
from typing import Any

from .devices import DEVICE_NAMES, make_device
from .formats import Options, SuiteFormat
from .layout import load_site

DEFAULTS = {"devices": "", "arch": "", "repeat": "1", "timeout": "120", "pack-into": ""}


def configure(config: Any, lit_config: Any) -> None:
    params = DEFAULTS | lit_config.params
    site = load_site(Path(params.pop("site")))
    names = (params["devices"] or site.devices).split(",")
    for name in params.keys() - DEFAULTS.keys():
        lit_config.fatal(f"unknown parameter '{name}'; see --help")
    for name in set(names) - {*DEVICE_NAMES, "unit"}:
        lit_config.fatal(
            f"unknown device '{name}'; use cpu, cpu22, double, gpu or unit"
        )
    for name in ("repeat", "timeout"):
        if not params[name].isdigit() or int(params[name]) == 0:
            lit_config.fatal(f"{name} must be a positive number, not '{params[name]}'")

    pack_into = Path(params["pack-into"]) if params["pack-into"] else None
    arch = params["arch"] or site.arch
    for_pack = site.packed or bool(pack_into)
    options = Options(
        site=site,
        devices=[
            make_device(site, n, arch, for_pack) for n in DEVICE_NAMES if n in names
        ],
        seconds=int(params["timeout"]),
        repeat=int(params["repeat"]),
        pack_into=pack_into,
    )
    config.name = "Backhaul"
    config.suffixes = [".c", ".cpp", ".cu", ".F90", ".test"]
    config.excludes = ["Inputs", "include", "harness", "cuda-double"]
    config.environment = {}
    # A folder's lit.local.cfg may read the first, and add to the second.
    config.site = site
    config.compilers = {}
    config.test_source_root = str(site.source / "test")
    config.test_exec_root = str(site.build / "test" / "runs")
    config.test_format = SuiteFormat(options, with_units="unit" in names)
