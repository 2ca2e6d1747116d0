#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace shaderprobe::breadcrumbs {

/// kUnknown stands wherever the markers prove none of the others.
enum class State : uint8_t { kFinished, kInFlight, kNotStarted, kUnknown };
constexpr std::array<std::string_view, 4> kStateNames = {"finished", "in-flight", "not-started",
                                                         "unknown"};

enum class Detail : uint8_t { kNone, kBrief, kFull };
constexpr std::array<std::string_view, 3> kDetailNames = {"none", "brief", "full"};

constexpr uint32_t bit(State state) {
  return 1U << static_cast<uint32_t>(state);
}

struct Options {
  uint32_t history = 3;
  /// The bits of the states whose contents are listed.
  uint32_t expanded = bit(State::kInFlight);
  Detail device_detail = Detail::kBrief;
  Detail pipeline_detail = Detail::kBrief;
  /// Zero for no watchdog.
  std::chrono::duration<double> timeout{10};
  /// Report when this frame has finished.
  std::optional<uint64_t> frame;
  bool submissions_are_frames = false;

  /// What is unknown may be in flight.
  bool expands(State state) const {
    return (expanded & bit(state == State::kUnknown ? State::kInFlight : state)) != 0;
  }
};

}  // namespace shaderprobe::breadcrumbs
