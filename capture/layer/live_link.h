#pragma once

#include <span>
#include <string>
#include <vector>

namespace shaderprobe::layer {

/// A connection to shaderprobe. All throw std::runtime_error once it is gone.
class LiveLink {
 public:
  explicit LiveLink(const std::string& address);
  LiveLink(const LiveLink&) = delete;
  ~LiveLink();

  void send(std::span<const std::byte> message) const;
  std::vector<std::byte> receive() const;

  /// A child of fork() inherits the connection, but must not use it.
  bool is_own() const;
  int process() const { return process_; }

 private:
  int socket_;
  int process_;
};

}  // namespace shaderprobe::layer
