#include "replay/os/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace shaderprobe::os {
namespace {

[[noreturn]] void fail(const char* what) {
  throw std::system_error(errno, std::generic_category(), what);
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor Descriptor::memory_file(const char* label) {
  const int number = memfd_create(label, MFD_CLOEXEC);
  if (number < 0) fail("cannot create a memory file");
  return Descriptor(number);
}

std::pair<Descriptor, Descriptor> Descriptor::channel() {
  std::array<int, 2> ends{};
  // A socket pair, unlike a pipe, can be written without the risk of SIGPIPE.
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail("cannot create a pipe");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool Descriptor::send(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t sent = ::send(number_, text.data(), text.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0) return false;
    text.remove_prefix(sent);
  }
  return true;
}

bool Descriptor::receive(std::string& text, std::chrono::milliseconds timeout) const {
  pollfd request{.fd = number_, .events = POLLIN};
  if (poll(&request, 1, static_cast<int>(timeout.count())) <= 0) return true;
  std::array<char, 65536> buffer;
  const ssize_t count = read(number_, buffer.data(), buffer.size());
  if (count <= 0) return count < 0 && errno == EINTR;
  text.append(buffer.data(), count);
  return true;
}

void Descriptor::overwrite(std::span<const std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(number_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(done));
    if (count < 0 && errno != EINTR) fail("cannot write to a memory file");
    done += std::max<ssize_t>(count, 0);
  }
}

bool Descriptor::read_at(size_t offset, std::span<std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pread(number_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

size_t Descriptor::size() const {
  struct stat status {};
  return fstat(number_, &status) == 0 ? static_cast<size_t>(status.st_size) : 0;
}

void Descriptor::clear() const {
  if (ftruncate(number_, 0) == 0) lseek(number_, 0, SEEK_SET);
}

std::string Descriptor::tail(size_t limit) const {
  const size_t whole = size();
  std::string text(std::min(whole, limit), '\0');
  return read_at(whole - text.size(), std::as_writable_bytes(std::span(text))) ? text : "";
}

void reserve_standard_descriptors() {
  for (int number = 0; number <= STDERR_FILENO; ++number) {
    if (fcntl(number, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) return;
  }
}

}  // namespace shaderprobe::os
