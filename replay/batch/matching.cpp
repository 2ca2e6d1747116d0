#include "replay/batch/matching.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <functional>
#include <map>
#include <set>

namespace shaderprobe::batch {
namespace {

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

Matches match_events(const std::vector<EventRecord>& old, const std::vector<EventRecord>& now) {
  const auto traits = [](const std::vector<EventRecord>& events) {
    std::vector<EventTraits> all;
    for (const EventRecord& event : events) {
      all.push_back({event.kind, event.marker, event.target, event.size, event.instructions});
      for (const ShaderRecord& shader : event.shaders)
        all.back().shaders.push_back({shader.stage, shader.name, shader.invocations});
    }
    return all;
  };
  // An engine may sort alike draws anew in each frame, and only their costs are compared.
  return pair_events(traits(old), traits(now), false);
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
