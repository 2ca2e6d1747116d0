#include "replay/os/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>

#include "capture/hook/replacing.h"
#include "replay/error.h"

namespace shaderprobe::os {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(const char* verb, const fs::path& path, int error) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, path.string(), std::strerror(error)));
}

std::ifstream open_to_read(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) fail("read", path, EISDIR);
  std::ifstream in(path, std::ios::binary);
  if (!in) fail("read", path, errno);
  return in;
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// `shown` is its name in errors.
void write_to(const fs::path& file, const fs::path& shown,
              const std::function<void(std::ostream&)>& write, std::ios::openmode mode = {}) {
  std::ofstream out(file, std::ios::binary | mode);
  if (!out) fail("write", shown, errno);
  write(out);
  out.close();
  if (!out) fail("write", shown, errno);
}

/// Renaming over a device, a pipe or an open file such as /dev/stdout would replace its name.
bool is_stream(const fs::path& target) {
  std::error_code ignored;
  return fs::is_other(target, ignored) || target.native().starts_with("/proc/");
}

/// A capture may be the only record of a bug, and no result is ever meant to take its place.
void check_is_no_capture(const fs::path& path) {
  std::array<char, 4> magic{};
  std::ifstream(path, std::ios::binary).read(magic.data(), magic.size());
  if (std::string_view(magic.data(), magic.size()) == "RDOC")
    throw InputError("cannot write " + path.string() + ": it is a RenderDoc capture");
}

/// While it lives, Ctrl-C waits.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// Has `make` create a file under a hidden name, and renames it to `path`.
void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& make) {
  const HeldSignals held;
  const fs::path hidden = temporary_sibling(path);
  try {
    make(hidden);
    if (std::rename(hidden.c_str(), path.c_str()) != 0) fail("write", path, errno);
  } catch (...) {
    unlink(hidden.c_str());
    throw;
  }
}

}  // namespace

void copy_file_to(const fs::path& path, std::ostream& out) {
  std::ifstream in = open_to_read(path);
  if (in.peek() == std::ifstream::traits_type::eof()) return;
  // A copy that stops midway does not mark the stream by itself.
  if (out << in.rdbuf() && in.peek() != std::ifstream::traits_type::eof())
    out.setstate(std::ios::badbit);
}

std::string read_file(const fs::path& path, uint64_t most) {
  std::ifstream in = open_to_read(path);
  const auto check = [&](uint64_t size) {
    if (size <= most) return;
    throw InputError(
        fmt::format("cannot read {}: it is over the limit of {} MiB", path.string(), most >> 20));
  };
  std::string text;
  std::error_code no_size;
  if (const uint64_t size = fs::file_size(path, no_size); !no_size) {
    check(size);
    text.reserve(size);
  }
  std::array<char, 1 << 16> block;
  while (in.read(block.data(), block.size()) || in.gcount() > 0) {
    check(text.size() + in.gcount());
    text.append(block.data(), in.gcount());
  }
  if (in.bad()) fail("read", path, errno);
  return text;
}

void check_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored))
    throw InputError("cannot write " + path.string() + ": it is a folder");
  const fs::path target = hook::link_target(path);
  if (is_stream(target)) return;
  if (fs::is_symlink(target, ignored)) fail("write", path, ELOOP);
  if (access(folder_of(target).c_str(), W_OK) != 0) fail("write", path, errno);
  if (access(target.c_str(), W_OK) != 0 && errno != ENOENT) fail("write", path, errno);
  check_is_no_capture(path);
}

Descriptor lock_folder(const fs::path& folder) {
  Descriptor held(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (held.number() < 0) fail("use", folder, errno);
  // Any other error means that the file system has no locks.
  if (flock(held.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError("another run is writing to " + folder.string() + "; choose another folder");
  return held;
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
  check_writable(path);
  const fs::path target = hook::link_target(path);
  if (is_stream(target)) return write_to(path, path, write, std::ios::app);
  // The permissions come first, so that a private file's contents are never open to others.
  const auto fill = [&](const fs::path& fresh, const std::function<void(std::ostream&)>& with) {
    write_to(fresh, path, [&](std::ostream& out) {
      hook::inherit_permissions(fresh, target);
      with(out);
    });
  };

  // A file with no name leaves nothing behind, even if we are killed.
  const Descriptor file(open(folder_of(target).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  const std::string unnamed = fmt::format("/proc/self/fd/{}", file.number());
  if (file.number() < 0 || access(unnamed.c_str(), W_OK) != 0)
    return replace_file(target, [&](const fs::path& hidden) { fill(hidden, write); });
  fill(unnamed, write);
  const auto name_it = [&](const fs::path& name) {
    return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (name_it(target)) return;
  replace_file(target, [&](const fs::path& hidden) {
    if (!name_it(hidden)) fill(hidden, [&](std::ostream& out) { copy_file_to(unnamed, out); });
  });
}

std::pair<Descriptor, fs::path> open_under_alias(const fs::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number() < 0) fail("read", path, errno);
  const fs::path alias = fs::canonical("/proc/self") / "fd" / std::to_string(file.number());
  return {std::move(file), alias};
}

std::string version_of(const std::filesystem::path& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return {};
  return fmt::format("{} {} {} {}.{}", file.st_dev, file.st_ino, file.st_size, file.st_ctim.tv_sec,
                     file.st_ctim.tv_nsec);
}

fs::path own_program() {
  return fs::read_symlink("/proc/self/exe");
}

fs::path private_directory() {
  return own_program().parent_path().parent_path() / SHADERPROBE_PRIVATE_DIR;
}

}  // namespace shaderprobe::os
