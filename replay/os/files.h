#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>

#include "instrument/limits.h"
#include "replay/os/descriptor.h"

namespace shaderprobe::os {

/// Throws InputError, with the reason, if the file cannot be read or is larger than `most`.
std::string read_file(const std::filesystem::path& path, uint64_t most = limits::kFileBytes);

/// The same without holding it in memory.
void copy_file_to(const std::filesystem::path& path, std::ostream& out);

/// Gives `path` all that `write` produces, or leaves it as it was. Links are followed, and
/// permissions kept. Throws InputError, also for a capture or a read-only file.
void write_atomically(const std::filesystem::path& path,
                      const std::function<void(std::ostream&)>& write);

/// Throws InputError if write_atomically would plainly fail.
void check_writable(const std::filesystem::path& path);

/// Keeps other runs out of a folder while the result is open. Throws InputError if one is in it.
[[nodiscard]] Descriptor lock_folder(const std::filesystem::path& folder);

/// Throws InputError if writing `output` would replace `input`.
void check_not_input(const std::filesystem::path& output, const std::filesystem::path& input);

/// A hidden name beside `path` that no other run uses, for a file that will be renamed to it.
std::filesystem::path temporary_sibling(const std::filesystem::path& path);

/// A name of ASCII letters by which our children can open the file while the descriptor is open.
std::pair<Descriptor, std::filesystem::path> open_under_alias(const std::filesystem::path& path);

/// Changes when the file is written or replaced. Empty if there is no such file.
std::string version_of(const std::filesystem::path& path);

std::filesystem::path own_program();
/// The folder of our layers and worker, found from the running program's own place.
std::filesystem::path private_directory();

}  // namespace shaderprobe::os
