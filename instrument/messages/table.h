#pragma once

#include "instrument/source/source.h"

namespace shaderprobe {

/// A printf, or a log point.
struct MessageSite {
  struct Argument {
    /// None for a constant string, or for a value that cannot be recorded.
    TypeId type = kNone;
    std::optional<std::string> text;  ///< The constant string, or a log point's name for it.
  };

  Location location;
  /// A log point has no format, and a mask of the words that are set before each value.
  std::optional<std::string> format;
  std::vector<Argument> arguments;
  uint32_t words = 0;
};

/// What it takes to read one shader's messages.
struct MessageTable {
  Source source;
  TypeTable types;
  std::vector<MessageSite> sites;
  std::vector<std::string> warnings;
};

}  // namespace shaderprobe
