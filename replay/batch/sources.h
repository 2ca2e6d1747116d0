#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

struct archive;

namespace shaderprobe::batch {

/// A capture, on its own or in an archive.
struct Source {
  /// Its path from the PATH that it was found under. Runs meet by this.
  std::string name;
  std::filesystem::path file;
  std::string member;  ///< Empty unless `file` is an archive.
  size_t index = 0;    ///< Among the archive's entries.
  /// If not empty, why it is refused.
  std::string problem;
};

/// All captures in files, folders and archives, in an order that is the same on every machine.
/// `output` is not searched. Throws InputError if a path is missing, or two captures get one name.
std::vector<Source> find_sources(const std::vector<std::filesystem::path>& paths,
                                 const std::filesystem::path& output, uint64_t max_bytes);

/// Unpacks members one at a time, always to the same file: a member's own name is never a path.
/// It keeps its place in an archive, since a compressed tar can only be read from its start.
class Extractor {
 public:
  Extractor(std::filesystem::path scratch, uint64_t max_bytes)
      : scratch_(std::move(scratch)), max_bytes_(max_bytes) {}

  /// The file that holds the capture, until the next call. Throws InputError.
  std::filesystem::path fetch(const Source& source);

 private:
  void unpack(const Source& source);

  std::filesystem::path scratch_;
  uint64_t max_bytes_;
  std::shared_ptr<archive> reader_;
  std::filesystem::path open_file_;
  size_t next_index_ = 0;
};

}  // namespace shaderprobe::batch
