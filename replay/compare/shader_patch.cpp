#include "replay/compare/shader_patch.h"

#include <fmt/format.h>

#include <algorithm>
#include <dtl/dtl.hpp>
#include <map>
#include <regex>

namespace shaderprobe {
namespace {

using TextLines = std::vector<std::string>;

TextLines without_ids(TextLines lines) {
  static const std::regex id(R"([_%]\d{1,9}\b)");
  for (std::string& line : lines) line = std::regex_replace(line, id, "_");
  return lines;
}

std::string patch_of_file(const std::string& name, const TextLines& old, const TextLines& now,
                          bool is_ours) {
  dtl::Diff<std::string> edits(is_ours ? without_ids(old) : old, is_ours ? without_ids(now) : now);
  edits.compose();
  edits.composeUnifiedHunks();
  std::string text;
  for (const auto& hunk : edits.getUniHunks()) {
    text += fmt::format("@@ -{},{} +{},{} @@\n", hunk.a, hunk.b, hunk.c, hunk.d);
    for (const auto* part : {&hunk.common[0], &hunk.change, &hunk.common[1]}) {
      for (const auto& [compared, at] : *part) {
        const bool is_gone = at.type == dtl::SES_DELETE;
        text += (is_gone                   ? "-"
                 : at.type == dtl::SES_ADD ? "+"
                                           : " ") +
                (is_gone ? old.at(at.beforeIdx - 1) : now.at(at.afterIdx - 1)) + "\n";
      }
    }
  }
  return text.empty() ? text : fmt::format("--- a/{0}\n+++ b/{0}\n{1}", name, text);
}

}  // namespace

std::string shader_patch(const Source& old, const Source& now) {
  const bool is_ours = now.origin >= SourceOrigin::Decompiled;
  if (old.files.size() == 1 && now.files.size() == 1)
    return patch_of_file(now.files[0].name, old.files[0].lines, now.files[0].lines, is_ours);
  std::map<std::string, std::array<TextLines, 2>> files;
  for (const SourceFile& file : old.files) files[file.name][0] = file.lines;
  for (const SourceFile& file : now.files) files[file.name][1] = file.lines;
  std::string text;
  for (const auto& [name, both] : files) text += patch_of_file(name, both[0], both[1], is_ours);
  return text;
}

}  // namespace shaderprobe
