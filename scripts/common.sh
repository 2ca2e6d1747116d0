# shellcheck shell=bash
# What the scripts share: the Debian 12 packages, and how to install them and build.
# Sourcing this changes to the repository's root; `caller_dir` is where the user was.
# shellcheck disable=SC2034  # The scripts that source this use the variables.

set -euo pipefail

caller_dir=$PWD
CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/.."

# Another python3 may be first on PATH, and only Debian's sees Debian's modules.
python=/usr/bin/python3

# Lets clones in different folders share compiled objects.
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD}

# All that configuring looks for, which includes the libraries of the tests.
build_packages=(
  ccache cmake g++ ninja-build
  glslang-dev glslang-tools libspirv-cross-c-shared-dev spirv-headers spirv-tools
  libegl-dev libgl-dev libopengl-dev
  librenderdoc-dev libvulkan-dev libvulkan-volk-dev vulkan-validationlayers-dev
  libcli11-dev libfmt-dev libopenexr-dev libpng-dev nlohmann-json3-dev zlib1g-dev
  libkf5syntaxhighlighting-dev libxcb1-dev qtbase5-dev
  libarchive-dev libpython3-dev libtomlplusplus-dev libutfcpp-dev
  libgmock-dev libgtest-dev
)
# RenderDoc, and lavapipe and llvmpipe for where there is no GPU.
replay_packages=(
  libegl1 libgl1 libgl1-mesa-dri libgles2 libvulkan1 mesa-vulkan-drivers
  python3 python3-renderdoc fonts-dejavu-core
)
# vkcube is in vulkan-tools, and xvfb-run needs xauth.
test_packages=(
  mesa-utils parallel pkgconf time unzip
  qrenderdoc renderdoccmd vulkan-tools vulkan-validationlayers x11-utils xauth xdotool xvfb
)
sanitize_packages=(clang libclang-rt-dev llvm)
# clang-tidy 22 skips system headers, on which older ones spend most of their time.
lint_packages=(clang-format clang-tidy-22 flake8 mypy)

cores=$(nproc)

announce() {
  printf '\n==> %s\n' "$*" >&2
}

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 2
}

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    announce "This is not Debian, so install the equivalents of these yourself: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}' "$package" 2>/dev/null) \
      != *[ih]i\ * ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  announce "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get --quiet --yes -o DPkg::Lock::Timeout=300)
  # One broken source fails the update, though the others may have all that we need.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2
}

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

# Debian 12's own lavapipe has neither mesh shaders nor ray tracing. This unpacks the one from
# backports into build/lavapipe/, and changes nothing of the system's. Its icd.json names it.
unpack_newer_lavapipe() {
  local folder=$PWD/build/lavapipe
  [[ ! -f $folder/icd.json ]] || return 0
  command -v apt-get >/dev/null || fail "put the manifest of lavapipe 24.1 or later at $folder/icd.json"
  announce "Unpacking lavapipe from bookworm-backports"
  local work=$folder/apt
  rm -rf "$folder"
  mkdir -p "$work/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
    "${SHADERPROBE_DEBIAN_MIRROR:-http://deb.debian.org/debian} bookworm-backports main" \
    >"$work/sources.list"
  local apt=(apt-get --quiet -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
  (cd "$work" && "${apt[@]}" update && "${apt[@]}" download mesa-vulkan-drivers/bookworm-backports) >&2 ||
    fail "cannot get bookworm-backports; SHADERPROBE_DEBIAN_MIRROR may name another mirror"
  dpkg-deb --extract "$work"/mesa-vulkan-drivers_*.deb "$work/files"
  mv "$work"/files/usr/lib/*/libvulkan_lvp.so "$folder"
  sed 's#"library_path": "[^"]*"#"library_path": "./libvulkan_lvp.so"#' \
    "$work"/files/usr/share/vulkan/icd.d/lvp_icd*.json >"$folder/icd.json"
  rm -rf "$work"
}
