#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shaderprobe::test {

/// A compute shader of unsigned arithmetic with loops, calls, branches, switches and early exits,
/// and what a CPU makes of it. Thread N starts from word N of the buffer and ends by writing there.
struct RandomShader {
  std::string source;
  /// By thread: each write to a variable as `name=value`, and each result as `function:value`.
  std::vector<std::vector<std::string>> events;
  std::vector<uint32_t> results;
};

RandomShader random_shader(uint32_t seed, const std::vector<uint32_t>& inputs);

}  // namespace shaderprobe::test
