#include "capture/layer/live_link.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <stdexcept>

namespace shaderprobe::layer {
namespace {

/// Calls `move` until all of `bytes` have gone through it.
template <class Byte, class Move>
void move_all(std::span<Byte> bytes, Move move) {
  while (!bytes.empty()) {
    const ssize_t count = move(bytes);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw std::runtime_error("shaderprobe is gone");
    bytes = bytes.subspan(count);
  }
}

}  // namespace

LiveLink::LiveLink(const std::string& address)
    : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)), process_(getpid()) {
  sockaddr_un place{.sun_family = AF_UNIX};
  address.copy(place.sun_path, sizeof place.sun_path - 1);
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&place), sizeof place) == 0) return;
  close(socket_);
  throw std::runtime_error("cannot reach shaderprobe at " + address);
}

LiveLink::~LiveLink() {
  close(socket_);
}

void LiveLink::send(std::span<const std::byte> message) const {
  const uint64_t size = message.size();
  for (const auto part :
       {std::span<const std::byte>(std::as_bytes(std::span(&size, 1))), message}) {
    move_all(part,
             [&](auto rest) { return ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL); });
  }
}

std::vector<std::byte> LiveLink::receive() const {
  const auto fill = [&](std::span<std::byte> part) {
    move_all(part, [&](auto rest) { return recv(socket_, rest.data(), rest.size(), 0); });
  };
  uint64_t size = 0;
  fill(std::as_writable_bytes(std::span(&size, 1)));
  std::vector<std::byte> message(size);
  fill(message);
  return message;
}

bool LiveLink::is_own() const {
  return getpid() == process_;
}

}  // namespace shaderprobe::layer
