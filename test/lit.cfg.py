"""lit's entry to the suite. Start it through a build's test/run-tests."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    config: Any
    lit_config: Any

if "site" not in lit_config.params:
    lit_config.fatal("run the tests with test/run-tests in a build folder")

from harness.configure import configure

configure(config, lit_config)
