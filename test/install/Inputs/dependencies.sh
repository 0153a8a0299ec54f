#!/bin/bash
# usage: dependencies.sh DEB UNPACKED-DEB
#
# Fails unless the package names whatever provides each library that its files
# need: in Depends, for the JIT in Recommends, or for another release's link step in
# Suggests.

set -euo pipefail

status=0
while IFS= read -rd '' file; do
  fields=(Depends)
  [[ $file != *jit* ]] || fields+=(Recommends)
  [[ $file != */llvm-*/link/* ]] || fields+=(Suggests)
  named=$(dpkg-deb --field "$1" "${fields[@]}" | tr -d , | xargs)
  for library in $(readelf -d "$file" 2>/dev/null | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
    [[ $library != libbackhaul* ]] || continue
    owners=$(dpkg-query --search "*/$library" | cut -d: -f1)
    if ! tr ' ' '\n' <<<"$named" | grep -xF "$owners" >/dev/null; then
      echo "$file needs $library, which no package in ${fields[*]} has"
      status=1
    fi
  done
done < <(find "$2/usr/bin" "$2/usr/lib" -type f -print0)
exit $status
