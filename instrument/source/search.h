// Finds a shader's source on disk. The names come from someone else's machine, by way of a capture.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace shaderprobe {

/// The files whose paths end as `name` does, in any letter case, those with the longest common end
/// first. None is hidden, or lies outside its folder once links are followed.
std::vector<std::filesystem::path> files_named_like(
    std::string name, const std::vector<std::filesystem::path>& directories);

/// What a module says of a line of its source: it holds code, and `word` unless that is empty.
struct SourceClue {
  uint32_t line;
  std::string word;

  auto operator<=>(const SourceClue&) const = default;
};

/// Whether a text can be the one that the module was compiled from.
bool fits_clues(const std::vector<std::string>& lines, const std::vector<SourceClue>& clues);

}  // namespace shaderprobe
