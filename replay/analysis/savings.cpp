#include "replay/analysis/savings.h"

#include <algorithm>
#include <cmath>

#include "replay/analysis/experiments.h"

namespace shaderprobe {
namespace {

constexpr uint32_t kFewestRounds = 2;
/// Some drivers finish compiling in a pipeline's first draw, so a new one gets a round more.
constexpr uint32_t kFewestRoundsIfNew = kFewestRounds + 1;
/// If the branches around the parts change the event's time by more than this, they have changed
/// how the driver compiles it, and so what each part costs. The parts then get a pipeline each.
constexpr double kHarmlessOverhead = 0.03;

/// Times whose two fastest lie further apart get more rounds, even past the deadline.
constexpr double kSteadyGap = 0.03;

/// Whatever disturbs a GPU makes it slower, such as a clock that drops while it idles between
/// replays. So the fastest time is the best, and the gap to the next one shows how sure it is.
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

void conclude(Saving& saving, const Times& before, const Times& after) {
  if (!before.is_known() || !after.is_known()) {
    saving.method.reset();
    saving.reason = "the event cannot be timed";
    return;
  }
  const double growth = after.best() / before.best() - 1;
  saving.share = std::clamp(saving.method == SavingMethod::Skipped ? -growth : growth, 0.0, 1.0);
  saving.spread = std::hypot(before.gap(), after.gap()) / before.best();
}

void conclude(const std::vector<ShaderPart*>& parts, const std::vector<Times>& times) {
  for (size_t index = 0; index < parts.size(); ++index)
    conclude(parts[index]->saving, times[0], times[index + 1]);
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
    std::vector<ShaderPart*> distorted;
    for (const ExperimentGroup& group : group_experiments(parts)) {
      if (target_.quirks().runs_both_sides || !measure_together(group))
        distorted.insert(distorted.end(), group.parts.begin(), group.parts.end());
    }
    if (!distorted.empty()) measure_apart(distorted);
    return plain_.is_known() ? std::optional(plain_.best()) : std::nullopt;
  }

 private:
  /// Takes turns, so that a drift of the device's speed is the same for all. 0 is the one that the
  /// others are compared with.
  void time_in_rounds(std::vector<Times>& times, uint32_t fewest,
                      const std::function<std::optional<double>(uint32_t)>& time_one) {
    for (uint32_t round = 0; round < request_.most_rounds; ++round) {
      const bool times_all = round < fewest || std::chrono::steady_clock::now() < request_.deadline;
      if (!times_all && std::ranges::all_of(times, &Times::is_steady)) return;
      if (round < fewest || !plain_.is_steady()) time_plain();
      for (uint32_t index = 0; index < times.size(); ++index) {
        if (times_all || index == 0 || !times[index].is_steady()) times[index].add(time_one(index));
      }
    }
  }

  std::optional<double> time(const Experiments& experiments, uint32_t number = 0) {
    return run_experiment(target_, counted_, experiments, number).nanoseconds;
  }

  void time_plain() { plain_.add(target_.time_plain({counted_.work})[0]); }

  /// Measures nothing, and returns false, if the pipeline's overhead is not harmless.
  bool measure_together(const ExperimentGroup& group) {
    std::vector<Times> times(group.parts.size() + 1);
    const Times& before = times[0];
    for (uint32_t round = 0; round < kFewestRoundsIfNew; ++round) {
      time_plain();
      times[0].add(time(group.experiments));
    }
    if (before.is_known() && plain_.is_known() &&
        std::abs(before.best() / plain_.best() - 1) > kHarmlessOverhead)
      return false;
    time_in_rounds(times, kFewestRounds,
                   [&](uint32_t number) { return time(group.experiments, number); });
    conclude(group.parts, times);
    return true;
  }

  /// With one experiment built into a pipeline, the driver compiles what an edit would leave.
  void measure_apart(const std::vector<ShaderPart*>& parts) {
    std::vector<Experiments> pipelines(1);
    for (const ShaderPart* part : parts)
      pipelines.push_back({.list = {{part->spans, *part->saving.method}}, .is_fixed = true});

    std::vector<Times> times(pipelines.size());
    time_in_rounds(times, kFewestRoundsIfNew,
                   [&](uint32_t index) { return time(pipelines[index]); });
    conclude(parts, times);
  }

  Target& target_;
  const StageSetup& counted_;
  const SavingsRequest& request_;
  Times plain_;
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
