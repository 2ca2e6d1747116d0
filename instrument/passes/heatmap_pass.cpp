#include "instrument/passes/heatmap_pass.h"

#include <algorithm>

#include "instrument/error.h"
#include "instrument/passes/cells.h"
#include "instrument/passes/cost_plan.h"
#include "instrument/passes/lanes.h"
#include "instrument/passes/selection.h"
#include "instrument/passes/stopwatch.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// A share's cell counts its invocations from this bit on, above the sum of their values.
constexpr uint32_t kShareCountBit = 40;
/// An invocation's value if all lanes were live all the time.
constexpr uint32_t kAllLanes = 10000;

class HeatmapPass {
 public:
  HeatmapPass(Runtime& runtime, const HeatmapOptions& options)
      : runtime_(runtime),
        options_(options),
        lvalues_(runtime),
        selection_(runtime, lvalues_),
        cost_(runtime.editor.private_variable(runtime.editor.uint_type())),
        inside_(runtime.editor.private_variable(runtime.editor.uint_type())) {
    selection_.follow_profiling_switch();
    if (is_share(options.metric)) prepare_share();
    if (options.metric != Metric::Time) return;
    // Work that is shorter than one step of the clock still shows: 0 means that nothing ran.
    stopwatch_.emplace(runtime, options.clock, [&](Uint weight, Uint ticks) {
      weight.code->add_to(cost_, weight * weight.code->select(ticks.is(0U), 1U, ticks));
    });
  }

  HeatmapModule run() {
    for (const FunctionPlan& plan : plan_costs(runtime_)) probe_function(plan);
    const Id finish = runtime_.define_finish(
        [&](Code& code) { code.when(runtime_.matched(code), [&] { add_to_cell(code); }); });
    runtime_.finish_at_early_ends(finish);
    if (lanes_) {
      runtime_.finish_at_early_ends(
          define_function(runtime_.editor, 0, [&](Code& code, const auto&) { lanes_->end(code); }));
    }
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
      const uint32_t whole = options_.function.empty() ? 1 : 0;
      code.store(inside_, whole);
      selection_.test_inputs(code, entry);
      if (options_.metric == Metric::Invocations) code.store(cost_, whole);
      if (lanes_) lanes_->begin(code, entry);
      if (options_.metric == Metric::Helpers) code.store(cost_, lanes_->helpers(code));
      if (stopwatch_) stopwatch_->start(code, code.truth(true));
      Runtime::call_original(code, entry);
      if (stopwatch_ && whole != 0) {
        stopwatch_->probe(code.number(1), stopwatch_->output_words(code, lvalues_, entry));
      }
      code.call(finish);
    });
    selection_.check_found();
    return {runtime_.editor.finish(), options_.function.empty() || found_function_};
  }

 private:
  void prepare_share() {
    const ProbeOptions& probe = runtime_.options;
    if (options_.metric == Metric::Lanes && !probe.subgroup_ballot)
      throw InputError(
          "counting lanes takes subgroup ballots, which this stage lacks on this device");
    if (options_.metric == Metric::Helpers && probe.stage != Stage::Fragment)
      throw InputError("only fragment shaders have helper lanes");
    if (options_.metric == Metric::Helpers && !probe.fine_derivatives)
      throw InputError("counting helper lanes takes fine derivatives, which need OpenGL 4.5");
    if (options_.metric == Metric::Helpers && !options_.function.empty())
      throw InputError("helper lanes are a whole shader's, not a function's");
    lanes_.emplace(runtime_);
    live_ = runtime_.editor.private_variable(runtime_.editor.uint_type());
  }

  bool is_target(const Region& region) const {
    return region.is_function() && region.name == options_.function;
  }

  void probe_function(const FunctionPlan& plan) {
    std::vector<uint32_t> in_target;
    in_target.reserve(plan.regions.size());
    for (const Region& region : plan.regions) {
      in_target.push_back(is_target(region)        ? 1
                          : region.parent == kNone ? 0
                                                   : in_target[region.parent]);
      found_function_ |= is_target(region);
    }
    // Whether the caller counts is known only at run time, or once the driver has inlined it.
    const Id inside = Code(runtime_.editor, plan.function->blocks[0].body).load_uint(inside_).id;
    const auto weight = [&](Code& code, uint32_t region) {
      return in_target[region] != 0 ? code.number(1) : Uint{&code, inside};
    };
    if (options_.metric == Metric::Invocations) count_entries(plan);
    for (const FunctionPlan::Run& run : plan.runs) {
      if (options_.metric != Metric::Instructions && options_.metric != Metric::Lanes) break;
      Code code(runtime_.editor, run.position);
      const Uint instructions = weight(code, run.region) * run.instructions;
      code.add_to(cost_, instructions);
      if (lanes_) code.add_to(live_, instructions * lanes_->count_live(code));
    }
    for (const FunctionPlan::Crossing& probe : clock_probes(plan, in_target)) {
      Code code(runtime_.editor, probe.position);
      stopwatch_->probe(weight(code, probe.region),
                        stopwatch_->passed_words(code, lvalues_, probe.position));
    }
    for (const FunctionPlan::Crossing& call : plan.calls) {
      Code code(runtime_.editor, call.position);
      code.store(inside_, weight(code, call.region));
    }
  }

  void count_entries(const FunctionPlan& plan) {
    for (const Region& region : plan.regions) {
      if (!is_target(region) || region.entries.empty()) continue;
      const auto first =
          std::ranges::find(plan.runs, region.entries[0].counter, &FunctionPlan::Run::counter);
      Code(runtime_.editor, first->position).add_to(cost_, 1U);
    }
  }

  /// Only where the target begins or ends, and where the invocation does.
  std::vector<FunctionPlan::Crossing> clock_probes(const FunctionPlan& plan,
                                                   const std::vector<uint32_t>& in_target) const {
    if (!stopwatch_) return {};
    auto probes = plan.crossings([&](uint32_t region) { return in_target[region]; });
    for (const FunctionPlan::Crossing& call : plan.calls) {
      const spirv::Function& callee = runtime_.module.callee(call.position);
      if (runtime_.name_of(callee) == options_.function) probes.push_back(call);
    }
    for (const FunctionPlan::Crossing& exit : plan.exits) {
      const bool ends = spirv::ends_invocation(runtime_.module[exit.position].op());
      if (ends || in_target[exit.region] != 0) probes.push_back(exit);
    }
    return probes;
  }

  /// The mean share of live lanes over the invocation's instructions.
  Uint live_share(Uint instructions) {
    Code& code = *instructions.code;
    const Id type = runtime_.editor.float_type();
    const auto real = [&](Uint value) { return code.value(Op::OpConvertUToF, type, {value.id}); };
    const auto times = [&](Uint a, Uint b) {
      return code.value(Op::OpFMul, type, {real(a), real(b)});
    };
    return code.uint(Op::OpConvertFToU,
                     {code.value(Op::OpFDiv, type,
                                 {times(code.load_uint(live_), code.number(kAllLanes)),
                                  times(instructions, lanes_->subgroup_size(code))})});
  }

  void add_share(Uint index, Uint cost) {
    Code& code = *index.code;
    const bool of_lanes = options_.metric == Metric::Lanes;
    code.when(of_lanes ? cost.is_not(0U) : code.truth(true), [&] {
      const Uint value = of_lanes ? live_share(cost) : cost;
      const Uint old = runtime_.buffer.atomic(Op::OpAtomicIAdd, index, value);
      const Uint carry = code.select(old + value < old, 1U, 0U);
      runtime_.buffer.atomic(Op::OpAtomicIAdd, index + 1U, carry + (1U << (kShareCountBit - 32)));
    });
  }

  void add_to_cell(Code& code) {
    RecordBuffer& buffer = runtime_.buffer;
    const auto header = [&](uint32_t field) { return runtime_.header(code, field); };
    const auto header_index = [&](uint32_t field) { return runtime_.header_index(code, field); };
    const KeyOf<Uint> key = runtime_.key(code);
    const Uint cost = code.load_uint(cost_);
    const Uint x = options_.tiled ? key.x / header(PART_FIELD(HeatmapPart, tile_width)) : key.x;
    const Uint y = options_.tiled ? key.y / header(PART_FIELD(HeatmapPart, tile_height)) : key.y;
    with_cell(runtime_, PART_FIELD(HeatmapPart, grid), x, y, [&](Uint cell) {
      const Uint index = header(HEADER_FIELD(data)) + cell * 2U;
      lanes_ ? add_share(index, cost) : buffer.add_wide(index, cost);
    });
    if (options_.metric == Metric::Time || lanes_) return;
    buffer.add_wide(header_index(PART_FIELD(HeatmapPart, invocations)), 1U);
    buffer.add_wide(header_index(PART_FIELD(HeatmapPart, total)), cost);
  }

  Runtime& runtime_;
  const HeatmapOptions& options_;
  LValues lvalues_;
  ConditionProbes selection_;
  Id cost_;
  Id inside_;
  std::optional<Stopwatch> stopwatch_;
  std::optional<Lanes> lanes_;
  /// The sum of the live lanes over the instructions.
  Id live_ = 0;
  bool found_function_ = false;
};

}  // namespace

uint64_t percent_in(uint64_t cell, Metric metric) {
  const uint64_t count = cell >> kShareCountBit;
  const uint64_t sum = cell - (count << kShareCountBit);
  const uint64_t whole = metric == Metric::Lanes ? count * kAllLanes : sum + count * kHelperUnit;
  return sum == 0 || whole == 0 ? 0 : std::max<uint64_t>((100 * sum + whole / 2) / whole, 1);
}

std::vector<uint64_t> decode_heat(const StageHeader& header, const Records& records) {
  const auto words = records.at(header.data, header.part<HeatmapPart>().words());
  std::vector<uint64_t> cells(words.size() / 2);
  for (size_t i = 0; i < cells.size(); ++i)
    cells[i] = uint64_t{words[2 * i + 1]} << 32 | words[2 * i];
  return cells;
}

HeatmapModule instrument_heatmap(const spirv::Module& module, const SourceMap& source,
                                 const ProbeOptions& probe, const HeatmapOptions& options) {
  Runtime runtime(module, source, probe);
  return HeatmapPass(runtime, options).run();
}

}  // namespace shaderprobe
