#include "instrument/passes/profile_pass.h"

#include "instrument/passes/call_tree.h"
#include "instrument/passes/selection.h"
#include "instrument/passes/stopwatch.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// Sums that each invocation keeps to itself, and adds to the buffer once, at its end.
class Sums {
 public:
  Sums(Runtime& runtime, uint32_t count) : runtime_(runtime), count_(count) {
    spirv::Editor& editor = runtime.editor;
    const Id array = editor.new_type(Op::OpTypeArray, {editor.uint_type(), editor.constant(count)});
    variable_ = editor.private_variable(array);
  }

  Id slot(Uint index) const {
    spirv::Editor& editor = runtime_.editor;
    return index.code->value(Op::OpAccessChain,
                             editor.pointer_type(spv::StorageClass::Private, editor.uint_type()),
                             {variable_, index.id});
  }

  void add(Uint index, Uint::Operand value) const {
    index.code->add_to(slot(first_ == 0 ? index : index + first_), value);
  }

  /// The same sums, for adding to those from `first` on.
  Sums from(uint32_t first) const {
    Sums rest = *this;
    rest.first_ = first;
    return rest;
  }

  Id define_finish() {
    return runtime_.define_finish([&](Code& code) {
      code.when(runtime_.matched(code), [&] {
        // Neighbours share a shard, so that a GPU can merge their atomics.
        const KeyOf<Uint> key = runtime_.key(code);
        const Uint shard = ((key.x >> 5U) + (key.y >> 3U) * 5U + key.z) &
                           runtime_.header(code, PART_FIELD(ProfilePart, shard_mask));
        const Uint first = runtime_.header(code, HEADER_FIELD(data)) + shard * (2 * count_);
        for (uint32_t i = 0; i < count_; ++i) {
          runtime_.buffer.add_wide(first + 2 * i, code.load_uint(slot(code.number(i))));
        }
      });
    });
  }

 private:
  Runtime& runtime_;
  uint32_t count_;
  uint32_t first_ = 0;
  Id variable_;
};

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
      selection_.test_inputs(code, entry);
      Runtime::call_original(code, entry);
      code.call(finish);
    });
    return result(tree_.table().counters, false);
  }

  ProfileModule time(const ClockOptions& clock) {
    const uint32_t count = timer_sums();
    Sums timers(runtime_, count);
    Stopwatch stopwatch = stopwatch_for(timers, clock);
    add_timers(stopwatch);
    const Id finish = timers.define_finish();
    runtime_.finish_at_early_ends(finish);
    bool can_sample = true;
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey& key) {
      code.store(base_, tree_.base_of_entry(entry.point.function).region);
      selection_.test_inputs(code, entry);
      const auto timed = [&] {
        stopwatch.settle(runtime_.header(code, PART_FIELD(ProfilePart, settle_ticks)),
                         has_workgroups(entry.point.stage));
        run_timed(code, stopwatch, entry);
        code.call(finish);
      };
      can_sample &= may_split(entry);
      if (!may_split(entry)) return timed();
      // The driver inlines the shader twice and strips the second copy of its probes, so the
      // invocations outside the sample run at full speed.
      code.when(is_sampled(code, key), timed, [&] {
        stopwatch.disable(code);
        Runtime::call_original(code, entry);
      });
    });
    return result(count, can_sample);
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
      stopwatch.start(code);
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
    add_timers(stopwatch);
    const Id finish = sums.define_finish();
    runtime_.finish_at_early_ends(finish);
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
      const CallTree::Base root = tree_.base_of_entry(entry.point.function);
      code.store(counter_base, root.counter);
      code.store(base_, root.region);
      selection_.test_inputs(code, entry);
      run_timed(code, stopwatch, entry);
      code.call(finish);
    });
    return result(count, false);
  }

 private:
  uint32_t timer_sums() const {
    return static_cast<uint32_t>(2 * (kFirstRegionTimer + tree_.table().regions.size()));
  }

  void add_counters(const Sums& counters, Id base_variable) {
    for (const FunctionPlan& plan : plans_) {
      const Id base = pass_bases(plan, base_variable, &CallTree::Base::counter, [&](Id own) {
        for (const FunctionPlan::Run& run : plan.runs) {
          Code code(runtime_.editor, run.position);
          if (run.counts) counters.add(Uint{&code, own} + run.counter, 1U);
        }
      });
      for (const auto& [block, branch] : plan.branches)
        count_branch(counters, base, *block, branch);
    }
  }

  void add_timers(Stopwatch& stopwatch) {
    for (const FunctionPlan& plan : plans_) {
      pass_bases(plan, base_, &CallTree::Base::region,
                 [&](Id own) { time_function(stopwatch, plan, own); });
    }
  }

  void run_timed(Code& code, Stopwatch& stopwatch, const Runtime::Entry& entry) {
    stopwatch.start(code);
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

  /// Reads the function's base, has `probe` use it, and hands each callee its own.
  Id pass_bases(const FunctionPlan& plan, Id variable, uint32_t CallTree::Base::*field,
                const std::function<void(Id)>& probe) {
    const Id own = Code(runtime_.editor, plan.function->blocks[0].body).load_uint(variable).id;
    probe(own);
    for (const FunctionPlan::Crossing& call : plan.calls) {
      Code code(runtime_.editor, call.position);
      const Uint from = tree_.is_flat() ? code.number(0) : Uint{&code, own};
      code.store(variable, from + tree_.base_of_call(call.position).*field);
    }
    return own;
  }

  void count_branch(const Sums& counters, Id base, const spirv::Block& block,
                    const BranchCounter& branch) {
    Code code(runtime_.editor, block.tail);
    const Id selector = runtime_.module[block.terminator][kBranchCondition];
    const Uint way = branch.taken != kNone ? code.select({&code, selector}, 1U, 0U)
                                           : runtime_.values.index(code, selector);
    if (branch.taken != kNone) counters.add(Uint{&code, base} + branch.taken, way);
    if (branch.divergent == kNone) return;
    runtime_.editor.require_version(0x10300);
    runtime_.editor.require(spv::Capability::GroupNonUniformVote);
    const Id scope = runtime_.editor.constant(spirv::word(spv::Scope::Subgroup));
    const Bool agree = code.boolean(Op::OpGroupNonUniformAllEqual, {scope, way.id});
    counters.add(Uint{&code, base} + branch.divergent, code.select(agree, 0U, 1U));
  }

  void time_function(Stopwatch& stopwatch, const FunctionPlan& plan, Id base) {
    for (const auto& probes : {plan.crossings(std::identity()), plan.calls, plan.exits}) {
      for (const FunctionPlan::Crossing& probe : probes) {
        Code code(runtime_.editor, probe.position);
        stopwatch.probe(Uint{&code, base} + (kFirstRegionTimer + probe.region),
                        stopwatch.passed_words(code, lvalues_, probe.position));
      }
    }
  }

  ProfileModule result(uint32_t sums, bool can_sample) {
    selection_.check_found();
    return {runtime_.editor.finish(), tree_.table(), sums, can_sample};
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
  return all;
}

ProfileModule instrument_counts(const spirv::Module& module, const SourceMap& source,
                                const ProbeOptions& probe) {
  return ProfilePass(module, source, probe).count();
}

ProfileModule instrument_times(const spirv::Module& module, const SourceMap& source,
                               const ProbeOptions& probe, const ClockOptions& clock) {
  return ProfilePass(module, source, probe).time(clock);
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
