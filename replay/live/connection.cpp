#include "replay/live/connection.h"

namespace shaderprobe::live {

void Connection::send_bytes(const Bytes& message) {
  const uint64_t size = message.size();
  is_open_ = is_open_ && socket_.send({reinterpret_cast<const char*>(&size), sizeof size}) &&
             socket_.send({reinterpret_cast<const char*>(message.data()), message.size()});
}

std::optional<Connection::Bytes> Connection::whole_message() {
  uint64_t size = 0;
  if (received_.size() < sizeof size) return std::nullopt;
  std::memcpy(&size, received_.data(), sizeof size);
  if (received_.size() - sizeof size < size) return std::nullopt;
  const auto body = std::as_bytes(std::span(received_)).subspan(sizeof size, size);
  Bytes message(body.begin(), body.end());
  received_.erase(0, sizeof size + size);
  return message;
}

std::optional<Connection::Bytes> Connection::take(std::chrono::milliseconds timeout) {
  is_open_ = is_open_ && socket_.receive(received_, timeout);
  return whole_message();
}

Connection::Bytes Connection::await() {
  while (true) {
    if (std::optional<Bytes> message = take(std::chrono::milliseconds(20)))
      return std::move(*message);
    if (!is_open_) throw ReplayError("the program ended while its device was being read");
    check_();
  }
}

}  // namespace shaderprobe::live
