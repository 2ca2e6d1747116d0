#include "instrument/source/files.h"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace shaderprobe {
namespace {

namespace fs = std::filesystem;

/// Of all files. Lines past this keep their numbers but lose their text, which bounds the memory.
constexpr uint64_t kMaxLines = 2'000'000;

struct LineDirective {
  uint64_t line;
  std::optional<std::string> file;
};

std::optional<LineDirective> parse_directive(const std::string& text) {
  const size_t hash = text.find_first_not_of(" \t");
  if (hash == std::string::npos || text[hash] != '#') return std::nullopt;
  std::istringstream in(text.substr(hash + 1));
  std::string keyword;
  LineDirective directive{};
  if (!(in >> keyword >> directive.line) || keyword != "line") return std::nullopt;
  char quote = 0;
  std::string file;
  if (in >> quote && quote == '"' && std::getline(in, file, '"')) directive.file = file;
  return directive;
}

bool ends_in_comment(std::string_view line, bool in_comment) {
  for (size_t at = 0; at + 1 < line.size(); ++at) {
    const std::string_view pair = line.substr(at, 2);
    if (!in_comment && pair == "//") break;
    if (pair == (in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++at;
    }
  }
  return in_comment;
}

}  // namespace

std::vector<std::string> split_lines(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  return lines;
}

bool is_damaged(std::string_view text) {
  return text.find('\xFF') != std::string_view::npos;
}

uint32_t FileTable::index_of(const std::string& name) {
  const auto [found, is_new] = indices_.try_emplace(name, static_cast<uint32_t>(files_.size()));
  if (is_new) files_.push_back({name});
  return found->second;
}

bool FileTable::make_room(SourceFile& file, uint64_t line) {
  if (line <= file.lines.size()) return line != 0;
  if (line - file.lines.size() > kMaxLines - lines_) return false;
  lines_ += line - file.lines.size();
  file.lines.resize(line);
  return true;
}

void FileTable::place_lines(const std::string& name, std::string_view text) {
  // For SPIR-V 1.0, glslang puts its options and a `#line 1` in front of the file.
  if (text.starts_with("// OpModuleProcessed")) {
    constexpr std::string_view kStart = "#line 1\n";
    if (const size_t at = text.find(kStart); at != std::string_view::npos) {
      text.remove_prefix(at + kStart.size());
    }
  }
  auto file = indices_.find(name);
  uint64_t number = 1;
  bool in_comment = false;
  for (std::string& line : split_lines(text)) {
    const auto directive = in_comment ? std::nullopt : parse_directive(line);
    in_comment = ends_in_comment(line, in_comment);
    if (file != indices_.end() && make_room(files_[file->second], number)) {
      std::vector<std::string>& lines = files_[file->second].lines;
      if (!directive || lines[number - 1].empty()) lines[number - 1] = std::move(line);
    }
    number = directive ? directive->line : number + 1;
    if (directive && directive->file) file = indices_.find(*directive->file);
  }
}

std::optional<std::string> FileTable::find_text(const std::string& name,
                                                const std::vector<fs::path>& directories) {
  const std::vector<fs::path> candidates = files_named_like(name, directories);
  for (const fs::path& file : candidates) {
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    FileTable trial;
    trial.index_of(name);
    trial.place_lines(name, text.view());
    if (fits_clues(trial.files_[0].lines, {clues_[name].begin(), clues_[name].end()}))
      return text.str();
  }
  if (!candidates.empty()) misfits_.push_back(candidates[0]);
  return std::nullopt;
}

std::vector<SourceFile> FileTable::finish(const std::vector<fs::path>& directories) {
  for (const auto& [name, text] : texts_) {
    place_lines(name, is_damaged(text) ? find_text(name, directories).value_or(text) : text);
  }
  for (const SourceFile& file : files_) {
    if (!file.lines.empty()) continue;
    if (const auto text = find_text(file.name, directories)) place_lines(file.name, *text);
  }
  return std::move(files_);
}

}  // namespace shaderprobe
