#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>

namespace shaderprobe::os {

/// Throws InputError, with the reason, if the file cannot be read.
std::string read_file(const std::filesystem::path& path);

/// The same without holding it in memory.
void copy_file_to(const std::filesystem::path& path, std::ostream& out);

/// Gives `path` all that `write` produces, or leaves it as it was. Throws InputError.
void write_atomically(const std::filesystem::path& path,
                      const std::function<void(std::ostream&)>& write);

/// Throws InputError if writing `output` would replace `input`.
void check_not_input(const std::filesystem::path& output, const std::filesystem::path& input);

/// A hidden name beside `path` that no other run uses, for a file that will be renamed to it.
std::filesystem::path temporary_sibling(const std::filesystem::path& path);

std::filesystem::path own_program();
/// The folder of our layers and worker, found from the running program's own place.
std::filesystem::path private_directory();

}  // namespace shaderprobe::os
