#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace shaderprobe::test {

/// A new, empty folder that is removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Makes the file, and the folders above it. Returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;
  /// What it holds directly, hidden files included, sorted.
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

/// A program in the same folder as the running one, wherever the build has been carried.
std::filesystem::path sibling_program(const std::string& name);

}  // namespace shaderprobe::test
