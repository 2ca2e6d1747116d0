// The words and numbers that the text and JSON reports share.

#include <algorithm>
#include <bit>
#include <charconv>

#include "capture/breadcrumbs/report.h"

namespace shaderprobe::breadcrumbs {
namespace {

/// The length of the printable character at the start of `text`, or 0.
size_t printable_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < 0x80) return first >= 0x20 && first != 0x7F ? 1 : 0;
  const size_t length = std::countl_one(first);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t point = first & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    point = point << 6 | (byte & 0x3F);
  }
  // The first bound also leaves out the C1 controls, which some terminals obey.
  constexpr std::array<uint32_t, 3> kLeast = {0xA0, 0x800, 0x10000};
  const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
  return point >= kLeast[length - 2] && point <= 0x10FFFF && !surrogate ? length : 0;
}

std::string call_text(const Node& node) {
  std::string text = node.name;
  for (size_t i = 0; i < node.arguments.size(); ++i) {
    text += (i == 0 ? "(" : ", ") + std::to_string(node.arguments[i]);
  }
  return node.arguments.empty() ? text : text + ")";
}

}  // namespace

std::string_view precision(const Gpu& gpu) {
  if (gpu.buffer_markers && gpu.draws_per_end_marker > 1) {
    return "each command, but draws end in groups, unless --every-draw is given. All that the "
           "device has reached since the last finished group are in flight. A driver may write a "
           "marker late, so what is not started has only not been seen to start.";
  }
  if (gpu.buffer_markers) {
    return "each command, also inside render passes. Commands overlap, so all that the device has "
           "reached since the last finished one are in flight. A driver may write a marker late, "
           "so what is not started has only not been seen to start.";
  }
  return "each command outside render passes, and each render pass as a whole. Core Vulkan can "
         "write no marker inside a pass, so the commands of a pass in flight are unknown.";
}

std::string hex(uint64_t value) {
  std::array<char, 16> digits{};
  return "0x" +
         std::string(digits.begin(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
}

std::string version_text(uint32_t version) {
  return std::to_string(VK_API_VERSION_MAJOR(version)) + "." +
         std::to_string(VK_API_VERSION_MINOR(version)) + "." +
         std::to_string(VK_API_VERSION_PATCH(version));
}

std::string_view stage_name(VkShaderStageFlagBits stage) {
  // In the order of their bits.
  constexpr std::array<std::string_view, 14> kNames = {
      "vertex", "tess-control", "tess-eval", "geometry",    "fragment", "compute",      "task",
      "mesh",   "raygen",       "any-hit",   "closest-hit", "miss",     "intersection", "callable"};
  const size_t index = std::countr_zero(static_cast<uint32_t>(stage));
  return index < kNames.size() ? kNames[index] : "other";
}

std::string_view address_kind(VkDeviceFaultAddressTypeEXT type) {
  constexpr std::array<std::string_view, 7> kNames = {"none",
                                                      "invalid-read",
                                                      "invalid-write",
                                                      "invalid-execute",
                                                      "instruction-pointer",
                                                      "invalid-instruction-pointer",
                                                      "faulting-instruction-pointer"};
  return static_cast<size_t>(type) < kNames.size() ? kNames[type] : "other";
}

std::string queue_abilities(VkQueueFlags flags) {
  constexpr std::array<std::string_view, 7> kNames = {
      "graphics", "compute", "transfer", "sparse", "protected", "video-decode", "video-encode"};
  std::string text;
  for (size_t i = 0; i < kNames.size(); ++i) {
    if ((flags >> i & 1) != 0) text.append(text.empty() ? "" : " ").append(kNames[i]);
  }
  return text;
}

std::string title(const Node& node) {
  if (node.is_command()) return call_text(node);
  std::string text(kKindNames[static_cast<size_t>(node.kind)]);
  std::ranges::replace(text, '-', ' ');
  if (node.number) text += " " + std::to_string(*node.number);
  if (!node.name.empty()) return text + " \"" + node.name + "\"";
  return node.handle != 0 && !node.number ? text + " " + hex(node.handle) : text;
}

std::string escape_controls(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    const auto byte = static_cast<unsigned char>(text.front());
    if (length == 0) result += {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
    result += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

}  // namespace shaderprobe::breadcrumbs
