#pragma once

#include "capture/breadcrumbs/tree.h"

namespace shaderprobe::breadcrumbs {

enum class Reason : uint8_t { kTimeout, kDeviceLost, kFrame, kRequest };

/// Valid while the tracker that made it calls its reporter.
struct Report {
  Reason reason;
  /// One sentence that says why there is a report.
  std::string summary;
  const Gpu& gpu;
  const Objects& objects;
  const Options& options;
  std::vector<Node> frames;
  uint64_t dropped_submissions = 0;
  std::optional<Fault> fault;

  std::string text() const;
  /// One object on one line, in ASCII.
  std::string json() const;
};

// What the two forms share.

/// What the states mean with this device's markers.
std::string_view precision(const Gpu& gpu);
std::string hex(uint64_t value);
std::string version_text(uint32_t version);
std::string_view stage_name(VkShaderStageFlagBits stage);
std::string_view address_kind(VkDeviceFaultAddressTypeEXT type);
std::string queue_abilities(VkQueueFlags flags);
/// Such as `submission 3`, `label "shadows"` or `vkCmdDraw(3, 1, 0, 0)`. Names are not escaped.
std::string title(const Node& node);

/// Safe for a terminal: control characters and bytes that are not UTF-8 become escapes.
std::string escape_controls(std::string_view text);
/// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

}  // namespace shaderprobe::breadcrumbs
