#include "instrument/passes/call_tree.h"
#include <algorithm>

namespace shaderprobe {
namespace {

/// The call tree may add this many counters to those that the functions need anyway.
constexpr uint64_t kMaxExtraCounters = 4096;

void shift(Terms& terms, uint32_t by) {
  for (Term& term : terms) term.counter += by;
}

void shift(uint32_t& counter, uint32_t by) {
  if (counter != kNone) counter += by;
}

}  // namespace

CallTree::CallTree(const Runtime& runtime, const std::vector<FunctionPlan>& plans)
    : module_(runtime.module) {
  table_.source = runtime.source.source;
  table_.warnings = runtime.source.warnings;
  std::unordered_map<spirv::Id, uint64_t> sizes;
  uint64_t flat_size = 0;
  for (const FunctionPlan& plan : plans) {
    plans_[plan.function->id] = &plan;
    uint64_t size = plan.counters;
    for (const auto& call : plan.calls) size += sizes[module_.callee(call.position).id];
    sizes[plan.function->id] = std::min<uint64_t>(size, kNone);
    flat_size += plan.counters;
  }
  uint64_t tree_size = 0;
  for (const Runtime::Entry& entry : runtime.entries) tree_size += sizes[entry.point.function];
  flat_ = tree_size > flat_size + kMaxExtraCounters;
  if (flat_) {
    table_.warnings.emplace_back(
        "the call tree is too large to keep apart: all of a function's cost is under its first "
        "caller");
  }
  for (const Runtime::Entry& entry : runtime.entries) {
    if (entry_bases_.contains(entry.point.function)) continue;
    entry_bases_[entry.point.function] = expand(*plans_.at(entry.point.function), kNone);
  }
}

bool CallTree::has_run(const FunctionPlan& plan, uint32_t counter,
                       const std::vector<bool>& stepped) const {
  const auto bases = counter_bases_.find(plan.function->id);
  return bases != counter_bases_.end() && std::ranges::any_of(bases->second, [&](uint32_t base) {
           return stepped.at(base + counter);
         });
}

spirv::Id CallTree::pass_bases(spirv::Editor& editor, const FunctionPlan& plan, spirv::Id variable,
                               uint32_t Base::*field,
                               const std::function<void(spirv::Id)>& probe) const {
  const spirv::Id own = spirv::Code(editor, plan.function->blocks[0].body).load_uint(variable).id;
  probe(own);
  for (const FunctionPlan::Crossing& call : plan.calls) {
    spirv::Code code(editor, call.position);
    code.store(variable, callee_base({&code, own}, call.position, field));
  }
  return own;
}

spirv::Uint CallTree::callee_base(spirv::Uint own, uint32_t call, uint32_t Base::*field) const {
  // Any base will do for a call that nothing leads to.
  const auto found = call_bases_.find(call);
  return (flat_ ? own.code->number(0) : own) +
         (found != call_bases_.end() ? found->second.*field : 0);
}

void CallTree::add_regions(const FunctionPlan& plan, Base base, uint32_t parent) {
  for (Region region : plan.regions) {
    region.parent = region.parent == kNone ? parent : base.region + region.parent;
    for (Terms* terms : {&region.entries, &region.iterations, &region.instructions}) {
      shift(*terms, base.counter);
    }
    shift(region.entry_counter, base.counter);
    table_.regions.push_back(std::move(region));
  }
  for (const auto& probes : {plan.crossings(std::identity()), plan.calls, plan.exits}) {
    for (const FunctionPlan::Crossing& probe : probes) {
      table_.regions[base.region + probe.region].clock_reads.push_back(
          {base.counter + probe.counter});
    }
  }
}

CallTree::Base CallTree::expand(const FunctionPlan& plan, uint32_t parent) {
  const Base base{table_.counters, static_cast<uint32_t>(table_.regions.size())};
  if (flat_) {
    const auto [known, is_new] = flat_bases_.try_emplace(plan.function->id, base);
    if (!is_new) return known->second;
  }
  table_.counters += plan.counters;
  add_regions(plan, base, parent);
  counter_bases_[plan.function->id].push_back(base.counter);
  for (DerivedCounter derived : plan.derived) {
    shift(derived.counter, base.counter);
    shift(derived.terms, base.counter);
    table_.derived.push_back(std::move(derived));
  }
  std::unordered_map<uint32_t, uint32_t> copies;
  for (LineCounter line : plan.lines) {
    const auto [copy, is_new] = copies.try_emplace(line.copy, copies_);
    if (is_new) ++copies_;
    line.copy = copy->second;
    line.counter += base.counter;
    table_.lines.push_back(line);
  }
  for (uint32_t block = 0; block < plan.function->blocks.size(); ++block) {
    for (uint32_t at = plan.first_runs[block]; at < plan.first_runs[block + 1]; ++at) {
      const bool is_first = at == plan.first_runs[block];
      table_.runs.push_back({is_first ? plan.function->blocks[block].first : plan.runs[at].position,
                             base.counter + plan.runs[at].counter});
    }
  }
  for (auto [block, branch] : plan.branches) {
    for (uint32_t* counter : {&branch.counter, &branch.taken, &branch.divergent}) {
      shift(*counter, base.counter);
    }
    table_.branches.push_back(branch);
  }
  for (const FunctionPlan::Crossing& call : plan.calls) {
    const Base callee =
        expand(*plans_.at(module_.callee(call.position).id), base.region + call.region);
    call_bases_[call.position] =
        flat_ ? callee : Base{callee.counter - base.counter, callee.region - base.region};
    if (std::ranges::count(plan.rejoins, call.position, &FunctionPlan::Crossing::position) != 0)
      table_.regions[callee.region].clock_reads.push_back({base.counter + call.counter});
  }
  return base;
}

}  // namespace shaderprobe
