#include "replay/analysis/savings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "replay/analysis/experiments.h"

namespace shaderprobe {
namespace {

constexpr uint32_t kFewestRounds = 2;
/// So many are measured however long their pipelines take.
constexpr size_t kFewestParts = 3;
/// If the branches around the parts change the event's time by more than this, they have changed
/// how the driver compiles it, and so what each part costs. The parts then get a pipeline each.
constexpr double kHarmlessOverhead = 0.03;
/// The branches may also cost nothing only because a part hides them, and then show once it is
/// skipped. So a part that saves this much gets a pipeline too, if there is time.
constexpr double kLargeSaving = 0.2;

/// Times whose two fastest lie further apart get more rounds.
constexpr double kSteadyGap = 0.03;

/// Whatever disturbs a GPU makes it slower, such as another program's work. So the fastest time is
/// the best, and the gap to the next one shows how sure it is.
class Times {
 public:
  void add(std::optional<double> time) {
    if (time > 0) times_.insert(*time);
  }
  bool is_known() const { return times_.size() >= kFewestRounds; }
  double best() const { return *times_.begin(); }
  bool is_steady() const { return !is_known() || gap() <= kSteadyGap * best(); }
  double gap() const { return *std::next(times_.begin()) - best(); }

 private:
  std::multiset<double> times_;
};

void give_up(Saving& saving, std::string reason) {
  saving.method.reset();
  saving.reason = std::move(reason);
  saving.share = saving.spread = 0;
}

/// What probes add to both `before` and `after` is no part of the event, so it is a share of
/// `plain`.
void conclude(Saving& saving, const Times& plain, const Times& before, const Times& after) {
  if (!plain.is_known() || !before.is_known() || !after.is_known())
    return give_up(saving, "the event cannot be timed");
  const double growth = (after.best() - before.best()) / plain.best();
  const double gain = saving.method == SavingMethod::Skipped ? -growth : growth;
  saving.share = gain > 0 ? std::min(gain, 1.0) : 0;
  saving.spread = std::hypot(before.gap(), after.gap()) / plain.best();
}

bool comes_first(const Saving& one, const Saving& other) {
  const auto rank = [](const Saving& saving) {
    return std::tuple(saving.method.has_value(), saving.share,
                      saving.method == SavingMethod::Skipped);
  };
  return rank(one) > rank(other);
}

/// A doubled function, loop or branch cannot save more than a skipped part that holds all its runs.
void cap_estimates(ShaderProfile& profile) {
  std::map<const Saving*, std::set<const Saving*>> holders;
  for (const ProfileNode& node : profile.tree) {
    const Saving* own = profile.saving_of(node);
    if (own == nullptr || own->method != SavingMethod::Doubled) continue;
    std::set<const Saving*> above;
    for (uint32_t at = node.parent; at != kNone; at = profile.tree[at].parent) {
      const Saving* outer = profile.saving_of(profile.tree[at]);
      if (outer != nullptr && outer->method == SavingMethod::Skipped) above.insert(outer);
    }
    std::erase_if(holders.try_emplace(own, above).first->second,
                  [&](const Saving* outer) { return !above.contains(outer); });
  }
  for (Saving& saving : profile.savings) {
    for (const Saving* outer : holders[&saving])
      saving.share = std::min(saving.share, outer->share);
  }
}

class SavingsMeter {
 public:
  SavingsMeter(Target& target, const StageSetup& counted, const SavingsRequest& request)
      : target_(target), counted_(counted), request_(request) {}

  std::optional<double> measure(const std::vector<ShaderPart*>& parts) {
    std::vector<ShaderPart*> distorted, large;
    if (target_.quirks().runs_both_sides) {
      measure_apart(parts);
      return plain_time();
    }
    for (const ExperimentGroup& group : group_experiments(parts)) {
      const bool is_harmless = measure_together(group);
      for (ShaderPart* part : group.parts) {
        const Saving& saving = part->saving;
        if (!is_harmless) distorted.push_back(part);
        if (is_harmless && saving.method == SavingMethod::Skipped && saving.share >= kLargeSaving)
          large.push_back(part);
      }
    }
    measure_apart(those_in_time(distorted, large));
    return plain_time();
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<double> plain_time() const {
    return plain_.is_known() ? std::optional(plain_.best()) : std::nullopt;
  }

  /// Which get a pipeline of their own, the largest first. A distorted part that gets none is left
  /// without a saving.
  std::vector<ShaderPart*> those_in_time(std::vector<ShaderPart*> distorted,
                                         std::vector<ShaderPart*> large) const {
    std::vector<ShaderPart*> chosen;
    // One more pipeline is the one that they are compared with.
    const auto has_time = [&] {
      return !request_.deadline ||
             Clock::now() + (chosen.size() + 2) * build_time_ < *request_.deadline;
    };
    for (auto* parts : {&distorted, &large})
      std::ranges::stable_sort(*parts, comes_first, &ShaderPart::saving);
    for (ShaderPart* part : distorted) {
      Saving& saving = part->saving;
      if (chosen.size() < kFewestParts || saving.kind == Saving::Kind::Range || has_time()) {
        chosen.push_back(part);
      } else {
        give_up(saving, fmt::format("each takes a compile; give --savings {}", request_.parts));
      }
    }
    for (ShaderPart* part : large) {
      if (has_time()) chosen.push_back(part);
    }
    return chosen;
  }

  /// Takes turns, so that a drift of the device's speed is the same for all. The parts are numbered
  /// from 1, and 0 is what they are compared with. Returns its times.
  Times time_parts(const std::vector<ShaderPart*>& parts,
                   const std::function<std::optional<double>(uint32_t)>& time_one) {
    std::vector<Times> times(parts.size() + 1);
    for (uint32_t round = 0; round < request_.most_rounds; ++round) {
      const bool times_all = round < kFewestRounds;
      if (!times_all && std::ranges::all_of(times, &Times::is_steady)) break;
      if (times_all || !plain_.is_steady()) plain_.add(target_.time_plain({counted_.work})[0]);
      for (uint32_t index = 0; index < times.size(); ++index) {
        if (times_all || index == 0 || !times[index].is_steady()) times[index].add(time_one(index));
      }
    }
    for (size_t index = 0; index < parts.size(); ++index)
      conclude(parts[index]->saving, plain_, times[0], times[index + 1]);
    return times[0];
  }

  std::optional<double> time(const Experiments& experiments, uint32_t number = 0) {
    return run_experiment(target_, counted_, experiments, number, true).nanoseconds;
  }

  /// Some drivers finish compiling in a pipeline's first draw, so that is not timed.
  void build(const Experiments& experiments) {
    const Clock::time_point start = Clock::now();
    run_experiment(target_, counted_, experiments, 0, false);
    build_time_ = std::max(build_time_, Clock::now() - start);
  }

  /// Returns whether the pipeline's overhead is harmless.
  bool measure_together(const ExperimentGroup& group) {
    build(group.experiments);
    const Times before =
        time_parts(group.parts, [&](uint32_t number) { return time(group.experiments, number); });
    return !before.is_known() || !plain_.is_known() ||
           std::abs(before.best() / plain_.best() - 1) <= kHarmlessOverhead;
  }

  /// With one experiment built into a pipeline, the driver compiles what an edit would leave.
  void measure_apart(std::vector<ShaderPart*> parts) {
    std::erase_if(parts, [](const ShaderPart* part) { return !part->saving.method; });
    if (parts.empty()) return;
    std::vector<Experiments> pipelines(1);
    for (const ShaderPart* part : parts)
      pipelines.push_back({.list = {{part->spans, *part->saving.method}}, .is_fixed = true});
    for (const Experiments& pipeline : pipelines) build(pipeline);
    time_parts(parts, [&](uint32_t index) { return time(pipelines[index]); });
  }

  Target& target_;
  const StageSetup& counted_;
  const SavingsRequest& request_;
  Times plain_;
  /// Of the slowest pipeline so far, with one replay.
  Clock::duration build_time_{};
};

}  // namespace

void check_has_code(std::span<const StageSetup> counted, const LineSpan& lines) {
  Misfit misfit;
  for (const StageSetup& setup : counted) {
    try {
      find_lines(setup.shader->module(), setup.shader->source(), setup.shader->entry(), lines);
      return;
    } catch (const InputError& error) {
      misfit.note(error);
    }
  }
  misfit.throw_if_any();
}

std::optional<double> measure_savings(Target& target, const StageSetup& counted,
                                      const SavingsRequest& request, ShaderProfile& profile) {
  Shader& shader = *counted.shader;
  const PartFinder finder(shader.module(), shader.source(), shader.entry(), profile);
  std::vector<ShaderPart> parts = finder.costliest(request.parts);
  for (const LineSpan& lines : request.ranges) {
    try {
      parts.push_back(finder.range(
          find_lines(shader.module(), shader.source(), shader.entry(), lines), lines.last));
    } catch (const InputError&) {
      // They are another stage's.
    }
  }
  choose_methods(target, counted, profile, finder, parts);
  std::vector<ShaderPart*> measurable;
  for (ShaderPart& part : parts) {
    if (part.saving.method) measurable.push_back(&part);
  }
  std::optional<double> plain;
  if (!measurable.empty()) plain = SavingsMeter(target, counted, request).measure(measurable);
  for (ShaderPart& part : parts) {
    profile.savings.push_back(std::move(part.saving));
  }
  cap_estimates(profile);
  std::ranges::stable_sort(profile.savings, comes_first);
  return plain;
}

}  // namespace shaderprobe
