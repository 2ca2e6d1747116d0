#include "replay/os/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "replay/error.h"

namespace shaderprobe::os {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(const char* verb, const fs::path& path, int error) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, path.string(), std::strerror(error)));
}

}  // namespace

void copy_file_to(const fs::path& path, std::ostream& out) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) fail("read", path, EISDIR);
  std::ifstream in(path, std::ios::binary);
  if (!in) fail("read", path, errno);
  if (in.peek() != std::ifstream::traits_type::eof()) out << in.rdbuf();
}

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  copy_file_to(path, text);
  return std::move(text).str();
}

void check_not_input(const fs::path& output, const fs::path& input) {
  std::error_code ignored;
  if (fs::equivalent(output, input, ignored))
    throw InputError("cannot write " + output.string() + ": it is the input");
}

fs::path temporary_sibling(const fs::path& path) {
  static std::atomic<unsigned> count;
  return path.parent_path() / fmt::format(".shaderprobe-{}-{}.tmp", getpid(), count++);
}

void write_atomically(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  std::error_code ignored;
  // Renaming over a device or a pipe, such as /dev/null, would replace it.
  const bool special = fs::is_other(fs::status(path, ignored));
  const fs::path written = special ? path : temporary_sibling(path);
  try {
    std::ofstream out(written, std::ios::binary);
    if (!out) fail("write", path, errno);
    write(out);
    out.close();
    if (!out) fail("write", path, errno);
    if (!special && std::rename(written.c_str(), path.c_str()) != 0) fail("write", path, errno);
  } catch (...) {
    if (!special) fs::remove(written, ignored);
    throw;
  }
}

fs::path own_program() {
  return fs::read_symlink("/proc/self/exe");
}

fs::path private_directory() {
  return own_program().parent_path().parent_path() / SHADERPROBE_PRIVATE_DIR;
}

}  // namespace shaderprobe::os
