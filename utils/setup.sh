# shellcheck shell=bash
# What the scripts in this folder share: installing packages, and building.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${BACKHAUL_BUILD_DIR:-$source_dir/build}
[[ $build_dir == /* ]] || build_dir=$PWD/$build_dir
conda_dir=$build_dir/conda
# shellcheck disable=SC2034 # The scripts that read this file use it.
archive_dir=$build_dir/archive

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

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Succeeds if packages can be installed. Only the first call asks for a password and
# updates apt's lists.
prepare_apt() {
  if [[ ! ${can_install-} ]]; then
    can_install=false
    if ((EUID == 0)) || { command -v sudo >/dev/null && sudo true; }; then
      can_install=true
      # The update fails if any source is unreachable, but the others may be enough.
      as_root apt-get update -q || true
    fi
  fi
  $can_install
}

is_installed() { [[ $(dpkg-query -Wf '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# install_packages PACKAGE...: installs those that are missing, or says how to and fails.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian. Going on, in the hope that you have its $*"
    return
  fi
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local install=(apt-get install --no-install-recommends "${missing[@]}") plan removed
  local problem="That failed"
  say "These missing packages are to be installed with apt-get: ${missing[*]}"
  if ! prepare_apt; then
    problem="That takes root or sudo"
  elif plan=$("${install[@]}" --simulate); then
    # Debian's versions of libomp exclude one another.
    removed=$(awk '$1 == "Remv" { printf " %s", $2 }' <<<"$plan")
    [[ ! $removed ]] || say "These conflict with them, and will be removed:$removed"
    as_root env DEBIAN_FRONTEND=noninteractive "${install[@]}" -y -q && return
  fi
  say "$problem. As root, run: apt-get update && ${install[*]}"
  return 1
}

# unpack_packages FOLDER PACKAGE...: makes their files available without installing
# them. With package lists of its own, apt needs no root for that.
unpack_packages() {
  local folder=$1 package status=0
  shift
  [[ $(cat "$folder/packages" 2>/dev/null) != "$*" ]] || return 0
  say "LLVM's runtimes exclude one another, so these will be unpacked in $folder: $*"
  local downloads=$folder/downloads
  local apt=(apt-get -q -o "Dir::State::Lists=$downloads/lists" -o "Dir::Cache=$downloads"
    -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$downloads/lists/partial"
  "${apt[@]}" update || true
  (cd "$downloads" && "${apt[@]}" download "$@") || status=1
  for package in "$downloads"/*.deb; do
    ((status)) || dpkg-deb --extract "$package" "$folder" || status=1
  done
  rm -rf "$downloads"
  ((status == 0)) && echo "$*" >"$folder/packages"
}

# install_conda_clang RELEASE PACKAGE...: installs these from conda-forge into
# $conda_dir/RELEASE, with that release's libomp and with glibc 2.28 to link against.
install_conda_clang() {
  local folder=$conda_dir/$1 packages=("${@:2}" "llvm-openmp=$1" sysroot_linux-64=2.28)
  [[ $(cat "$folder/packages" 2>/dev/null) != "${packages[*]}" ]] || return 0
  say "Fetching into $folder: ${packages[*]}"
  rm -rf "$folder"
  micromamba create --quiet --yes --root-prefix "$conda_dir/cache" --prefix "$folder" \
    --override-channels --channel conda-forge "${packages[@]}" &&
    echo "${packages[*]}" >"$folder/packages"
}

# configure FOLDER OPTION...
configure() {
  local folder=$1 generator=()
  shift
  [[ -f $folder/CMakeCache.txt ]] || generator=(-G Ninja)
  say "Configuring $folder"
  # Without CC and CXX, CMakeLists.txt chooses the default release's clang.
  env -u CC -u CXX cmake -S "$source_dir" -B "$folder" "${generator[@]}" \
    --log-level=NOTICE "$@" >/dev/null
}

# build FOLDER TARGET...
build() {
  say "Building in $1"
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:2}"
}
