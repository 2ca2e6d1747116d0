# shellcheck shell=bash
# What the scripts share: the Debian packages, and how to install them and build.
# Sourcing this changes to the repository's root; `caller_dir` is where the user was.
# shellcheck disable=SC2034  # The scripts that source this use the variables.

set -euo pipefail

caller_dir=$PWD
CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/.."

# Another python3 may be first on PATH, and only Debian's sees Debian's modules.
python=/usr/bin/python3

# Lets clones in different folders share compiled objects.
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD}

# All that configuring looks for, which includes the libraries of the tests. Of `a|b`, the first
# that this Debian has is taken. KSyntaxHighlighting brings its Qt.
build_packages=(
  ccache cmake g++ ninja-build
  glslang-dev glslang-tools libspirv-cross-c-shared-dev spirv-headers spirv-tools
  'spirv-tools-dev|spirv-tools'
  libegl-dev libgl-dev libopengl-dev
  libvulkan-dev libvulkan-volk-dev
  libcli11-dev libfmt-dev libopenexr-dev libpng-dev nlohmann-json3-dev zlib1g-dev
  'libkf6syntaxhighlighting-dev|libkf5syntaxhighlighting-dev' libxcb1-dev
  libarchive-dev libpython3-dev libtomlplusplus-dev libutfcpp-dev
  libgmock-dev libgtest-dev
)
# Lavapipe and llvmpipe, for where there is no GPU.
replay_packages=(
  libegl1 libgl1 libgl1-mesa-dri libgles2 libvulkan1 mesa-vulkan-drivers
  python3 fonts-dejavu-core
)
# vkcube is in vulkan-tools, and xvfb-run needs xauth.
test_packages=(
  fish mesa-utils parallel pkgconf python3-jsonschema python3-numpy time unzip
  vulkan-tools vulkan-validationlayers x11-utils xauth xdotool xvfb zsh
)
sanitize_packages=(clang libclang-rt-dev llvm)
# clang-tidy 22 skips system headers, on which older ones spend most of their time.
lint_packages=(clang-format clang-tidy-22 flake8 mypy python3-numpy)

cores=$(nproc)

announce() {
  printf '\n==> %s\n' "$*" >&2
}

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 2
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}' "$1" 2>/dev/null) == *[ih]i\ * ]]
}

run_apt() {
  local as_root=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get $*"
    as_root=(sudo)
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get --quiet --yes -o DPkg::Lock::Timeout=300 "$@" >&2
}

is_available() {
  # One broken source fails the update, though the others may have all that we need.
  [[ -n ${has_updated:-} ]] || run_apt update || true
  has_updated=yes
  [[ $(LC_ALL=C apt-cache policy "$1") == *Candidate:\ [0-9]* ]]
}

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    announce "This is not Debian, so install the equivalents of these yourself: $*"
    return
  fi
  local choices package missing=()
  for choices in "$@"; do
    for package in ${choices//|/ }; do
      ! is_installed "$package" || continue 2
    done
    for package in ${choices//|/ }; do
      ! is_available "$package" || break
    done
    missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  announce "Installing ${missing[*]}"
  run_apt install --no-install-recommends "${missing[@]}"
}

# shellcheck source=scripts/unpack.sh
source scripts/unpack.sh

# configure PRESET
configure() {
  local strict=OFF
  # The presets share build/, whose cache would otherwise stay strict after one strict build.
  [[ $1 != strict ]] || strict=ON
  cmake --preset "$1" -DCMAKE_COMPILE_WARNING_AS_ERROR="$strict" --log-level=WARNING >&2
}

# build PRESET [TARGET...]: builds the targets, or everything, into build/.
build() {
  announce "Building"
  configure "$1"
  shift
  cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}" --target "${@:-all}" >&2
}

# build_sanitized PRESET TARGET...: builds them into build-PRESET/.
build_sanitized() {
  install_packages "${sanitize_packages[@]}"
  announce "Building under ASan and UBSan"
  configure "$1"
  cmake --build "build-$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}" --target "${@:2}" >&2
}

# run_tests [CTEST_ARGUMENT...]
run_tests() {
  ctest --preset default --parallel "$((cores > 2 ? cores : 2))" "$@"
}
