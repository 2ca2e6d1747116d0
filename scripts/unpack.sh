# shellcheck shell=bash
# What this Debian lacks is unpacked from another into build/. Nothing of the system's is changed.
# common.sh sources this.

# unpack SUITE FOLDER PACKAGE...: puts the packages' files in a new folder.
unpack() {
  local suite=$1 folder=$2 work=$2.apt package
  shift 2
  command -v apt-get >/dev/null || fail "without apt, put the files of $* in $folder yourself"
  announce "Unpacking $* from $suite"
  rm -rf "$folder" "$work"
  mkdir -p "$work/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
    "${SHADERPROBE_DEBIAN_MIRROR:-http://deb.debian.org/debian} $suite main" >"$work/sources.list"
  local apt=(apt-get --quiet -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
  (cd "$work" && "${apt[@]}" update && "${apt[@]}" download "${@/%//$suite}") >&2 ||
    fail "cannot get $suite; SHADERPROBE_DEBIAN_MIRROR may name another mirror"
  for package in "$work"/*.deb; do
    dpkg-deb --extract "$package" "$work/files"
  done
  mv "$work/files" "$folder"
  rm -rf "$work"
}

# point_manifest LIBRARY MANIFEST: prints the manifest of a driver or a layer, with that library.
point_manifest() {
  sed "s#\"library_path\" *: \"[^\"]*\"#\"library_path\": \"$1\"#" "$2"
}

# Debian 12's own lavapipe has neither Vulkan 1.4, mesh shaders nor ray tracing. Afterwards
# build/lavapipe/icd.json names one that has.
provide_newer_lavapipe() {
  local folder=$PWD/build/lavapipe
  [[ ! -f $folder/icd.json ]] || return 0
  mkdir -p "$folder"
  local own=(/usr/share/vulkan/icd.d/lvp_icd*.json)
  if grep --quiet --no-messages '"api_version": "1\.[4-9]' "${own[0]}"; then
    cp "${own[0]}" "$folder/icd.json"
    return
  fi
  unpack bookworm-backports "$folder/files" mesa-vulkan-drivers
  mv "$folder"/files/usr/lib/*/libvulkan_lvp.so "$folder"
  point_manifest ./libvulkan_lvp.so "$folder"/files/usr/share/vulkan/icd.d/lvp_icd*.json >"$folder/icd.json"
  rm -rf "$folder/files"
}

# Only a test program needs them. The layer has declarations of its own, which that program checks.
provide_newer_vulkan_headers() {
  grep --quiet --no-messages VK_VERSION_1_4 /usr/include/vulkan/vulkan_core.h ||
    [[ -d build/vulkan-headers ]] || unpack trixie "$PWD/build/vulkan-headers" libvulkan-dev
}

# unpack_renderdoc FOLDER: Debian 12's RenderDoc and the Python that it was built for, laid out as
# a release is.
unpack_renderdoc() {
  local folder=$1 program
  install_packages libexpat1 libstb0 libx11-6 libx11-xcb1 libxcb-keysyms1 spirv-tools
  [[ ! -d $folder/include ]] || return 0
  rm -rf "$folder"
  mkdir -p "$folder"/{bin,lib}
  unpack bookworm "$folder/files" librenderdoc librenderdoc-dev python3-renderdoc qrenderdoc \
    renderdoccmd python3.11-minimal libpython3.11 libpython3.11-minimal libpython3.11-stdlib
  mv "$folder"/files/usr/lib/{librenderdoc.so,*/libpython3.11.so.*} "$folder/lib"
  mv "$folder/files/usr/lib/python3/dist-packages/renderdoc.so" "$folder/files/usr/lib/python3.11"
  # qrenderdoc's Python ignores PYTHONHOME, and looks beside the qrenderdoc that is on PATH.
  ln -s ../files/usr/lib/python3.11 "$folder/lib"
  for program in python3.11 qrenderdoc renderdoccmd; do
    cat >"$folder/bin/$program" <<END
#!/bin/sh
here=\$(/usr/bin/realpath "\$0")
here=\${here%/bin/*}
export LD_LIBRARY_PATH="\$here/lib\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}" PYTHONHOME="\$here/files/usr"
export PATH="\$here/bin:\$PATH"
exec "\$here/files/usr/bin/$program" "\$@"
END
    chmod +x "$folder/bin/$program"
  done
  mv "$folder/files/usr/include" "$folder"
}

# Writes build/renderdoc.env and sources it. It lets a program with the in-app hook find a RenderDoc
# that is not installed.
expose_renderdoc() {
  local folder=$1 own=$PWD/build/renderdoc-layer manifest
  manifest=$(find "$folder/" -name renderdoc_capture.json -print -quit)
  [[ -n $manifest && -f $folder/lib/librenderdoc.so ]] || fail "$folder is no release of RenderDoc"
  mkdir -p "$own/vulkan/implicit_layer.d"
  ln -sf "$folder/lib/librenderdoc.so" "$own"
  point_manifest ../../librenderdoc.so "$manifest" >"$own/vulkan/implicit_layer.d/renderdoc.json"
  # shellcheck disable=SC2016  # These are expanded when the file is sourced.
  printf '%s\n' "export LD_LIBRARY_PATH=${own@Q}"'${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}' \
    "export XDG_DATA_DIRS=${own@Q}:"'${XDG_DATA_DIRS:-/usr/local/share:/usr/share}' >build/renderdoc.env
  # shellcheck source=/dev/null
  source build/renderdoc.env
}

system_has_renderdoc() {
  ! command -v dpkg-query >/dev/null || is_installed python3-renderdoc || is_available python3-renderdoc
}

# The release that SHADERPROBE_RENDERDOC names; or else the system's RenderDoc; or else the release
# on PATH; or else Debian 12's.
provide_renderdoc() {
  local release=${SHADERPROBE_RENDERDOC:-}
  [[ -z $release || $release == /* ]] || release=$caller_dir/$release
  if [[ ! -d $release/include ]] && system_has_renderdoc; then
    install_packages librenderdoc-dev python3-renderdoc
    return
  fi
  [[ -d $release/include ]] || release=$(realpath "$(command -v qrenderdoc || echo /none)")
  release=${release%/bin/qrenderdoc}
  if [[ -f $release/include/renderdoc_app.h ]]; then
    export SHADERPROBE_RENDERDOC=$release
  else
    release=$PWD/build/renderdoc
    unpack_renderdoc "$release"
  fi
  expose_renderdoc "$release"
}

# The tests need RenderDoc's Python module, which no release has.
provide_renderdoc_for_tests() {
  if system_has_renderdoc; then
    install_packages librenderdoc-dev python3-renderdoc qrenderdoc renderdoccmd
    return
  fi
  install_packages libqt5svg5 libqt5x11extras5 'libqt5network5t64|libqt5network5'
  unpack_renderdoc "$PWD/build/renderdoc"
  expose_renderdoc "$PWD/build/renderdoc"
  export PATH=$PWD/build/renderdoc/bin:$PATH SHADERPROBE_PYTHON=$PWD/build/renderdoc/bin/python3.11
}
