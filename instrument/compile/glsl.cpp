#include "instrument/compile/glsl.h"

#include <fmt/core.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <charconv>
#include <deque>
#include <filesystem>

#include "instrument/source/files.h"

namespace shaderprobe {
namespace {

constexpr size_t kDeepestInclude = 64;

EShLanguage language_of(Stage stage) {
  constexpr std::array kLanguages = {
      EShLangVertex, EShLangTessControl, EShLangTessEvaluation, EShLangGeometry, EShLangTask,
      EShLangMesh,   EShLangFragment,    EShLangCompute,        EShLangRayGen,   EShLangIntersect,
      EShLangAnyHit, EShLangClosestHit,  EShLangMiss,           EShLangCallable};
  return kLanguages[static_cast<size_t>(stage)];
}

/// glslang rejects a byte-order mark, and 12.0 damages the text that it embeds after a byte that is
/// not ASCII. Such bytes can only stand in comments and in printf's strings, which are left alone.
std::string for_glslang(std::string_view text) {
  std::string plain;
  for (const std::string& line : split_lines(text)) {
    const bool has_string = line.find('"') != std::string::npos;
    for (const char letter : line) {
      const auto byte = static_cast<unsigned char>(letter);
      if (byte < 0x80 || has_string) {
        plain += letter;
      } else if (byte >= 0xC0) {
        plain += '?';
      }
    }
    plain += '\n';
  }
  return plain;
}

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

/// From lines such as `ERROR: a.frag:12: 'x' : undeclared identifier`.
std::vector<CompileError::Diagnostic> diagnostics_in(const std::string& log) {
  std::vector<CompileError::Diagnostic> found;
  for (const std::string& line : split_lines(log)) {
    if (!line.starts_with("ERROR: ") || line.find("compilation errors") != std::string::npos ||
        line.find("compilation terminated") != std::string::npos) {
      continue;
    }
    const std::string rest = line.substr(7, line.find_last_not_of(' ') - 6);
    CompileError::Diagnostic diagnostic{.text = rest};
    for (size_t colon = rest.find(':'); colon != std::string::npos;
         colon = rest.find(':', colon + 1)) {
      uint32_t number = 0;
      const char* end = std::from_chars(&rest[colon + 1], rest.data() + rest.size(), number).ptr;
      if (number == 0 || !std::string_view(end).starts_with(": ")) continue;
      diagnostic = {rest.substr(0, colon), number, end + 2};
      break;
    }
    found.push_back(std::move(diagnostic));
  }
  return found;
}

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
    : InputError(summary_of(file, found)), diagnostics(std::move(found)) {}

spirv::Words compile_glsl_source(const GlslSource& source, Stage stage, const std::string& entry,
                                 uint32_t version) {
  [[maybe_unused]] static const bool started = glslang::InitializeProcess();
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
