#include "tests/support/shaders.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "replay/os/files.h"
#include "replay/os/process.h"
#include "tests/support/folders.h"

namespace shaderprobe::test {
namespace {

Words run_tool(const TempFolder& folder, const std::string& tool, std::vector<std::string> flags,
               const std::string& input) {
  flags.insert(flags.begin(), tool);
  flags.insert(flags.end(), {input, "-o", "out.spv"});
  const os::Output output = os::run({.arguments = flags, .directory = folder.path()});
  if (!output.status.ok()) {
    throw std::runtime_error(tool + " " + output.status.describe() + ":\n" + output.out +
                             output.err);
  }
  const std::string bytes = os::read_file(folder / "out.spv");
  Words words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  return words;
}

}  // namespace

Words compile_glsl(const std::string& name, const std::string& source,
                   const std::vector<std::string>& flags,
                   const std::map<std::string, std::string>& includes) {
  const TempFolder folder;
  folder.write(name, source);
  for (const auto& [file, text] : includes) folder.write(file, text);
  std::vector<std::string> all{"-V"};
  if (std::find(flags.begin(), flags.end(), "--target-env") == flags.end()) {
    all.insert(all.end(), {"--target-env", "vulkan1.1"});
  }
  all.insert(all.end(), flags.begin(), flags.end());
  return run_tool(folder, "glslangValidator", all, name);
}

Words assemble(const std::string& text, const std::string& environment) {
  const TempFolder folder;
  folder.write("in.spvasm", text);
  return run_tool(folder, "spirv-as", {"--target-env", environment}, "in.spvasm");
}

Words optimise(const Words& words, const std::vector<std::string>& flags) {
  const TempFolder folder;
  folder.write("in.spv",
               {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)});
  return run_tool(folder, "spirv-opt", flags, "in.spv");
}

const Words& fullscreen_vertex_shader() {
  static const Words words = compile_glsl("fullscreen.vert", R"(#version 450
void main() {
  vec2 corner = vec2(gl_VertexIndex & 1, (gl_VertexIndex >> 1) & 1);
  gl_Position = vec4(corner * 4.0 - 1.0, 0.5, 1.0);
}
)",
                                          {"-g", "--target-env", "vulkan1.0"});
  return words;
}

}  // namespace shaderprobe::test
