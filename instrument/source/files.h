#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "instrument/source/search.h"
#include "instrument/source/source.h"

namespace shaderprobe {

/// Splits at LF, CRLF or CR, and drops a byte-order mark.
std::vector<std::string> split_lines(std::string_view text);

/// Some versions of glslang overwrite up to three bytes after a non-ASCII one with 0xFF, which is
/// never UTF-8. Line ends may be among them.
bool is_damaged(std::string_view text);

/// Builds the table of files that a module's line information refers to.
class FileTable {
 public:
  /// The index of the file called `name`, which is added if it is new.
  uint32_t index_of(const std::string& name);

  /// Text that the module holds under `name`. It may come in pieces.
  void add_text(const std::string& name, std::string_view text) { texts_[name] += text; }

  void add_clue(uint32_t file, SourceClue clue) {
    clues_[files_[file].name].insert(std::move(clue));
  }
  /// Puts each line where its `#line` directives say, and looks in `directories` for the rest.
  std::vector<SourceFile> finish(const std::vector<std::filesystem::path>& directories);

  /// Files that finish() passed over, as they have the name of a source and not its text.
  const std::vector<std::filesystem::path>& misfits() const { return misfits_; }

 private:
  std::optional<std::string> find_text(const std::string& name,
                                       const std::vector<std::filesystem::path>& directories);
  bool make_room(SourceFile& file, uint64_t line);
  void place_lines(const std::string& name, std::string_view text);

  std::vector<SourceFile> files_;
  std::map<std::string, uint32_t> indices_;
  std::map<std::string, std::string> texts_;
  std::map<std::string, std::set<SourceClue>> clues_;
  std::vector<std::filesystem::path> misfits_;
  uint64_t lines_ = 0;
};

}  // namespace shaderprobe
