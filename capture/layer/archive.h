#pragma once

// The binary form of control messages. Both ends come from one build and run on one machine, so
// structs of numbers are copied as they are. Other structs list their members in `fields()`.

#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "instrument/stage.h"

namespace shaderprobe::layer {

template <class T>
concept HasFields = requires(T value) {
  value.fields();
};

template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !HasFields<T>;

template <class T>
concept Sequence = requires(T sequence) {
  sequence.resize(0);
};

class Encoder {
 public:
  template <class T>
  Encoder& operator<<(const T& value) {
    if constexpr (Plain<T>) {
      put(&value, sizeof value);
    } else if constexpr (Sequence<T>) {
      *this << uint64_t{value.size()};
      if constexpr (Plain<typename T::value_type>) {
        put(value.data(), value.size() * sizeof(typename T::value_type));
      } else {
        for (const auto& item : value) *this << item;
      }
    } else {
      std::apply([this](auto&... field) { (*this << ... << field); },
                 const_cast<T&>(value).fields());
    }
    return *this;
  }

  const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  void put(const void* data, size_t size) {
    const size_t end = bytes_.size();
    bytes_.resize(end + size);
    if (size != 0) std::memcpy(bytes_.data() + end, data, size);
  }

  std::vector<std::byte> bytes_;
};

class Decoder {
 public:
  explicit Decoder(std::span<const std::byte> bytes) : bytes_(bytes) {}

  /// Throws std::length_error if the message is damaged or cut short.
  template <class T>
  Decoder& operator>>(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = read<uint8_t>() != 0;
    } else if constexpr (Plain<T>) {
      take(&value, sizeof value);
      if constexpr (std::is_same_v<T, Stage>) need(static_cast<size_t>(value) < kStageNames.size());
    } else if constexpr (Sequence<T>) {
      using Item = typename T::value_type;
      const auto count = read<uint64_t>();
      need(count <= bytes_.size() / (Plain<Item> ? sizeof(Item) : sizeof count));
      value.resize(count);
      if constexpr (Plain<Item>) {
        take(value.data(), count * sizeof(Item));
      } else {
        for (auto& item : value) *this >> item;
      }
    } else {
      std::apply([this](auto&... field) { (*this >> ... >> field); }, value.fields());
    }
    return *this;
  }

  template <class T>
  T read() {
    T value{};
    *this >> value;
    return value;
  }

 private:
  static void need(bool enough) {
    if (!enough) throw std::length_error("a message between the session and the layer is damaged");
  }

  void take(void* data, size_t size) {
    need(size <= bytes_.size());
    if (size != 0) std::memcpy(data, bytes_.data(), size);
    bytes_ = bytes_.subspan(size);
  }

  std::span<const std::byte> bytes_;
};

/// Why the layer could not answer a call.
struct CallFailed : std::runtime_error {
  CallFailed(const std::string& message, bool is_device_lost)
      : std::runtime_error(message), is_device_lost(is_device_lost) {}

  bool is_device_lost;
};

/// An empty error message and what `answer` adds, or else what it throws.
template <class Answer>
Encoder reply_with(Answer answer) {
  Encoder reply;
  try {
    answer(reply << std::string());
  } catch (const std::exception& error) {
    const auto* failed = dynamic_cast<const CallFailed*>(&error);
    (reply = {}) << std::string(error.what()) << (failed != nullptr && failed->is_device_lost);
  }
  return reply;
}

/// Reads such a reply. Throws CallFailed.
template <class Result>
Result result_in(std::span<const std::byte> bytes) {
  Decoder reply(bytes);
  if (const auto error = reply.read<std::string>(); !error.empty())
    throw CallFailed(error, reply.read<bool>());
  if constexpr (!std::is_void_v<Result>) return reply.read<Result>();
}

}  // namespace shaderprobe::layer
