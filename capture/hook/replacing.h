// A file is replaced by renaming a new one over it. These keep what that would otherwise lose.
#pragma once

#include <filesystem>

namespace shaderprobe::hook {

/// The file that a write to `path` reaches, whether or not it exists yet. Links into /proc, as
/// /dev/stdout is, stand for open files and are not followed further.
inline std::filesystem::path link_target(std::filesystem::path path) {
  namespace fs = std::filesystem;
  constexpr int kMaxLinks = 40;
  std::error_code error;
  for (int count = 0; count < kMaxLinks && fs::is_symlink(path, error); ++count) {
    const fs::path folder = fs::canonical(fs::absolute(path).parent_path(), error);
    if (folder.native().starts_with("/proc/")) return folder / path.filename();
    path = folder / fs::read_symlink(path, error);
  }
  return path;
}

/// Gives `fresh` the permissions of the file that it is to replace, if there is one.
inline void inherit_permissions(const std::filesystem::path& fresh,
                                const std::filesystem::path& old) {
  std::error_code error;
  const std::filesystem::perms mode = std::filesystem::status(old, error).permissions();
  if (!error) std::filesystem::permissions(fresh, mode & std::filesystem::perms::all, error);
}

}  // namespace shaderprobe::hook
