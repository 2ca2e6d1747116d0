#pragma once

// Shaders made at test time by the tools on PATH. Each function throws with the tool's message.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace shaderprobe::test {

using Words = std::vector<uint32_t>;

/// `name`, such as "a.frag", gives the stage and is the file name in the debug info. The target is
/// Vulkan 1.1 unless `flags` has --target-env. `includes` maps further file names to their text.
Words compile_glsl(const std::string& name, const std::string& source,
                   const std::vector<std::string>& flags = {"-g"},
                   const std::map<std::string, std::string>& includes = {});

Words assemble(const std::string& text, const std::string& environment = "vulkan1.1");

Words optimise(const Words& words, const std::vector<std::string>& flags = {"-O"});

/// A SPIR-V 1.0 vertex shader whose three vertices cover the target at depth 0.5.
const Words& fullscreen_vertex_shader();

}  // namespace shaderprobe::test
