#include "replay/serve/json_rpc.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <thread>

namespace shaderprobe::serve {
namespace {

bool has_sound_id(const Json& message) {
  const auto id = message.find("id");
  return id != message.end() && (id->is_string() || id->is_number() || id->is_null());
}

RpcRequest request_in(const Json& message) {
  if (message.is_discarded()) throw RpcError(RpcError::kParseError, "the line is no JSON");
  if (!message.is_object() || message.value("jsonrpc", Json()) != "2.0" ||
      !message.value("method", Json()).is_string() ||
      (message.contains("id") && !has_sound_id(message))) {
    throw RpcError(RpcError::kInvalidRequest,
                   R"(a request is an object with "jsonrpc": "2.0", an "id" and a "method")");
  }
  RpcRequest request{.method = message["method"],
                     .params = message.value("params", Json::object())};
  if (message.contains("id")) request.id.emplace(message["id"]);
  return request;
}

std::string error_text(const RpcError& error) {
  return fmt::format(R"("error":{{"code":{},"message":{}{}{}}})", error.code, dump(error.what()),
                     error.data.empty() ? "" : R"(,"data":)", error.data);
}

}  // namespace

void RpcServer::read_all() {
  while (const std::optional<std::string> line = lines_.read()) {
    if (line->find_first_not_of(" \t\r") == std::string::npos) continue;
    Json message = parse_json(*line);
    const std::scoped_lock lock(mutex_);
    if (message.is_object() && message.value("method", Json()) == protocol_.cancel_method) {
      const Json params = message.value("params", Json());
      if (params.contains(protocol_.cancel_id)) cancel(params[protocol_.cancel_id]);
    }
    queue_.push_back({.message = std::move(message)});
    arrived_.notify_one();
  }
  const std::scoped_lock lock(mutex_);
  has_ended_ = true;
  arrived_.notify_one();
}

void RpcServer::cancel(const Json& id) {
  if (current_id_ && *current_id_ == id) cancelled_ = true;
  for (Waiting& waiting : queue_) waiting.cancelled.push_back(id);
}

std::string RpcServer::answer(const Json& message, const Handler& handler) {
  const Json id = has_sound_id(message) ? message["id"] : Json();
  bool is_notification = false;
  std::string body;
  try {
    const RpcRequest request = request_in(message);
    is_notification = !request.id;
    {
      const std::scoped_lock lock(mutex_);
      current_id_ = request.id;
      cancelled_ = request.id && std::ranges::count(queue_.front().cancelled, id) != 0;
    }
    if (!request.params.is_object())
      throw RpcError(RpcError::kInvalidParams, "params must be an object");
    body = R"("result":)" + (request.method == protocol_.cancel_method ? "{}" : handler(request));
  } catch (const RpcError& error) {
    body = error_text(error);
  } catch (const std::exception& error) {
    body = error_text({RpcError::kInternalError, error.what()});
  }
  const std::scoped_lock lock(mutex_);
  current_id_.reset();
  const bool is_dropped = cancelled_.exchange(false) && !protocol_.answers_cancelled;
  if (is_notification || is_dropped) return {};
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},{}}})", dump(id), body);
}

void RpcServer::run(const Handler& handler) {
  const std::jthread reader([this] { read_all(); });
  for (;;) {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [this] { return has_ended_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const Json message = std::move(queue_.front().message);
    lock.unlock();
    if (message.is_array() && !message.empty()) {
      std::vector<std::string> answers;
      for (const Json& each : message) answers.push_back(answer(each, handler));
      std::erase(answers, "");
      if (!answers.empty()) lines_.write(fmt::format("[{}]", fmt::join(answers, ",")));
    } else if (std::string text = answer(message, handler); !text.empty()) {
      lines_.write(std::move(text));
    }
    lock.lock();
    queue_.pop_front();
  }
}

void RpcServer::notify(const std::string& method, const Json& params) const {
  lines_.write(dump({{"jsonrpc", "2.0"}, {"method", method}, {"params", params}}));
}

}  // namespace shaderprobe::serve
