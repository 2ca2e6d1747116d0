#include "replay/os/listener.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "replay/os/process.h"

namespace shaderprobe::os {
namespace {

/// A socket's path holds 107 bytes. It must be absolute, as the other end may change its folder.
std::string make_folder() {
  constexpr size_t kLongestParent = 80;
  std::string parent = environment("TMPDIR").value_or("/tmp");
  if (parent.size() > kLongestParent || !parent.starts_with('/')) parent = "/tmp";
  std::string folder = parent + "/shaderprobe-XXXXXX";
  if (mkdtemp(folder.data()) != nullptr) return folder;
  throw std::system_error(errno, std::generic_category(), "cannot create a folder in " + parent);
}

}  // namespace

Listener::Listener()
    : folder_(make_folder()),
      address_(folder_ + "/live"),
      socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  sockaddr_un place{.sun_family = AF_UNIX};
  address_.copy(place.sun_path, sizeof place.sun_path - 1);
  if (bind(socket_.number(), reinterpret_cast<const sockaddr*>(&place), sizeof place) == 0 &&
      listen(socket_.number(), SOMAXCONN) == 0) {
    return;
  }
  const int error = errno;
  unlink(address_.c_str());
  rmdir(folder_.c_str());
  throw std::system_error(error, std::generic_category(), "cannot listen at " + address_);
}

Listener::~Listener() {
  unlink(address_.c_str());
  rmdir(folder_.c_str());
}

std::optional<Descriptor> Listener::accept() const {
  const int number = accept4(socket_.number(), nullptr, nullptr, SOCK_CLOEXEC);
  return number < 0 ? std::nullopt : std::optional(Descriptor(number));
}

void Listener::wait(const std::vector<int>& others, std::chrono::milliseconds patience) const {
  std::vector<pollfd> requests = {{.fd = socket_.number(), .events = POLLIN}};
  for (const int other : others) requests.push_back({.fd = other, .events = POLLIN});
  poll(requests.data(), requests.size(), static_cast<int>(patience.count()));
}

}  // namespace shaderprobe::os
