#include "instrument/compile/glsl.h"

#include <fmt/format.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <deque>
#include <filesystem>

#include "instrument/compile/front_end.h"

namespace shaderprobe {
namespace {

constexpr size_t kDeepestInclude = 64;

class Includer : public glslang::TShader::Includer {
 public:
  explicit Includer(const GlslSource& source) : source_(source) {}

  IncludeResult* includeLocal(const char* name, const char* from, size_t depth) override {
    if (!source_.include || depth > kDeepestInclude) return nullptr;
    const std::string path = (std::filesystem::path(from).parent_path() / name).lexically_normal();
    const std::optional<std::string> text = source_.include(path);
    if (!text) return nullptr;
    const std::string& kept = texts_.emplace_back(for_glslang(*text));
    return &results_.emplace_back(path, kept.data(), kept.size(), nullptr);
  }
  IncludeResult* includeSystem(const char* name, const char*, size_t depth) override {
    return includeLocal(name, source_.name.c_str(), depth);
  }
  void releaseInclude(IncludeResult*) override {}

 private:
  const GlslSource& source_;
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
};

std::string summary_of(const std::string& file,
                       const std::vector<CompileError::Diagnostic>& diagnostics) {
  std::string text = file + " does not compile";
  const char* separator = ": ";
  for (const auto& [where, line, what] : diagnostics) {
    text += separator + (line == 0 ? what : fmt::format("{}:{}: {}", where, line, what));
    separator = "; ";
  }
  return text;
}

}  // namespace

CompileError::CompileError(const std::string& file, std::vector<Diagnostic> found)
    : InputError(summary_of(file, found), ErrorCode::DoesNotCompile),
      file(file),
      diagnostics(std::move(found)) {}

spirv::Words compile_glsl_source(const GlslSource& source, Stage stage, const std::string& entry,
                                 uint32_t version) {
  const std::string text = for_glslang(source.text);
  const char* start = text.c_str();
  const char* name = source.name.c_str();
  const auto length = static_cast<int>(text.size());
  const auto vulkan = version > 0x10500   ? glslang::EShTargetVulkan_1_3
                      : version > 0x10300 ? glslang::EShTargetVulkan_1_2
                      : version > 0x10000 ? glslang::EShTargetVulkan_1_1
                                          : glslang::EShTargetVulkan_1_0;
  glslang::TShader shader(language_of(stage));
  shader.setStringsWithLengthsAndNames(&start, &length, &name, 1);
  shader.setEntryPoint(entry.c_str());
  if (entry != "main") shader.setSourceEntryPoint("main");
  shader.setEnvInput(glslang::EShSourceGlsl, shader.getStage(), glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, vulkan);
  shader.setEnvTarget(glslang::EShTargetSpv,
                      static_cast<glslang::EShTargetLanguageVersion>(version));
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | EShMsgDebugInfo |
                                              EShMsgCascadingErrors);
  Includer includer(source);
  if (!shader.parse(GetDefaultResources(), 450, false, rules, includer))
    throw CompileError(source.name, diagnostics_in(shader.getInfoLog()));
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) throw CompileError(source.name, diagnostics_in(program.getInfoLog()));
  spirv::Words words;
  glslang::SpvOptions options;
  options.generateDebugInfo = true;
  glslang::GlslangToSpv(*program.getIntermediate(shader.getStage()), words, &options);
  return words;
}

}  // namespace shaderprobe
