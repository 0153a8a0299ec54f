# shellcheck shell=bash
# What utils/demo and utils/check share: installing packages, and building.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${BACKHAUL_BUILD_DIR:-$source_dir/build}
[[ $build_dir == /* ]] || build_dir=$PWD/$build_dir

# Debian 12's names for what Backhaul itself is built with.
# shellcheck disable=SC2034 # The scripts that read this file use it.
build_packages=(cmake ninja-build clang-19 clang-tools-19 libclang-19-dev llvm-19-dev
  libomp-19-dev libffi-dev libzstd-dev zlib1g-dev)

say() { printf '== %s\n' "$*"; }

die() {
  printf '%s: error: %s\n' "${0##*/}" "$*" >&2
  exit 2
}

# Prints the comment at the top of the running script.
print_help() { sed -n '2,/^$/s/^# \{0,1\}//p' "$0"; }

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian. Going on, in the hope that you have its $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local install=(apt-get install -y -qq --no-install-recommends "${missing[@]}")
  local remedy="as root, run: apt-get update && ${install[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing; $remedy"
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  # One unreachable source fails the update, yet the others may have everything.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" >/dev/null ||
    die "could not install the packages; $remedy"
}

# configure FOLDER OPTION...
configure() {
  local folder=$1 generator=()
  shift
  [[ -f $folder/CMakeCache.txt ]] || generator=(-G Ninja)
  say "Building in $folder"
  # The clang plugin has to be built by clang 19, whatever CC and CXX name.
  env -u CC -u CXX cmake -S "$source_dir" -B "$folder" "${generator[@]}" \
    --log-level=NOTICE "$@" >/dev/null
}

# build FOLDER TARGET...
build() {
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:2}"
}
