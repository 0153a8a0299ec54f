#!/bin/bash
# usage: use.sh PREFIX STOCK-PROGRAM
#
# Uses an installed Backhaul in each way, with nothing but the installation's files.

set -euxo pipefail
prefix=$1
examples=$prefix/share/doc/backhaul/examples
cd "$(mktemp -d -p "$HOME")"

# uses_prefix COMMAND...: it must succeed, and on this installation's runtime.
uses_prefix() {
  LD_DEBUG=files "$@" 2>loader.log
  test "$(sed -n 's/.*calling init: \(.*libbackhaul.so.0\)$/\1/p' loader.log | tail -n 1)" \
    -ef "$prefix/lib/backhaul/libbackhaul.so.0"
}

for compiler in "$prefix"/bin/backhaul-cc*; do
  "$compiler" -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu "$examples/heat.c" -o heat -lm
  uses_prefix ./heat -n 500 | grep 'All cells are within'
done
"$prefix/bin/backhaul" info ./heat | grep 'It runs on Backhaul as it is'
uses_prefix "$prefix/bin/backhaul" run "$2" | grep 'runtime: Backhaul, devices: some, region: device'

CC=clang-19 cmake -S "$examples/cmake" -B out -G Ninja "-DCMAKE_PREFIX_PATH=$prefix"
cmake --build out
uses_prefix out/heat -n 500 | grep 'All cells are within'

cp -r "$examples" .
PKG_CONFIG_PATH=$prefix/lib/pkgconfig make -C examples/pkg-config word-count
uses_prefix examples/pkg-config/word-count <(echo two words) | grep '1 lines, 2 words'
