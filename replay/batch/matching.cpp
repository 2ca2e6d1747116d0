#include "replay/batch/matching.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <functional>
#include <map>
#include <set>

namespace shaderprobe::batch {
namespace {

/// Of the table with which one group is aligned. Beyond it, the group goes by order alone.
constexpr size_t kMaxAlignmentCells = size_t{1} << 24;

/// Indices into the old list, and into the new one.
using Group = std::array<std::vector<size_t>, 2>;
using Likeness = std::function<float(size_t old, size_t now)>;

/// Gives each of the shorter list a partner in the longer, in order, with the greatest likeness.
void align(const Group& group, const Likeness& likeness, Matches& matches) {
  const bool has_grown = group[1].size() > group[0].size();
  const std::vector<size_t>& few = group[has_grown ? 0 : 1];
  const std::vector<size_t>& many = group[has_grown ? 1 : 0];
  size_t spare = many.size() - few.size();
  if (few.size() * (spare + 1) > kMaxAlignmentCells) spare = 0;
  const auto pair_of = [&](size_t i, size_t skipped) {
    return has_grown ? std::pair(few[i], many[i + skipped]) : std::pair(many[i + skipped], few[i]);
  };

  // The most that few[i] and those after it can score, once `skipped` of `many` are passed over.
  std::vector<float> table((few.size() + 1) * (spare + 1));
  const auto best = [&](size_t i, size_t skipped) -> float& {
    return table[i * (spare + 1) + skipped];
  };
  for (size_t i = few.size(); spare > 0 && i-- > 0;) {
    for (size_t skipped = spare + 1; skipped-- > 0;) {
      const float paired = std::apply(likeness, pair_of(i, skipped)) + best(i + 1, skipped);
      best(i, skipped) = skipped < spare ? std::max(paired, best(i, skipped + 1)) : paired;
    }
  }
  for (size_t i = 0, skipped = 0; i < few.size(); ++i) {
    while (skipped < spare && std::apply(likeness, pair_of(i, skipped)) + best(i + 1, skipped) <
                                  best(i, skipped + 1)) {
      ++skipped;
    }
    const auto [old, now] = pair_of(i, skipped);
    matches[now] = old;
  }
}

/// The items that are still unmatched, by their key. An empty key is none.
template <class Item, class Key>
std::map<std::string, Group> unmatched_groups(const std::vector<Item>& old,
                                              const std::vector<Item>& now, const Matches& matches,
                                              const Key& key_of) {
  std::vector<bool> is_taken(old.size());
  std::map<std::string, Group> groups;
  for (size_t i = 0; i < now.size(); ++i) {
    if (matches[i]) is_taken[*matches[i]] = true;
    if (!matches[i]) groups[key_of(now[i])][1].push_back(i);
  }
  for (size_t i = 0; i < old.size(); ++i) {
    if (!is_taken[i]) groups[key_of(old[i])][0].push_back(i);
  }
  groups.erase("");
  return groups;
}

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

std::string key_of(const EventRecord& event, unsigned traits) {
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

float share(uint64_t a, uint64_t b) {
  return a == b ? 1 : static_cast<float>(std::min(a, b)) / static_cast<float>(std::max(a, b));
}

float likeness_of(const EventRecord& old, const EventRecord& now) {
  float likeness = share(old.instructions, now.instructions) + (old.size == now.size ? 1 : 0);
  for (const ShaderRecord& shader : now.shaders) {
    if (const ShaderRecord* was = old.counterpart(shader))
      likeness += share(was->invocations, shader.invocations) + (was->name == shader.name ? 1 : 0);
  }
  return likeness;
}

/// Which of a swapchain's images a frame gets is chance, and the others hold older frames.
std::vector<const OutputRecord*> outputs_in_use(const Measurement& measured, bool knows_uses) {
  std::set<std::string_view> targets;
  for (const EventRecord& event : measured.events) targets.insert(event.target);
  const auto is_swapped = [](const OutputRecord* each) {
    return each->output.name.starts_with("Swapchain Image");
  };
  const auto is_used = [&](const OutputRecord* each) {
    return knows_uses ? each->use->first_event != 0 : targets.contains(each->output.name);
  };
  std::vector<const OutputRecord*> outputs;
  for (const OutputRecord& each : measured.outputs) {
    if (knows_uses || each.output.title() == each.output.name) outputs.push_back(&each);
  }
  if (std::ranges::any_of(outputs, [&](auto* each) { return is_swapped(each) && is_used(each); }))
    std::erase_if(outputs, [&](auto* each) { return is_swapped(each) && !is_used(each); });
  if (knows_uses)
    std::ranges::stable_sort(outputs, {}, [](auto* each) { return each->use->first_event; });
  return outputs;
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

Matches match_events(const std::vector<EventRecord>& old, const std::vector<EventRecord>& now) {
  Matches matches(now.size());
  const Likeness likeness = [&](size_t a, size_t b) { return likeness_of(old[a], now[b]); };
  for (const unsigned traits : kRounds) {
    const auto key = [traits](const EventRecord& event) { return key_of(event, traits); };
    for (auto& [name, group] : unmatched_groups(old, now, matches, key)) {
      // An engine may sort such draws anew in each frame, so their order says nothing.
      if ((traits & kShaders) != 0) {
        std::ranges::stable_sort(group[0], {}, [&](size_t i) { return old[i].instructions; });
        std::ranges::stable_sort(group[1], {}, [&](size_t i) { return now[i].instructions; });
      }
      align(group, likeness, matches);
    }
  }
  return matches;
}

std::vector<OutputPair> match_outputs(const Measurement& old, const Measurement& now) {
  const auto has_use = [](const OutputRecord& each) { return each.use.has_value(); };
  const bool knows_uses =
      std::ranges::all_of(old.outputs, has_use) && std::ranges::all_of(now.outputs, has_use);
  const std::vector<const OutputRecord*> before = outputs_in_use(old, knows_uses);
  const std::vector<const OutputRecord*> after = outputs_in_use(now, knows_uses);

  std::set<std::string> given_names;
  for (const OutputRecord* each : after) {
    if (each->use && each->use->is_named) given_names.insert(each->output.name);
  }
  using Key = std::function<std::string(const OutputRecord*)>;
  const Key by_name = [&](const OutputRecord* each) {
    return given_names.contains(each->output.name) ? each->output.title() : "";
  };
  const Key by_size = [](const OutputRecord* each) {
    return fmt::format("{}\n{}", without_numbers(each->output.title()), each->output.size);
  };
  const Key by_kind = [](const OutputRecord* each) {
    return without_numbers(each->output.title());
  };

  Matches matches(after.size());
  const Likeness likeness = [&](size_t a, size_t b) {
    return before[a]->hash == after[b]->hash ? 1.0F : 0.0F;
  };
  for (const Key& key : {by_name, by_size, by_kind}) {
    for (const auto& [name, group] : unmatched_groups(before, after, matches, key))
      align(group, likeness, matches);
  }

  std::vector<OutputPair> pairs;
  std::vector<bool> is_taken(before.size());
  for (size_t i = 0; i < after.size(); ++i) {
    pairs.push_back({matches[i] ? before[*matches[i]] : nullptr, after[i]});
    if (matches[i]) is_taken[*matches[i]] = true;
  }
  for (size_t i = 0; i < before.size(); ++i) {
    if (!is_taken[i]) pairs.push_back({before[i], nullptr});
  }
  return pairs;
}

}  // namespace shaderprobe::batch
