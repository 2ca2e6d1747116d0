#pragma once

// JSON-RPC 2.0 on standard input and output, one message a line.

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <nlohmann/json.hpp>

#include "instrument/values/value_json.h"
#include "replay/os/standard_lines.h"

namespace shaderprobe::serve {

class RpcError : public std::runtime_error {
 public:
  static constexpr int kParseError = -32700;
  static constexpr int kInvalidRequest = -32600;
  static constexpr int kMethodNotFound = -32601;
  static constexpr int kInvalidParams = -32602;
  static constexpr int kInternalError = -32603;

  RpcError(int code, const std::string& message, const Json& data = {})
      : std::runtime_error(message), code(code), data(data.is_null() ? "" : dump(data)) {}

  int code;
  /// As JSON text, or empty.
  std::string data;
};

struct RpcRequest {
  /// Nothing for a notification, which gets no answer.
  std::optional<Json> id;
  std::string method;
  Json params;
};

/// Answers requests in order on the thread that runs it. Another reads ahead, for cancellations.
class RpcServer {
 public:
  struct Protocol {
    /// The method that cancels a request, and its parameter with that request's id.
    std::string cancel_method, cancel_id;
    /// Whether a cancelled request still gets its error.
    bool answers_cancelled = true;
  };
  /// Returns the result as JSON text on one line. Throws RpcError.
  using Handler = std::function<std::string(const RpcRequest&)>;

  explicit RpcServer(Protocol protocol) : protocol_(std::move(protocol)) {}

  /// Returns once the input has ended and all is answered.
  void run(const Handler& handler);
  void notify(const std::string& method, const Json& params) const;
  /// Set while the request in progress is cancelled.
  const std::atomic<bool>& cancelled() const { return cancelled_; }

 private:
  struct Waiting {
    Json message;
    /// Those of its requests that are cancelled.
    std::vector<Json> cancelled;
  };

  void read_all();
  void cancel(const Json& id);
  /// Empty if there is no answer.
  std::string answer(const Json& message, const Handler& handler);

  Protocol protocol_;
  os::StandardLines lines_;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable arrived_;
  /// The first is in progress.
  std::deque<Waiting> queue_;
  std::optional<Json> current_id_;
  bool has_ended_ = false;
};

}  // namespace shaderprobe::serve
