#include "replay/analysis/experiments.h"

#include <algorithm>

#include "instrument/savings/skip_safety.h"
#include "replay/analysis/lane_counts.h"

namespace shaderprobe {
namespace {

/// The rest runs as before if the blocks that run more or less often make no more of its cost.
constexpr double kNegligibleShare = 0.02;

uint32_t size_of(const ShaderPart* part) {
  uint32_t size = 0;
  for (const CodeSpan& span : part->spans) size += span.end - span.begin;
  return size;
}

class MethodChooser {
 public:
  MethodChooser(Target& target, const StageSetup& counted, const ShaderProfile& profile,
                const PartFinder& finder)
      : target_(target),
        counted_(counted),
        module_(counted.shader->module()),
        profile_(profile),
        finder_(finder) {
    for (uint32_t position = 0; position < module_.size(); ++position)
      has_run_.push_back(profile.counts_at(position).hits != 0);
  }

  void choose(std::vector<ShaderPart>& parts) {
    std::vector<ShaderPart*> doubtful;
    for (ShaderPart& part : parts) {
      if (!part.saving.reason.empty()) continue;
      SkipVerdict verdict =
          counted_.work->in_frame
              ? SkipVerdict{"the rest of the frame has to be replayed with it"}
              : judge_skipping(module_, counted_.shader->entry(), part.spans, has_run_);
      if (!verdict.hazard.empty()) {
        double_instead(part, verdict.hazard);
        continue;
      }
      part.saving.method = SavingMethod::Skipped;
      if (largest_change(verdict.unsettled_blocks) <= kNegligibleShare) continue;
      unsettled_[&part] = std::move(verdict.unsettled_blocks);
      doubtful.push_back(&part);
    }
    for (ExperimentGroup& group : group_experiments(doubtful)) compare_counts(group);
  }

 private:
  void double_instead(ShaderPart& part, const std::string& why) const {
    const std::string obstacle = judge_doubling(module_, counted_.stage, part.spans);
    part.saving.method = obstacle.empty() ? std::optional(SavingMethod::Doubled) : std::nullopt;
    part.saving.reason = obstacle.empty() || obstacle == why ? why : why + ", and " + obstacle;
  }

  const spirv::Block& block_of(uint32_t position) const {
    const spirv::Function& function = function_at(module_, position);
    return function.blocks[block_at(function, position)];
  }

  /// None of the blocks loops, so in one call none can run more often than the branch before them.
  double largest_change(const std::set<uint32_t>& blocks) const {
    uint64_t most = 0;
    for (const uint32_t position : blocks) {
      for (const uint32_t from : block_of(position).predecessors)
        most = std::max(most,
                        profile_.counts_at(function_at(module_, position).blocks[from].first).hits);
    }
    double share = 0;
    for (const uint32_t position : blocks) share += finder_.share_of_runs(position, most);
    return share;
  }

  void compare_counts(ExperimentGroup& group) const {
    std::set<uint32_t> all;
    for (const ShaderPart* part : group.parts)
      all.insert(unsettled_.at(part).begin(), unsettled_.at(part).end());
    for (const uint32_t position : all)
      group.experiments.counted.push_back(block_of(position).label);
    for (uint32_t index = 0; index < group.parts.size(); ++index) {
      const ProbedRun run = run_experiment(target_, counted_, group.experiments, index + 1, false);
      const std::vector<uint64_t> counts =
          run.stages.at(0).module<ProfileModule>()->decode(run.stages[0].header, run.records);
      double change = 0;
      auto count = counts.begin();
      for (const uint32_t position : all) {
        const auto [fewer, more] = std::minmax({*count++, profile_.counts_at(position).hits});
        if (unsettled_.at(group.parts[index]).contains(position))
          change += finder_.share_of_runs(position, more - fewer);
      }
      if (change > kNegligibleShare)
        double_instead(*group.parts[index], "later branches depend on it");
    }
  }

  Target& target_;
  const StageSetup& counted_;
  const spirv::Module& module_;
  const ShaderProfile& profile_;
  const PartFinder& finder_;
  std::vector<bool> has_run_;
  std::map<const ShaderPart*, std::set<uint32_t>> unsettled_;
};

}  // namespace

std::vector<ExperimentGroup> group_experiments(std::vector<ShaderPart*> parts) {
  std::ranges::stable_sort(parts, std::greater(), size_of);
  std::vector<ExperimentGroup> groups;
  for (ShaderPart* part : parts) {
    const auto fits = [&](const ExperimentGroup& group) {
      return std::ranges::all_of(group.parts, [&](const ShaderPart* outer) {
        return can_nest(outer->spans, part->spans);
      });
    };
    const auto found = std::ranges::find_if(groups, fits);
    ExperimentGroup& group = found != groups.end() ? *found : groups.emplace_back();
    group.experiments.list.push_back({part->spans, *part->saving.method});
    group.parts.push_back(part);
  }
  return groups;
}

ProbedRun run_experiment(Target& target, const StageSetup& counted, const Experiments& experiments,
                         uint32_t number, bool is_timed) {
  ProbePlan plan = plan_for_shader(
      counted, [&](StageSetup& setup) { setup.instrument(instrument_experiments, experiments); });
  plan.timed = is_timed;
  plan.arm = [&](std::span<StageSetup> stages, RecordSpace& space) {
    const ProfilePart part{.experiment = number};
    stages[0].header.set_part(part);
    stages[0].header.data = space.allocate(stages[0].module<ProfileModule>()->data_words(part));
  };
  return probe_event(target, plan);
}

void choose_methods(Target& target, const StageSetup& counted, const ShaderProfile& profile,
                    const PartFinder& finder, std::vector<ShaderPart>& parts) {
  MethodChooser(target, counted, profile, finder).choose(parts);
}

}  // namespace shaderprobe
