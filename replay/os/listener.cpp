#include "replay/os/listener.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <system_error>

namespace shaderprobe::os {

Listener::Listener()
    : address_(folder_.path() / "live"),
      socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  sockaddr_un place{.sun_family = AF_UNIX};
  address_.copy(place.sun_path, sizeof place.sun_path - 1);
  if (bind(socket_.number(), reinterpret_cast<const sockaddr*>(&place), sizeof place) == 0 &&
      listen(socket_.number(), SOMAXCONN) == 0) {
    return;
  }
  throw std::system_error(errno, std::generic_category(), "cannot listen at " + address_);
}

std::optional<Descriptor> Listener::accept() const {
  const int number = accept4(socket_.number(), nullptr, nullptr, SOCK_CLOEXEC);
  return number < 0 ? std::nullopt : std::optional(Descriptor(number));
}

void Listener::wait(const std::vector<int>& others, std::chrono::milliseconds timeout) const {
  std::vector<pollfd> requests = {{.fd = socket_.number(), .events = POLLIN}};
  for (const int other : others) requests.push_back({.fd = other, .events = POLLIN});
  poll(requests.data(), requests.size(), static_cast<int>(timeout.count()));
}

}  // namespace shaderprobe::os
