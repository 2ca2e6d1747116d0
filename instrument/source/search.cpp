#include "instrument/source/search.h"

#include <algorithm>
#include <cctype>
#include <span>

#include "instrument/source/identifiers.h"
#include "instrument/source/statements.h"

namespace shaderprobe {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxPathParts = 32;

bool same_letters(const std::string& a, const std::string& b) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return std::ranges::equal(a, b, {}, lower, lower);
}

/// The exact spelling comes first.
void follow_parts(const fs::path& from, std::span<const fs::path> parts,
                  std::vector<fs::path>& found) {
  std::error_code error;
  if (parts.empty()) {
    if (fs::is_regular_file(from, error)) found.push_back(from);
    return;
  }
  if (fs::exists(from / parts[0], error)) follow_parts(from / parts[0], parts.subspan(1), found);
  for (fs::directory_iterator entry(from, error); entry != fs::end(entry); entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (name != parts[0] && same_letters(name, parts[0]))
      follow_parts(*entry, parts.subspan(1), found);
  }
}

bool lies_in_the_open(const fs::path& file, const fs::path& directory) {
  std::error_code error;
  const fs::path inside = fs::relative(file, directory, error);
  // That goes for `..` too.
  return !error && std::ranges::none_of(
                       inside, [](const fs::path& part) { return part.native().starts_with('.'); });
}

bool looks_like_macro(std::string_view word) {
  return word.size() > 2 && std::isupper(static_cast<unsigned char>(word[0])) != 0 &&
         std::ranges::none_of(word, [](unsigned char letter) { return std::islower(letter); });
}

bool holds_word(const std::vector<std::string>& lines, const SourceClue& clue) {
  const LineRange range = statement_around(lines, clue.line);
  for (uint32_t line = range.first; line <= range.last; ++line) {
    for (const std::string_view word : identifiers_in(code_of_line(lines[line - 1]))) {
      if (word == clue.word || looks_like_macro(word)) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<fs::path> files_named_like(std::string name, const std::vector<fs::path>& directories) {
  std::ranges::replace(name, '\\', '/');
  std::vector<fs::path> parts;
  for (const fs::path& part : fs::path(name).relative_path()) {
    if (part == "..") parts.clear();
    if (part != ".." && part != "." && !part.empty()) parts.push_back(part);
  }
  std::vector<fs::path> files;
  for (size_t count = std::min(parts.size(), kMaxPathParts); count > 0; --count) {
    for (const fs::path& directory : directories) {
      std::vector<fs::path> found;
      follow_parts(directory, std::span(parts).last(count), found);
      std::ranges::copy_if(found, std::back_inserter(files),
                           [&](const fs::path& file) { return lies_in_the_open(file, directory); });
    }
  }
  return files;
}

bool fits_clues(const std::vector<std::string>& lines, const std::vector<SourceClue>& clues) {
  size_t code_lines = 0, blank_lines = 0, words = 0, missing_words = 0;
  for (const SourceClue& clue : clues) {
    if (clue.line - 1 >= lines.size()) return false;
    if (clue.word.empty()) {
      ++code_lines;
      blank_lines += code_of_line(lines[clue.line - 1]).empty() ? 1 : 0;
    } else {
      ++words;
      missing_words += holds_word(lines, clue) ? 0 : 1;
    }
  }
  const auto has_statement = [](const std::string& line) { return line.find(';') != line.npos; };
  // Compilers put a few instructions on lines that do not spell them, as those of a macro.
  return std::ranges::any_of(lines, has_statement) && blank_lines * 10 <= code_lines &&
         missing_words * 4 <= words;
}

}  // namespace shaderprobe
