#include "replay/analysis/rejection.h"

#include <cmath>
#include <map>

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

bool shares_depth(const Invocation& fragment, const Trace& others) {
  constexpr float kRounding = 1e-5F;
  return std::ranges::any_of(others.invocations, [&](const Invocation& other) {
    return other.key == fragment.key && std::abs(other.depth - fragment.depth) <= kRounding;
  });
}

class Judge {
 public:
  Judge(Session& session, const Work& work, const TraceRequest& request, const StageSetup& setup,
        Trace& trace)
      : session_(session),
        work_(work),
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
    Trace all = run_tracer(session_, work_, request_, {{setup_}, {request_.detail}}).trace;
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
    TracerJob job{{without_condition()}, {Detail::Inputs}};
    for (const Invocation* fragment : fragments_) job.keys.push_back(fragment->key);
    TraceRequest all = request_;
    all.limit = ~0U;
    Trace passed = run_tracer(session_, work_, all, job).trace;
    const std::vector<bool> passes = find_among(fragments_, fragments_of(passed), sees_all_);
    const std::set<Key> unsure = pixels_that_early_tests_change();
    std::set<Key> passing_keys;
    for (const Invocation& fragment : passed.invocations) passing_keys.insert(fragment.key);
    for (size_t i = 0; i < fragments_.size(); ++i) {
      // One with its key that passed may be itself, interpolated a little differently.
      const bool may_be_missed =
          passed.truncated || (!sees_all_ && passing_keys.contains(fragments_[i]->key) &&
                               shares_depth(*fragments_[i], passed));
      if (!unsure.contains(pixel_of(*fragments_[i])) && (passes[i] || !may_be_missed))
        fragments_[i]->rejected = !passes[i];
    }
  }

  /// The depth is known only after the shader, so the samples that pass at the pixel are counted.
  void count_passing_samples() {
    const KeyBox& box = setup_.header.box;
    if (box.low.x != box.high.x || box.low.y != box.high.y || request_.selection.primitive) return;
    const int64_t passed =
        run_tracer(session_, work_, request_, {{without_condition()}, {Detail::Inputs, true}})
            .samples_passed;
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

  StageSetup without_condition() const {
    StageSetup setup = setup_;
    setup.options.watched.clear();
    setup.options.marked = false;
    return setup;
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

  Session& session_;
  const Work& work_;
  const TraceRequest& request_;
  StageSetup setup_;
  Trace& trace_;
  Fragments fragments_;
  bool sees_all_;
};

}  // namespace

void mark_rejected(Session& session, const Work& work, const TraceRequest& request,
                   const StageSetup& fragments, Trace& trace) {
  const Fragments traced = fragments_of(trace);
  const spirv::Behaviour& does = fragments.shader->behaviour();
  Judge judge(session, work, request, fragments, trace);
  if (!work.has_tests()) {
    for (Invocation* fragment : traced) fragment->rejected = false;
  } else if (does.declares_early_tests) {
    judge.add_those_that_did_not_run();
  } else if (traced.empty()) {
    return;
  } else if (does.writes_depth) {
    judge.count_passing_samples();
  } else {
    judge.compare_with_early_tests();
  }
}

}  // namespace shaderprobe
