#include <gmock/gmock.h>

#include "replay/os/process.h"
#include "tests/support/capturing_device.h"
#include "tests/support/shaders.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Support, CompilerErrorsNameTheIncludedFile) {
  const auto compile = [] {
    compile_glsl(
        "a.comp",
        "#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"b.glsl\"\n", {},
        {{"b.glsl", "void main() { missing(); }\n"}});
  };
  EXPECT_THAT(compile,
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("b.glsl:1: 'missing'")));
}

TEST(Support, AssemblesAndOptimises) {
  const Words words = assemble(R"(OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpName %main "abc"
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %main = OpFunction %void None %type
    %entry = OpLabel
    OpReturn
    OpFunctionEnd)");
  constexpr size_t kNameWords = 3;
  EXPECT_EQ(optimise(words, {"--strip-debug"}).size(), words.size() - kNameWords);
}

TEST(Support, ChildrenAreFreeOfRenderDoc) {
  const auto child = [] {
    return os::run({.arguments = {"sh", "-c",
                                  "grep -c renderdoc /proc/$$/maps; grep TracerPid /proc/$$/status;"
                                  "ls /proc/$$/fd; env | grep -E '^LD_|RENDERDOC'"}})
        .out;
  };
  const std::string before = child();
  const CapturingDevice device;
  EXPECT_EQ(child(), before);
  EXPECT_THAT(before, Not(HasSubstr("ENABLE_VULKAN_RENDERDOC_CAPTURE")));
}

}  // namespace
}  // namespace shaderprobe::test
