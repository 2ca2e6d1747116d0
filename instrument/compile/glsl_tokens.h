#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shaderprobe {

/// A word, a number or one other character of GLSL, before preprocessing.
struct GlslToken {
  std::string text;
  /// The spaces and comments in front of it.
  std::string space;
  /// The name of the directive that it is part of, such as `ifdef`, or nothing.
  std::string directive;
};

/// The last is empty, and has the space at the end.
std::vector<GlslToken> split_glsl(std::string_view text);
std::string join_glsl(const std::vector<GlslToken>& tokens);

}  // namespace shaderprobe
