#include "capture/hook/ports.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace shaderprobe::hook {
namespace {

constexpr uint16_t kFirstControlPort = 38920;
constexpr uint16_t kLastControlPort = 38927;

/// Our process's descriptors that listen on one of those ports.
std::vector<int> control_sockets() {
  std::vector<int> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const auto number = static_cast<int>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    sockaddr_in address{};
    socklen_t size = sizeof address;
    if (getsockname(number, reinterpret_cast<sockaddr*>(&address), &size) != 0) continue;
    int listens = 0;
    size = sizeof listens;
    getsockopt(number, SOL_SOCKET, SO_ACCEPTCONN, &listens, &size);
    const uint16_t port = ntohs(address.sin_port);
    if (listens != 0 && address.sin_family == AF_INET && port >= kFirstControlPort &&
        port <= kLastControlPort) {
      found.push_back(number);
    }
  }
  return found;
}

}  // namespace

NoControlPort::NoControlPort() : listening_before_(control_sockets()) {
  for (uint16_t port = kFirstControlPort; port <= kLastControlPort; ++port) {
    const int number = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (number < 0) continue;
    held_.push_back(number);
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    // If it is taken, RenderDoc cannot have it either.
    std::ignore = bind(number, reinterpret_cast<const sockaddr*>(&address), sizeof address);
  }
}

NoControlPort::~NoControlPort() {
  for (const int number : control_sockets()) {
    if (std::ranges::count(listening_before_, number) == 0) shutdown(number, SHUT_RDWR);
  }
  for (const int number : held_) close(number);
}

}  // namespace shaderprobe::hook
