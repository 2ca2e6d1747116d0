#include "instrument/compile/front_end.h"

#include <charconv>

#include "instrument/source/files.h"

namespace shaderprobe {

EShLanguage language_of(Stage stage) {
  [[maybe_unused]] static const bool started = glslang::InitializeProcess();
  constexpr std::array kLanguages = {
      EShLangVertex, EShLangTessControl, EShLangTessEvaluation, EShLangGeometry, EShLangTask,
      EShLangMesh,   EShLangFragment,    EShLangCompute,        EShLangRayGen,   EShLangIntersect,
      EShLangAnyHit, EShLangClosestHit,  EShLangMiss,           EShLangCallable};
  return kLanguages[static_cast<size_t>(stage)];
}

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

}  // namespace shaderprobe
