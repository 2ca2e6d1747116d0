#include "replay/compare/pairing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace shaderprobe {
namespace {

enum Trait : uint8_t {
  kShaders = 1,
  kMarker = 2,
  kMarkerWithoutNumbers = 4,
  kTarget = 8,
  kSize = 16,
};

/// What must agree, in each round.
constexpr std::array<unsigned, 10> kRounds = {
    kShaders | kMarker | kTarget | kSize,
    kShaders | kMarkerWithoutNumbers | kTarget | kSize,
    kShaders | kMarker | kTarget,
    kShaders | kMarkerWithoutNumbers | kTarget,
    kShaders | kTarget | kSize,
    kMarker | kTarget | kSize,
    kMarkerWithoutNumbers | kTarget | kSize,
    kShaders,
    kMarkerWithoutNumbers | kTarget,
    kMarkerWithoutNumbers,
};

std::string key_by(const EventTraits& event, unsigned traits) {
  std::vector<std::string> parts = {event.kind};
  if ((traits & kMarker) != 0) parts.push_back(event.marker);
  if ((traits & kMarkerWithoutNumbers) != 0) parts.push_back(without_numbers(event.marker));
  // RenderDoc numbers the resources that have no name, and otherwise in each capture.
  if ((traits & kTarget) != 0) parts.push_back(without_numbers(event.target));
  // The vertices and instances. Where they start in a shared buffer is no part of a draw's size.
  for (size_t i = 0; (traits & kSize) != 0 && i < (event.kind == "draw" ? 2U : 3U); ++i)
    parts.push_back(i < event.size.size() ? std::to_string(event.size[i]) : "");
  for (size_t i = 0; (traits & kShaders) != 0 && i < event.shaders.size(); ++i)
    parts.push_back(event.shaders[i].name);
  return fmt::format("{}", fmt::join(parts, "\n"));
}

float ratio_of(uint64_t a, uint64_t b) {
  return a == b ? 1 : static_cast<float>(std::min(a, b)) / static_cast<float>(std::max(a, b));
}

float likeness_of(const EventTraits& old, const EventTraits& now) {
  float likeness = ratio_of(old.instructions, now.instructions) + (old.size == now.size ? 1 : 0);
  for (const EventTraits::Shader& shader : now.shaders) {
    float most = 0;
    for (const EventTraits::Shader& was : old.shaders) {
      if (was.stage == shader.stage)
        most = std::max(most, ratio_of(was.invocations, shader.invocations) +
                                  (was.name == shader.name ? 1 : 0));
    }
    likeness += most;
  }
  return likeness;
}

}  // namespace

std::string without_numbers(std::string_view name) {
  std::string plain;
  for (const char letter : name) {
    const bool is_digit = std::isdigit(static_cast<unsigned char>(letter)) != 0;
    if (!is_digit || !plain.ends_with('#')) plain += is_digit ? '#' : letter;
  }
  return plain;
}

std::map<uint32_t, EventTraits> traits_of(const std::vector<Event>& events) {
  std::map<uint32_t, std::string> markers;
  std::map<uint32_t, EventTraits> all;
  for (const Event& event : events) {
    const std::string around = markers[event.parent];
    // A multi-draw is a marker too, but its name holds its count.
    if (event.kind == "marker")
      markers[event.id] = event.name.starts_with("vkCmd")
                              ? around
                              : (around.empty() ? "" : around + "/") + event.name;
    all[event.id] = {.kind = event.kind,
                     .marker = around,
                     .target = event.target,
                     .size = event.is_draw() && !event.is_mesh
                                 ? std::vector{event.vertices, event.instances, event.first_vertex,
                                               event.first_instance}
                                 : std::vector(event.groups.begin(), event.groups.end())};
  }
  return all;
}

Matches pair_events(const std::vector<EventTraits>& old, const std::vector<EventTraits>& now,
                    bool keeps_order) {
  Matches matches(now.size());
  const Likeness likeness = [&](size_t a, size_t b) { return likeness_of(old[a], now[b]); };
  size_t identities = 0;
  for (const EventTraits& event : now) identities = std::max(identities, event.identities.size());
  for (size_t round = 0; round < identities; ++round) {
    const auto key = [round](const EventTraits& event) {
      const bool has_one = round < event.identities.size() && !event.identities[round].empty();
      return has_one ? key_by(event, kTarget) + event.identities[round] : "";
    };
    for (const auto& [name, group] : unmatched_groups(old, now, matches, key))
      align(group, likeness, matches);
  }
  for (const unsigned traits : kRounds) {
    const auto key = [traits](const EventTraits& event) { return key_by(event, traits); };
    for (auto& [name, group] : unmatched_groups(old, now, matches, key)) {
      if ((traits & kShaders) != 0 && !keeps_order) {
        std::ranges::stable_sort(group[0], {}, [&](size_t i) { return old[i].instructions; });
        std::ranges::stable_sort(group[1], {}, [&](size_t i) { return now[i].instructions; });
      }
      align(group, likeness, matches);
    }
  }
  return matches;
}

}  // namespace shaderprobe
