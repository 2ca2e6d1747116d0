#pragma once

#include <functional>
#include <optional>

#include "capture/layer/archive.h"
#include "capture/layer/live_control.h"
#include "replay/error.h"
#include "replay/os/descriptor.h"
#include "replay/target/layer_reply.h"

namespace shaderprobe::live {

/// Our end of one device's link, as capture/layer/live_control.h describes it.
class Connection {
 public:
  using Bytes = std::vector<std::byte>;

  /// `check` is called while we wait for a reply, and throws to give up.
  Connection(os::Descriptor socket, std::function<void()> check)
      : socket_(std::move(socket)), check_(std::move(check)) {}

  int number() const { return socket_.number(); }
  bool is_open() const { return is_open_; }

  /// The next message, if it has all come within `patience`.
  std::optional<Bytes> take(std::chrono::milliseconds timeout = {});

  /// Only between a notice and its answer. Throws ReplayError.
  template <class Result, class... Argument>
  Result call(layer::Call call, const Argument&... argument) {
    send(call, argument...);
    return layer_result<Result>(await());
  }

  /// Answers a notice.
  template <class... Answer>
  void resume(const Answer&... answer) {
    send(layer::Call::Resume, answer...);
  }

 private:
  template <class... Part>
  void send(const Part&... part) {
    layer::Encoder message;
    (message << ... << part);
    send_bytes(message.bytes());
  }
  void send_bytes(const Bytes& message);
  std::optional<Bytes> whole_message();
  Bytes await();

  os::Descriptor socket_;
  std::function<void()> check_;
  std::string received_;
  bool is_open_ = true;
};

}  // namespace shaderprobe::live
