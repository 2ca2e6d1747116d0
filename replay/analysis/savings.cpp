#include "replay/analysis/savings.h"

#include <algorithm>
#include <cmath>

#include "replay/analysis/experiments.h"

namespace shaderprobe {
namespace {

constexpr uint32_t kFewestRounds = 2;
/// If the branches around the parts change the event's time by more, they have changed how the
/// driver compiles it, and so what each part costs.
constexpr double kHarmlessOverhead = 0.03;
/// So many parts then get a pipeline of their own whatever the time.
constexpr size_t kLeaders = 3;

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
    const std::vector<ExperimentGroup> groups = group_experiments(parts);
    std::vector<std::vector<Times>> times;
    times.reserve(groups.size());
    for (const ExperimentGroup& group : groups) times.emplace_back(group.parts.size() + 1);
    std::vector<ShaderPart*> distorted;
    for (uint32_t round = 0; round < request_.most_rounds && (round < kFewestRounds || has_time());
         ++round) {
      plain_.add(target_.time_plain({counted_.work})[0]);
      for (size_t group = 0; group < groups.size(); ++group) {
        for (uint32_t number = 0; number < times[group].size(); ++number)
          times[group][number].add(time(groups[group].experiments, number));
      }
      if (round + 1 >= kFewestRounds) distorted = conclude_all(groups, times);
      // The time that is left is better spent on the other pipelines.
      if (round >= kFewestRounds && !distorted.empty()) break;
    }
    measure_apart(distorted);
    return plain_.is_known() ? std::optional(plain_.best()) : std::nullopt;
  }

 private:
  bool has_time() const { return std::chrono::steady_clock::now() < request_.deadline; }

  std::optional<double> time(const Experiments& experiments, uint32_t number) {
    return run_experiment(target_, counted_, experiments, number).nanoseconds;
  }

  /// Returns the parts whose pipeline is not as fast as the plain one.
  std::vector<ShaderPart*> conclude_all(const std::vector<ExperimentGroup>& groups,
                                        const std::vector<std::vector<Times>>& times) {
    std::vector<ShaderPart*> distorted;
    for (size_t group = 0; group < groups.size(); ++group) {
      const Times& before = times[group][0];
      const bool is_faithful = !before.is_known() || !plain_.is_known() ||
                               std::abs(before.best() / plain_.best() - 1) <= kHarmlessOverhead;
      for (size_t index = 0; index < groups[group].parts.size(); ++index) {
        ShaderPart* part = groups[group].parts[index];

        conclude(part->saving, before, times[group][index + 1]);
        if (!is_faithful) distorted.push_back(part);
      }
    }
    return distorted;
  }

  /// With one experiment built into a pipeline, the driver compiles what an edit would leave.
  void measure_apart(std::vector<ShaderPart*> parts) {
    std::ranges::stable_sort(parts, comes_first, &ShaderPart::saving);
    Times before;
    std::vector<Times> after;
    const auto fixed = [&](size_t index) {
      return Experiments{.list = {{parts[index]->spans, *parts[index]->saving.method}},
                         .is_fixed = true};
    };
    std::erase_if(parts, [](const ShaderPart* part) { return !part->saving.method; });
    for (uint32_t round = 0;
         !parts.empty() && round < request_.most_rounds && (round < kFewestRounds || has_time());
         ++round) {
      before.add(time({}, 0));
      for (size_t index = 0; index < parts.size(); ++index) {
        if (round == 0 && (index < kLeaders || has_time())) after.emplace_back();
        if (index >= after.size()) break;
        after[index].add(time(fixed(index), 0));
      }
    }
    for (size_t index = 0; index < after.size(); ++index)
      conclude(parts[index]->saving, before, after[index]);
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
