#include "replay/os/scratch.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "replay/error.h"

namespace shaderprobe::os {
namespace fs = std::filesystem;

fs::path ScratchFolder::temporary_directory() {
  constexpr size_t kLongest = 78;
  const std::string folder = environment("TMPDIR").value_or("/tmp");
  return folder.size() <= kLongest && folder.starts_with('/') ? folder : "/tmp";
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  auto [ours, theirs] = Descriptor::channel();
  std::string name = fs::absolute(parent / ".shaderprobe-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot create a folder in " + parent.string());
  }
  path_ = name;
  lifeline_ = std::move(ours);
  // Our other children, which are killed as we end, may write there for a moment longer.
  const char* script =
      R"(trap '' HUP INT TERM; read _; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; })";
  const int pipe = theirs.number();
  try {
    sweeper_.emplace(Launch{.arguments = {"/bin/sh", "-c", script, "shaderprobe-sweeper", name},
                            .environment = {{"PATH", prepend_to_list("/usr/bin:/bin", "PATH")}},
                            .descriptors = {{0, pipe}, {1, pipe}, {2, pipe}},
                            .survives_us = true});
  } catch (const InputError&) {
    // With no shell, only an orderly end removes the folder.
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace shaderprobe::os
