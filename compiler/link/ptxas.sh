#!/bin/sh
# Stands in for ptxas in the device link of clang 19, and passes the PTX on as it
# is. GPULink.cpp assembles it, once it can see whether there are other inputs.
# For flang, it passes on bitcode in the same way.

while [ $# -ge 3 ]; do
  [ "$1" != --output-file ] || exec cp -- "$3" "$2"
  shift
done
echo "$0: expected --output-file OUTPUT INPUT" >&2
exit 2
