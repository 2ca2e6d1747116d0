#pragma once

#include <optional>

#include "replay/os/descriptor.h"

namespace shaderprobe::os {

/// Takes standard input and output for a protocol of lines. Whatever else this process or a child
/// prints then goes to standard error, and reads nothing.
class StandardLines {
 public:
  StandardLines();

  /// Without its end. Nothing once the input has ended.
  std::optional<std::string> read();
  /// Adds the line's end. If nobody reads any more, SIGPIPE ends us as it would any filter.
  void write(std::string line) const;

 private:
  Descriptor input_, output_;
  std::string pending_;
  bool has_ended_ = false;
};

}  // namespace shaderprobe::os
