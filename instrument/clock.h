#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace shaderprobe {

enum class Clock : uint8_t { Subgroup, Device };
inline constexpr std::array<std::string_view, 2> kClockNames = {"subgroup", "device"};

}  // namespace shaderprobe
