"""Fills in lit's configuration from a site and the -D parameters."""

from pathlib import Path
from typing import Any

from .devices import make_device
from .formats import Options, SuiteFormat
from .layout import load_site

DEFAULTS = {
    "devices": "",
    "arch": "",
    "repeat": "1",
    "timeout": "120",
    "sample": "yes",
    "pack-into": "",
}


def configure(config: Any, lit_config: Any) -> None:
    params = DEFAULTS | lit_config.params
    site = load_site(Path(params.pop("site")))
    known = [*site.device_names, "unit"]
    names = (params["devices"] or site.devices or ",".join(known)).split(",")
    for name in params.keys() - DEFAULTS.keys():
        lit_config.fatal(f"unknown parameter '{name}'; see --help")
    for name in set(names) - set(known):
        lit_config.fatal(f"unknown device '{name}'; use one of {', '.join(known)}")
    for name in ("repeat", "timeout"):
        if not params[name].isdigit() or int(params[name]) == 0:
            lit_config.fatal(f"{name} must be a positive number, not '{params[name]}'")
    if params["sample"] not in ("yes", "no"):
        lit_config.fatal(f"sample must be yes or no, not '{params['sample']}'")

    pack_into = Path(params["pack-into"]) if params["pack-into"] else None
    arch = params["arch"] or site.arch
    for_pack = site.packed or bool(pack_into)
    options = Options(
        site=site,
        devices=[
            make_device(site, n, arch, for_pack, params["sample"] == "yes")
            for n in site.device_names
            if n in names
        ],
        seconds=int(params["timeout"]),
        repeat=int(params["repeat"]),
        pack_into=pack_into,
    )
    config.name = "Backhaul"
    config.suffixes = [".c", ".cpp", ".cu", ".F90", ".test"]
    config.excludes = ["Inputs", "include", "harness", "cuda-double"]
    config.environment = {}
    # A folder's lit.local.cfg may read config.site and add to config.compilers.
    config.site = site
    config.compilers = {}
    config.test_source_root = str(site.source / "test")
    config.test_exec_root = str(site.build / "test" / "runs")
    config.test_format = SuiteFormat(options, with_units="unit" in names)
