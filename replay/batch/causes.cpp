#include "replay/batch/causes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "replay/report/cause_report.h"

namespace shaderprobe::batch {
namespace {

std::string describe_cause(const DifferingEvent& cause) {
  constexpr size_t kListed = 3;
  std::vector<std::string> parts;
  for (const Alteration& alteration :
       std::span(cause.alterations).first(std::min(cause.alterations.size(), kListed)))
    parts.push_back(describe(alteration));
  if (cause.alterations.size() > kListed)
    parts.push_back(fmt::format("and {} more", cause.alterations.size() - kListed));
  return fmt::format(
      "{}: {}", title_of(cause),
      parts.empty() ? "its results differ" : fmt::format("{}", fmt::join(parts, "; ")));
}

}  // namespace

Matches matches_in(const std::vector<Suspect>& suspects, const Measurement& old,
                   const Measurement& now) {
  std::map<uint32_t, size_t> indices;
  for (size_t i = 0; i < old.events.size(); ++i) indices[old.events[i].id] = i;
  std::map<uint32_t, size_t> counterparts;
  for (const Suspect& suspect : suspects) {
    if (suspect.is_paired() && indices.contains(suspect.events[0]->id))
      counterparts[suspect.events[1]->id] = indices[suspect.events[0]->id];
  }
  Matches matches;
  for (const EventRecord& event : now.events)
    matches.push_back(counterparts.contains(event.id) ? std::optional(counterparts[event.id])
                                                      : std::nullopt);
  return matches;
}

std::map<std::string, size_t> find_causes(const Fingerprints& frames,
                                          const std::vector<Suspect>& suspects, Verdict& verdict) {
  std::vector<size_t> causes;
  for (size_t index = 0; index < suspects.size(); ++index) {
    if (suspects[index].seems_a_cause()) causes.push_back(index);
  }
  // With no replay, the share of its target that differs stands for its effect.
  std::ranges::stable_sort(causes, std::greater(), [&](size_t index) {
    const EventFingerprint& event = suspects[index].either();
    return event.writes == event.tested ? 0 : suspects[index].differing_tiles().size();
  });
  std::map<std::string, size_t> blamed;
  std::set<size_t> sources;
  verdict.causes.clear();
  verdict.effects.clear();
  for (const size_t index : causes) {
    verdict.causes.push_back(suspects[index].summary());
    verdict.causes.back().alterations = suspects[index].likely_alterations();
    // A buffer that the program uploads is an output too, if shaders could write it.
    for (const auto* list : {&suspects[index].alterations, &suspects[index].ambient}) {
      for (const Alteration& each : *list) {
        if (each.kind == Alteration::Kind::Buffer || each.kind == Alteration::Kind::Texture)
          blamed.try_emplace(each.name, verdict.causes.size() - 1);
      }
    }
    if (!suspects[index].differs) continue;
    sources.insert(index);
    const Reach reach(suspects, {index});
    for (const auto& [resource, first] : reach.resources[1]) {
      if (frames[1]->names.contains(resource))
        blamed.try_emplace(frames[1]->names.at(resource), verdict.causes.size() - 1);
    }
  }
  for (const size_t index : Reach(suspects, sources).readers) {
    const Suspect& suspect = suspects[index];
    if (!suspect.seems_a_cause() && suspect.is_paired() &&
        (suspect.differs || !suspect.either().runs_shaders()))
      verdict.effects.push_back(suspect.summary());
  }
  return blamed;
}

Outline outline_of(const Verdict& verdict) {
  Outline outline;
  outline.of_causes.resize(verdict.causes.size());
  for (const Regression& regression : verdict.regressions) {
    const auto is_its = [&](const DifferingEvent& each) {
      return regression.event && each.events[1] == regression.event;
    };
    const auto cause = std::ranges::find_if(verdict.causes, is_its);
    const bool is_picture = regression.kind == Regression::Kind::Picture;
    if (cause != verdict.causes.end() && !is_picture) {
      outline.of_causes[cause - verdict.causes.begin()].push_back(&regression);
    } else {
      const bool follows =
          cause != verdict.causes.end() || (regression.kind != Regression::Kind::Budget &&
                                            std::ranges::any_of(verdict.effects, is_its));
      (follows ? outline.following : outline.others).push_back(&regression);
    }
  }
  return outline;
}

std::vector<VerdictLine> lines_of(const Verdict& verdict) {
  if (verdict.regressions.empty()) return {};
  const Outline outline = outline_of(verdict);
  std::vector<VerdictLine> lines;
  const auto add = [&](const std::vector<const Regression*>& regressions) {
    for (const Regression* each : regressions) lines.push_back({describe(*each), each->command});
  };
  for (size_t i = 0; i < verdict.causes.size(); ++i) {
    lines.push_back({"cause: " + describe_cause(verdict.causes[i])});
    add(outline.of_causes[i]);
  }
  add(outline.others);
  if (outline.following.size() == 1) add(outline.following);
  if (outline.following.size() > 1) {
    const auto pictures =
        std::ranges::count(outline.following, Regression::Kind::Picture, &Regression::kind);
    lines.push_back({fmt::format(
        "{} regressions follow from these causes, {} of them in pictures; index.html lists them",
        outline.following.size(), pictures)});
  }
  return lines;
}

}  // namespace shaderprobe::batch
