#include "replay/analysis/savings.h"

#include <algorithm>
#include <cmath>

#include "replay/analysis/experiments.h"

namespace shaderprobe {
namespace {

constexpr uint32_t kFewestRounds = 2;
/// If the branches around the parts change the event's time by more than this, they have changed
/// how the driver compiles it, and so what each part costs. The parts then get a pipeline each.
constexpr double kHarmlessOverhead = 0.03;
/// Up to this, the shared pipeline can still tell which parts save next to nothing.
constexpr double kTellingOverhead = 0.15;
constexpr double kNextToNothing = 0.02;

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
    const bool can_switch = !target_.quirks().runs_both_sides;
    std::vector<ShaderPart*> distorted = can_switch ? std::vector<ShaderPart*>() : parts;
    for (const ExperimentGroup& group :
         can_switch ? group_experiments(parts) : std::vector<ExperimentGroup>()) {
      const double overhead = measure_together(group);
      for (ShaderPart* part : group.parts) {
        if (overhead <= kHarmlessOverhead || !part->saving.method) continue;
        if (overhead > kTellingOverhead || part->saving.share > kNextToNothing)
          distorted.push_back(part);
      }
    }
    if (!distorted.empty()) measure_apart(distorted);
    return plain_.is_known() ? std::optional(plain_.best()) : std::nullopt;
  }

 private:
  bool wants_round(uint32_t round) const {
    return round < kFewestRounds ||
           (round < request_.most_rounds && std::chrono::steady_clock::now() < request_.deadline);
  }

  std::optional<double> time(const Experiments& experiments, uint32_t number = 0) {
    return run_experiment(target_, counted_, experiments, number).nanoseconds;
  }

  /// Some drivers finish compiling in a pipeline's first draw.
  void warm_up(const Experiments& experiments) { time(experiments); }

  /// Returns the pipeline's overhead. If that is too high to tell anything, no part is measured.
  double measure_together(const ExperimentGroup& group) {
    Times before;
    const auto overhead = [&] {
      plain_.add(target_.time_plain({counted_.work})[0]);
      before.add(time(group.experiments));
      return before.is_known() && plain_.is_known() ? std::abs(before.best() / plain_.best() - 1)
                                                    : 0;
    };
    warm_up(group.experiments);
    double found = 0;
    for (uint32_t round = 0; round <= kFewestRounds; ++round) found = overhead();
    if (found > kTellingOverhead) return found;
    std::vector<Times> after(group.parts.size());
    // The time that is left is better spent on the parts' own pipelines, if they need any.
    for (uint32_t round = 0;
         wants_round(round) && (round < kFewestRounds || found <= kHarmlessOverhead); ++round) {
      for (uint32_t index = 0; index < after.size(); ++index)
        after[index].add(time(group.experiments, index + 1));
      found = overhead();
    }
    for (size_t index = 0; index < after.size(); ++index)
      conclude(group.parts[index]->saving, before, after[index]);
    return found;
  }

  /// With one experiment built into a pipeline, the driver compiles what an edit would leave.
  void measure_apart(const std::vector<ShaderPart*>& parts) {
    std::vector<Experiments> pipelines(1);
    for (const ShaderPart* part : parts)
      pipelines.push_back({.list = {{part->spans, *part->saving.method}}, .is_fixed = true});
    for (const Experiments& pipeline : pipelines) warm_up(pipeline);
    std::vector<Times> times(pipelines.size());
    for (uint32_t round = 0; wants_round(round); ++round) {
      plain_.add(target_.time_plain({counted_.work})[0]);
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
