#!/bin/bash
# usage: shell.sh TARGET-FLAGS COMMAND...
#
# Runs the shell block that COMMAND prints, and stops at its first failure. The
# manual compiles for an H100; the test's own device takes its place.

set -euo pipefail
block=$("${@:2}")
exec bash -euxo pipefail -c "${block//--offload-arch=sm_90/$1}"
