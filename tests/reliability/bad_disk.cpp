// Preloaded into the command line, it makes writes beneath the folder BAD_DISK go wrong once
// BAD_DISK_ROOM bytes are written: they raise BAD_DISK_SIGNAL, or else find the disk full.
// With BAD_DISK_PLAIN the folder has no unnamed files, as on NFS.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <string>

namespace {

template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

bool fails(int file, size_t size) {
  static std::atomic<size_t> written;
  const char* folder = std::getenv("BAD_DISK");
  std::array<char, 4096> path{};
  const std::string link = "/proc/self/fd/" + std::to_string(file);
  if (folder == nullptr || readlink(link.c_str(), path.data(), path.size() - 1) < 0 ||
      !std::string_view(path.data()).starts_with(folder) ||
      (written += size) <= std::stoul(std::getenv("BAD_DISK_ROOM"))) {
    return false;
  }
  if (const char* signal = std::getenv("BAD_DISK_SIGNAL")) {
    kill(getpid(), std::stoi(signal));
    return false;
  }
  errno = ENOSPC;
  return true;
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" ssize_t write(int file, const void* data, size_t size) {
  return fails(file, size) ? -1 : next<decltype(write)>("write")(file, data, size);
}

extern "C" ssize_t writev(int file, const iovec* parts, int count) {
  size_t size = 0;
  for (int i = 0; i < count; ++i) size += parts[i].iov_len;
  return fails(file, size) ? -1 : next<decltype(writev)>("writev")(file, parts, count);
}

extern "C" int open(const char* path, int flags, ...) {
  const bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = is_unnamed || (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (!is_unnamed || std::getenv("BAD_DISK_PLAIN") == nullptr)
    return next<decltype(open)>("open")(path, flags, mode);
  errno = EOPNOTSUPP;
  return -1;
}

#pragma GCC visibility pop
