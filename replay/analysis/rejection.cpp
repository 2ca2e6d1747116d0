#include "replay/analysis/rejection.h"

#include <cmath>
#include <map>
#include "replay/analysis/invocation_order.h"

namespace shaderprobe {
namespace {

using Fragments = std::vector<Invocation*>;

bool same_inputs(const Invocation& a, const Invocation& b) {
  return std::ranges::equal(inputs_of(a), inputs_of(b), [](const Step& left, const Step& right) {
    return left.value().same_as(right.value());
  });
}

/// For each of `all`, whether it is one of `some`. Two compilations of a shader may interpolate
/// a little differently, so if `some` is known to be a subset, its last members go by key alone.
std::vector<bool> find_among(const Fragments& all, const Fragments& some, bool is_subset) {
  std::multimap<Key, size_t> open;
  for (size_t i = 0; i < all.size(); ++i) open.emplace(all[i]->key, i);
  std::vector<bool> found(all.size());
  Fragments left = some;
  for (int looseness = 0; looseness < (is_subset ? 3 : 1); ++looseness) {
    std::erase_if(left, [&](const Invocation* wanted) {
      for (auto [at, end] = open.equal_range(wanted->key); at != end; ++at) {
        const Invocation& candidate = *all[at->second];
        if (looseness < 2 && candidate.depth != wanted->depth) continue;
        if (looseness < 1 && !same_inputs(candidate, *wanted)) continue;
        found[at->second] = true;
        open.erase(at);
        return true;
      }
      return false;
    });
  }
  return found;
}

Fragments fragments_of(Trace& trace) {
  Fragments fragments;
  for (Invocation& invocation : trace.invocations) {
    if (invocation.stage == Stage::Fragment) fragments.push_back(&invocation);
  }
  return fragments;
}

bool is_near(double a, double b) {
  constexpr double kRounding = 1e-5;
  return !(std::abs(a - b) > kRounding * std::max({1.0, std::abs(a), std::abs(b)}));
}

/// Whether they may be one fragment, which two compilations interpolate a little differently.
bool is_alike(const Invocation& a, const Invocation& b) {
  const auto same_input = [&](const Step& left, const Step& right) {
    const std::array values = {left.value(), right.value()};
    const TypeTable& types = a.steps.table().types;
    bool alike = values[0].words.size() == values[1].words.size();
    if (!alike || !values[0].exists()) return alike;
    for_each_scalar(types, {values[0].type}, [&](Part part) {
      const std::array both = {values[0].scalar(types, part), values[1].scalar(types, part)};
      const float* number = std::get_if<float>(both.data());
      alike &= number != nullptr ? is_near(*number, std::get<float>(both[1])) : both[0] == both[1];
    });
    return alike;
  };
  return a.key == b.key && is_near(a.depth, b.depth) &&
         std::ranges::equal(inputs_of(a), inputs_of(b), same_input);
}

class Judge {
 public:
  Judge(Target& target, const TraceRequest& request, const StageSetup& setup, Trace& trace)
      : target_(target),
        work_(*setup.work),
        request_(request),
        setup_(setup),
        trace_(trace),
        fragments_(fragments_of(trace)) {
    // The fragments that are not traced still take part in the tests.
    const Selection& selection = request.selection;
    sees_all_ = !selection.when && !selection.marked && !selection.primitive && !trace.truncated;
  }

  /// The shader has early tests of its own, so all that ran have passed.
  void add_those_that_did_not_run() {
    setup_.options.early_tests = EarlyTests::Forbid;
    Trace all = run_tracer(target_, request_, job_with(setup_.options, {request_.detail})).trace;
    const Fragments candidates = fragments_of(all);
    const std::vector<bool> ran = find_among(candidates, fragments_, true);
    for (Invocation* fragment : fragments_) fragment->rejected = false;
    for (size_t i = 0; i < candidates.size() && !trace_.truncated; ++i) {
      if (ran[i]) continue;
      candidates[i]->rejected = true;
      trace_.invocations.push_back(std::move(*candidates[i]));
      ++trace_.matched;
    }
    sort_invocations(trace_.invocations);
    if (!all.truncated || trace_.truncated) return;
    trace_.truncated = true;
    add_warnings(trace_.warnings, all.warnings);
  }

  /// With early tests forced, only the fragments that pass them run.
  void compare_with_early_tests() {
    setup_.options.early_tests = EarlyTests::Force;
    TracerJob job = job_with(without_condition(), {Detail::Inputs});
    for (const Invocation* fragment : fragments_) job.keys.push_back(fragment->key);
    TraceRequest all = request_;
    all.limit = ~0U;
    Trace passed = run_tracer(target_, all, job).trace;
    const std::vector<bool> passes = find_among(fragments_, fragments_of(passed), sees_all_);
    const std::set<Key> unsure = pixels_that_early_tests_change();
    for (size_t i = 0; i < fragments_.size(); ++i) {
      Invocation& fragment = *fragments_[i];
      const auto may_be_it = [&](const Invocation& other) { return is_alike(fragment, other); };
      const bool is_sure =
          passes[i] ||
          (!passed.truncated && (sees_all_ || std::ranges::none_of(passed.invocations, may_be_it)));
      if (is_sure && !unsure.contains(pixel_of(fragment))) fragment.rejected = !passes[i];
    }
  }

  /// The depth is known only after the shader, so the samples that pass at the pixel are counted.
  void count_passing_samples() {
    const KeyBox& box = setup_.header.box;
    if (box.low.x != box.high.x || box.low.y != box.high.y || request_.selection.primitive) return;
    const int64_t passed =
        run_tracer(target_, request_,
                   job_with(without_condition(), {.detail = Detail::Inputs, .isolate = true}))
            .last_run.samples_passed;
    std::erase_if(fragments_, [](const Invocation* fragment) { return fragment->discarded(); });
    const bool only_tests_drop =
        !setup_.shader->behaviour().writes_sample_mask && !work_.pipeline.alpha_to_coverage;
    for (Invocation* fragment : fragments_) {
      if (passed == 0 && only_tests_drop) fragment->rejected = true;
      if (passed > 0 && sees_all_ && fragments_.size() == 1) fragment->rejected = false;
    }
  }

 private:
  static Key pixel_of(const Invocation& fragment) {
    return {fragment.key.x, fragment.key.y, fragment.key.z, 0, 0};
  }

  static TracerJob job_with(const ProbeOptions& probe, const TraceOptions& options) {
    return {.options = options, .adjust = [probe](StageSetup& setup) {
              setup.options = probe;
              return setup.stage == Stage::Fragment;
            }};
  }

  ProbeOptions without_condition() const {
    ProbeOptions options = setup_.options;
    options.watched.clear();
    options.marked = false;
    return options;
  }

  /// Under early tests a discarded fragment writes its depth, and may hide a later one.
  std::set<Key> pixels_that_early_tests_change() const {
    const spirv::Behaviour& does = setup_.shader->behaviour();
    const bool masks = does.writes_sample_mask || work_.pipeline.alpha_to_coverage;
    std::set<Key> pixels;
    if (!work_.tests_write() || (!does.discards && !masks)) return pixels;
    std::map<Key, uint32_t> counts;
    for (const Invocation* fragment : fragments_) ++counts[pixel_of(*fragment)];
    for (const Invocation* fragment : fragments_) {
      const bool may_hide = counts[pixel_of(*fragment)] > 1 && (masks || fragment->discarded());
      if (may_hide || !sees_all_) pixels.insert(pixel_of(*fragment));
    }
    return pixels;
  }

  Target& target_;
  const ShaderEvent& work_;
  const TraceRequest& request_;
  StageSetup setup_;
  Trace& trace_;
  Fragments fragments_;
  bool sees_all_;
};

}  // namespace

bool is_judged_by_early_tests(const StageSetup& setup) {
  const spirv::Behaviour& does = setup.shader->behaviour();
  return setup.stage == Stage::Fragment && setup.work->has_tests() && !does.declares_early_tests &&
         !does.writes_depth;
}

void mark_rejected(Target& target, const TraceRequest& request, const StageSetup& fragments,
                   Trace& trace) {
  const Fragments traced = fragments_of(trace);
  const spirv::Behaviour& does = fragments.shader->behaviour();
  Judge judge(target, request, fragments, trace);
  if (!fragments.work->has_tests() || (does.declares_early_tests && !target.can_replay())) {
    for (Invocation* fragment : traced) fragment->rejected = false;
  } else if (does.declares_early_tests) {
    judge.add_those_that_did_not_run();
  } else if (!traced.empty() && target.can_replay()) {
    does.writes_depth ? judge.count_passing_samples() : judge.compare_with_early_tests();
  }
}

}  // namespace shaderprobe
