#pragma once

#include <filesystem>
#include <optional>

#include "replay/os/descriptor.h"
#include "replay/os/process.h"

namespace shaderprobe::os {

/// A folder that only the user can enter. It goes with this object, or with our process, however
/// that ends: a child waits for our end of a pipe to close, and then removes it.
class ScratchFolder {
 public:
  /// Throws std::system_error.
  explicit ScratchFolder(const std::filesystem::path& parent = temporary_directory());
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// Absolute.
  const std::filesystem::path& path() const { return path_; }

  /// TMPDIR, unless a socket's path of 107 bytes would not fit in it.
  static std::filesystem::path temporary_directory();

 private:
  std::filesystem::path path_;
  Descriptor lifeline_;
  std::optional<Process> sweeper_;
};

}  // namespace shaderprobe::os
