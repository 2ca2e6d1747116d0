#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace shaderprobe {

/// 64-bit FNV-1a, which is the same on every machine. It tells accidents apart, not attacks.
class Hash {
 public:
  Hash& add(std::string_view bytes) {
    for (const char byte : bytes)
      value_ = (value_ ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    return *this;
  }
  std::string text() const { return fmt::format("{:016x}", value_); }

 private:
  uint64_t value_ = 0xCBF29CE484222325;
};

}  // namespace shaderprobe
