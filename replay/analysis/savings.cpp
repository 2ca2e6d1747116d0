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

/// Whatever disturbs a GPU makes it slower, such as a clock that drops while it idles between
/// replays. So the fastest time is the best, and the gap to the next one shows how sure it is.
class Times {
 public:
  void add(std::optional<double> time) {
    if (time > 0) times_.insert(*time);
  }
  bool is_known() const { return times_.size() >= kFewestRounds; }
  double best() const { return *times_.begin(); }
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

bool comes_first(const Saving& one, const Saving& other) {
  return std::pair(one.method.has_value(), one.share) >
         std::pair(other.method.has_value(), other.share);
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
  bool wants_round(uint32_t round, uint32_t fewest) const {
    return round < fewest ||
           (round < request_.most_rounds && std::chrono::steady_clock::now() < request_.deadline);
  }

  std::optional<double> time(const Experiments& experiments, uint32_t number = 0) {
    return run_experiment(target_, counted_, experiments, number).nanoseconds;
  }

  void time_plain() { plain_.add(target_.time_plain({counted_.work})[0]); }

  /// Measures nothing, and returns false, if the pipeline's overhead is not harmless.
  bool measure_together(const ExperimentGroup& group) {
    Times before;
    const auto time_unchanged = [&] {
      time_plain();
      before.add(time(group.experiments));
    };
    for (uint32_t round = 0; round < kFewestRoundsIfNew; ++round) time_unchanged();
    if (before.is_known() && plain_.is_known() &&
        std::abs(before.best() / plain_.best() - 1) > kHarmlessOverhead)
      return false;
    std::vector<Times> after(group.parts.size());
    for (uint32_t round = 0; wants_round(round, kFewestRounds); ++round) {
      for (uint32_t index = 0; index < after.size(); ++index)
        after[index].add(time(group.experiments, index + 1));
      time_unchanged();
    }
    for (size_t index = 0; index < after.size(); ++index)
      conclude(group.parts[index]->saving, before, after[index]);
    return true;
  }

  /// With one experiment built into a pipeline, the driver compiles what an edit would leave.
  void measure_apart(const std::vector<ShaderPart*>& parts) {
    std::vector<Experiments> pipelines(1);
    for (const ShaderPart* part : parts)
      pipelines.push_back({.list = {{part->spans, *part->saving.method}}, .is_fixed = true});

    std::vector<Times> times(pipelines.size());
    for (uint32_t round = 0; wants_round(round, kFewestRoundsIfNew); ++round) {
      if (!plain_.is_known()) time_plain();
      for (size_t index = 0; index < pipelines.size(); ++index)
        times[index].add(time(pipelines[index]));
    }
    for (size_t index = 0; index < parts.size(); ++index)
      conclude(parts[index]->saving, times[0], times[index + 1]);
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
  std::ranges::stable_sort(profile.savings, comes_first);
  return plain;
}

}  // namespace shaderprobe
