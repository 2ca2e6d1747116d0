#include "instrument/passes/profile_pass.h"

#include "instrument/passes/call_tree.h"
#include "instrument/passes/selection.h"
#include "instrument/passes/stopwatch.h"
#include "instrument/passes/sums.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// What the counting and the timing pass share.
class ProfilePass {
 public:
  ProfilePass(const spirv::Module& module, const SourceMap& source, const ProbeOptions& probe)
      : runtime_(module, source, probe),
        lvalues_(runtime_),
        selection_(runtime_, lvalues_),
        plans_(plan_costs(runtime_)),
        tree_(runtime_, plans_),
        base_(runtime_.editor.private_variable(runtime_.editor.uint_type())) {
    selection_.follow_profiling_switch();
  }

  ProfileModule count() {
    Sums counters(runtime_, tree_.table().counters);
    add_counters(counters, base_);
    const Id finish = counters.define_finish();
    runtime_.finish_at_early_ends(finish);
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
      code.store(base_, tree_.base_of_entry(entry.point.function).counter);
      counters.begin(code);
      selection_.test_inputs(code, entry);
      Runtime::call_original(code, entry);
      code.call(finish);
    });
    return result(tree_.table().counters, true);
  }

  ProfileModule time(const ClockOptions& clock, const std::vector<bool>& stepped) {
    const uint32_t count = timer_sums();
    Sums timers(runtime_, count);
    Stopwatch stopwatch = stopwatch_for(timers, clock);
    add_timers(stopwatch, stepped);
    const Id finish = timers.define_finish();
    runtime_.finish_at_early_ends(finish);
    bool can_sample = true;
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey& key) {
      code.store(base_, tree_.base_of_entry(entry.point.function).region);
      selection_.test_inputs(code, entry);
      timers.begin(code);
      const auto settle = [&] {
        stopwatch.settle(runtime_.header(code, PART_FIELD(ProfilePart, settle_ticks)),
                         has_workgroups(entry.point.stage));
      };
      const auto timed = [&] {
        settle();
        run_timed(code, stopwatch, entry, code.truth(true));
        code.call(finish);
      };
      if (is_large(entry.behaviour)) {
        // A second copy would take as long again to compile, so each probe tests for the sample.
        const Bool sampled = is_sampled(code, key);
        code.when(sampled, settle);
        run_timed(code, stopwatch, entry, sampled);
        return code.call(finish);
      }
      can_sample &= may_split(entry);
      if (!may_split(entry)) return timed();
      // The driver inlines the shader twice and strips the second copy of its probes, so the
      // invocations outside the sample run at full speed.
      code.when(is_sampled(code, key), timed, [&] {
        stopwatch.disable(code);
        Runtime::call_original(code, entry);
      });
    });
    ProfileModule made = result(count, false);
    made.can_sample = can_sample;
    return made;
  }

  ProfileModule time_whole(const ClockOptions& clock) {
    Sums timer(runtime_, 2);
    Stopwatch stopwatch = stopwatch_for(timer, clock);
    const Id flush = timer.define_finish();
    runtime_.finish_at_early_ends(define_function(runtime_.editor, 0, [&](Code& code, const auto&) {
      stopwatch.probe(code.number(0));
      code.call(flush);
    }));
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
      selection_.test_inputs(code, entry);
      timer.begin(code);
      stopwatch.start(code, code.truth(true));
      Runtime::call_original(code, entry);
      stopwatch.probe(code.number(0), stopwatch.output_words(code, lvalues_, entry));
      code.call(flush);
    });
    return result(2, false);
  }

  ProfileModule count_and_time(const ClockOptions& clock) {
    const uint32_t count = timer_sums() + tree_.table().counters;
    Sums sums(runtime_, count);
    Stopwatch stopwatch = stopwatch_for(sums, clock);
    const Id counter_base = runtime_.editor.private_variable(runtime_.editor.uint_type());
    add_counters(sums.from(timer_sums()), counter_base);
    add_timers(stopwatch, {});
    const Id finish = sums.define_finish();
    runtime_.finish_at_early_ends(finish);
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
      const CallTree::Base root = tree_.base_of_entry(entry.point.function);
      code.store(counter_base, root.counter);
      code.store(base_, root.region);
      selection_.test_inputs(code, entry);
      sums.begin(code);
      run_timed(code, stopwatch, entry, code.truth(true));
      code.call(finish);
    });
    return result(count, true);
  }

 private:
  uint32_t timer_sums() const {
    return static_cast<uint32_t>(2 * (kFirstRegionTimer + tree_.table().regions.size()));
  }

  void add_counters(const Sums& counters, Id base_variable) {
    for (const FunctionPlan& plan : plans_) {
      const Id base = tree_.pass_bases(runtime_.editor, plan, base_variable,
                                       &CallTree::Base::counter, [&](Id own) {
                                         for (const FunctionPlan::Run& run : plan.runs) {
                                           Code code(runtime_.editor, run.position);
                                           if (run.counts)
                                             counters.add(Uint{&code, own} + run.counter, 1U);
                                         }
                                       });
      for (const auto& [block, branch] : plan.branches)
        count_branch(counters, base, *block, branch);
    }
  }

  void add_timers(Stopwatch& stopwatch, const std::vector<bool>& stepped) {
    for (const FunctionPlan& plan : plans_) {
      tree_.pass_bases(runtime_.editor, plan, base_, &CallTree::Base::region,
                       [&](Id own) { time_function(stopwatch, plan, own, stepped); });
    }
  }

  void run_timed(Code& code, Stopwatch& stopwatch, const Runtime::Entry& entry, Bool on) {
    stopwatch.start(code, on);
    for (uint32_t i = 0; i < kEmptyProbes; ++i) stopwatch.probe(code.number(kEmptyProbeTimer));
    Runtime::call_original(code, entry);
    const uint32_t root = tree_.base_of_entry(entry.point.function).region;
    stopwatch.probe(code.number(kFirstRegionTimer + root),
                    stopwatch.output_words(code, lvalues_, entry));
  }

  Stopwatch stopwatch_for(const Sums& timers, const ClockOptions& clock) {
    return {runtime_, clock, [&](Uint timer, Uint ticks) {
              timers.add(timer * 2U, ticks);
              timers.add(timer * 2U + 1U, 1U);
            }};
  }

  /// Two copies are safe only if all lanes that work together take the same one.
  static bool may_split(const Runtime::Entry& entry) {
    if (has_workgroups(entry.point.stage)) return true;
    return !entry.behaviour.shares_between_lanes && entry.point.stage != Stage::TessControl;
  }

  /// The multipliers make a low-discrepancy sequence: any interval of it covers the grid evenly,
  /// and follows no pattern of the workload's.
  Bool is_sampled(Code& code, const InvocationKey& key) {
    const Uint hash =
        key.patch[0] * 0xC13FA9A9U + key.patch[1] * 0x91E10DA5U + key.patch[2] * 0x9E3779B9U;
    return hash + runtime_.header(code, PART_FIELD(ProfilePart, sample_phase)) <=
           runtime_.header(code, PART_FIELD(ProfilePart, sample_limit));
  }

  void count_branch(const Sums& counters, Id base, const spirv::Block& block,
                    const BranchCounter& branch) {
    Code code(runtime_.editor, block.tail);
    const Id selector = runtime_.module[block.terminator][kBranchCondition];
    const Uint way = branch.taken != kNone ? code.select({&code, selector}, 1U, 0U)
                                           : runtime_.values.index(code, selector);
    const Uint splits = branch.divergent != kNone ? differs_in_subgroup(way) : code.number(0);
    const Uint first{&code, base};
    if (branch.taken != kNone && counts_in_buffer(runtime_))
      return counters.add(first + (branch.taken - 1) + way + splits * 2U, 1U);
    if (branch.taken != kNone) counters.add(first + branch.taken, way);
    if (branch.divergent != kNone) counters.add(first + branch.divergent, splits);
  }

  Uint differs_in_subgroup(Uint value) {
    runtime_.editor.require_version(0x10300);
    runtime_.editor.require(spv::Capability::GroupNonUniformVote);
    const Id scope = runtime_.editor.constant(spirv::word(spv::Scope::Subgroup));
    Code& code = *value.code;
    return code.select(code.boolean(Op::OpGroupNonUniformAllEqual, {scope, value.id}), 0U, 1U);
  }

  void time_function(Stopwatch& stopwatch, const FunctionPlan& plan, Id base,
                     const std::vector<bool>& stepped) {
    for (const FunctionPlan::Crossing& call : plan.rejoins) {
      if (!stepped.empty() && !tree_.has_run(plan, call.counter, stepped)) continue;
      Code code(runtime_.editor, call.position + 1);
      stopwatch.probe(tree_.callee_base({&code, base}, call.position, &CallTree::Base::region) +
                      kFirstRegionTimer);
    }
    for (const auto& probes : {plan.crossings(std::identity()), plan.calls, plan.exits}) {
      for (const FunctionPlan::Crossing& probe : probes) {
        if (!stepped.empty() && !tree_.has_run(plan, probe.counter, stepped)) continue;
        Code code(runtime_.editor, probe.position);
        stopwatch.probe(Uint{&code, base} + (kFirstRegionTimer + probe.region),
                        stopwatch.passed_words(code, lvalues_, probe.position));
      }
    }
  }

  ProfileModule result(uint32_t sums, bool has_counters) {
    selection_.check_found();
    return {runtime_.editor.finish(), tree_.table(), sums, has_counters};
  }

  Runtime runtime_;
  LValues lvalues_;
  ConditionProbes selection_;
  std::vector<FunctionPlan> plans_;
  CallTree tree_;
  Id base_;
};

}  // namespace

std::vector<uint64_t> ProfileModule::decode(const StageHeader& header,
                                            const Records& records) const {
  const auto shards = records.at(header.data, data_words(header.part<ProfilePart>()));
  std::vector<uint64_t> all(sums);
  for (size_t i = 0; i < shards.size() / 2; ++i)
    all[i % sums] += uint64_t{shards[2 * i + 1]} << 32 | shards[2 * i];
  if (!has_counters) return all;
  const std::span<uint64_t> counters = std::span(all).last(table.counters);
  for (const auto& [counter, terms] : table.derived) {
    for (const Term& term : terms)
      counters[counter] += counters[term.counter] * static_cast<uint64_t>(term.weight);
  }
  return all;
}

ProfileModule instrument_counts(const spirv::Module& module, const SourceMap& source,
                                const ProbeOptions& probe) {
  return ProfilePass(module, source, probe).count();
}

ProfileModule instrument_times(const spirv::Module& module, const SourceMap& source,
                               const ProbeOptions& probe, const ClockOptions& clock,
                               const std::vector<bool>& stepped) {
  return ProfilePass(module, source, probe).time(clock, stepped);
}

ProfileModule instrument_counts_and_times(const spirv::Module& module, const SourceMap& source,
                                          const ProbeOptions& probe, const ClockOptions& clock) {
  return ProfilePass(module, source, probe).count_and_time(clock);
}

ProfileModule instrument_whole_time(const spirv::Module& module, const SourceMap& source,
                                    const ProbeOptions& probe, const ClockOptions& clock) {
  return ProfilePass(module, source, probe).time_whole(clock);
}

}  // namespace shaderprobe
