#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "replay/os/scratch.h"

namespace shaderprobe::launch {

/// A private temporary file to which the processes of a program add lines.
class Journal {
 public:
  /// Throws std::system_error if it cannot be made.
  Journal();
  Journal(const Journal&) = delete;

  const std::string& path() const { return path_; }
  /// The lines that have been completed since the last call.
  std::vector<std::string> take_lines();

 private:
  os::ScratchFolder folder_;
  std::string path_;
  os::Descriptor file_;
  std::string unfinished_;
};

}  // namespace shaderprobe::launch
