#include "instrument/passes/cost_plan.h"

#include <algorithm>
#include <unordered_set>

#include "instrument/passes/regions.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

bool returns_early(const Module& module, const Function& function) {
  return std::ranges::count_if(function.blocks, [&](const Block& block) {
           return spirv::is_return(module[block.terminator].op());
         }) > 1;
}

class Planner {
 public:
  /// `may_end` holds the functions that may not return, and gains this one if it is such.
  Planner(const Runtime& runtime, const spirv::Function& function,
          std::unordered_set<spirv::Id>& may_end)
      : runtime_(runtime),
        module_(runtime.module),
        function_(function),
        may_end_(may_end),
        found_(find_regions(module_, runtime.source, function)),
        plan_{.function = &function, .regions = found_.regions, .merges = found_.merges} {}

  FunctionPlan run() {
    for (uint32_t index = 0; index < function_.blocks.size(); ++index) plan_block(index);
    plan_.first_runs.push_back(static_cast<uint32_t>(plan_.runs.size()));
    for (const FunctionPlan::Run& run : plan_.runs) {
      plan_.regions[run.region].instructions.push_back({run.counter, run.instructions});
      // An inlined call is entered as often as its first instruction runs.
      for (uint32_t at = run.region; at != kNone && plan_.regions[at].entries.empty();) {
        plan_.regions[at].entries = {{run.counter}};
        plan_.regions[at].entry_counter = run.counter;
        at = plan_.regions[at].parent;
      }
    }
    for (uint32_t region = 0; region < plan_.regions.size(); ++region) {
      if (found_.headers[region] != kNone)
        count_construct(plan_.regions[region], found_.headers[region]);
    }
    if (counts_in_buffer(runtime_)) derive_counters();
    return std::move(plan_);
  }

 private:
  uint32_t last_counter(uint32_t block) const { return last_counters_[block]; }

  /// A block that one unconditional branch leads to runs as often as that branch.
  std::optional<uint32_t> inherited_counter(uint32_t index) const {
    const std::vector<uint32_t>& from = function_.blocks[index].predecessors;
    if (from.size() != 1 || from[0] >= index || function_.blocks[from[0]].successors.size() != 1) {
      return std::nullopt;
    }
    return last_counter(from[0]);
  }

  void plan_block(uint32_t index) {
    const Block& block = function_.blocks[index];
    plan_.first_runs.push_back(static_cast<uint32_t>(plan_.runs.size()));
    std::optional<uint32_t> counter = inherited_counter(index);
    for (uint32_t position = block.body; position <= block.terminator; ++position) {
      const Instruction& in = module_[position];
      const bool executed = is_executed(module_, in);
      if (!executed && position < block.tail) continue;
      const uint32_t region =
          found_
              .region_at[(position >= block.tail ? block.terminator : position) - function_.first];
      if (!counter || plan_.runs.size() == plan_.first_runs.back() ||
          plan_.runs.back().region != region) {
        const bool counts = !counter;
        if (counts) counter = plan_.counters++;
        plan_.runs.push_back({std::min(position, block.tail), region, *counter, 0, counts});
      }
      if (executed) ++plan_.runs.back().instructions;
      note_line(position, *counter);
      if (!note_crossing(position)) counter.reset();
    }
    last_counters_.push_back(plan_.runs.back().counter);
    note_branch(block);
  }

  void note_line(uint32_t position, uint32_t counter) {
    const SourceMap::Place& place = runtime_.source.places[position];
    if (!place.runs_line) return;
    const LineCounter line{place.location, frame_of(runtime_.source.scopes, place.scope), counter};
    const auto same = [&](const LineCounter& other) {
      return other.location == line.location && other.copy == line.copy && other.counter == counter;
    };
    if (plan_.lines.empty() || !same(plan_.lines.back())) plan_.lines.push_back(line);
    const Instruction& in = module_[position];
    plan_.lines.back().instructions += is_executed(module_, in) ? 1 : 0;
    plan_.lines.back().texture_reads += spirv::reads_image(in.op()) ? 1 : 0;
    plan_.lines.back().buffer_reads += reads_buffer(module_, in) ? 1 : 0;
  }

  /// Returns whether every invocation that gets here goes on to the next instruction.
  bool note_crossing(uint32_t position) {
    const Instruction& in = module_[position];
    const FunctionPlan::Crossing here{position, plan_.runs.back().region,
                                      plan_.runs.back().counter};
    bool ends = spirv::ends_invocation(in.op());
    if (ends || spirv::is_return(in.op())) plan_.exits.push_back(here);
    if (in.op() == Op::OpFunctionCall && module_.function(in[kCallee]) != nullptr &&
        !runtime_.is_switch(module_.callee(position))) {
      plan_.calls.push_back(here);
      if (returns_early(module_, module_.callee(position))) plan_.rejoins.push_back(here);
      ends = may_end_.contains(in[kCallee]);
    }
    if (ends) may_end_.insert(function_.id);
    return !ends;
  }

  void note_branch(const Block& block) {
    if (block.successors.size() < 2) return;
    BranchCounter branch{runtime_.source.places[block.terminator].location, block.terminator,
                         plan_.runs.back().counter};
    const bool is_conditional = module_[block.terminator].op() == Op::OpBranchConditional;
    const uint32_t padding = is_conditional && counts_in_buffer(runtime_) ? 1 : 0;
    plan_.counters += padding;
    if (is_conditional) branch.taken = taken_counters_[block.label] = plan_.counters++;
    if (runtime_.options.subgroup_vote) {
      branch.divergent = plan_.counters++;
      plan_.counters += padding;
    }
    plan_.branches.emplace_back(&block, branch);
  }

  /// How often control goes from one block to another. A switch's cases are not told apart.
  Terms edge(uint32_t from, const Block& to) const {
    const Block& block = function_.blocks[from];
    const auto taken = taken_counters_.find(block.label);
    if (taken == taken_counters_.end()) return {{last_counter(from)}};
    if (module_[block.terminator][kTrueTarget] == to.label) return {{taken->second}};
    return {{last_counter(from)}, {taken->second, -1}};
  }

  void derive_counters() {
    std::vector<bool> known(plan_.counters);
    for (const auto& [block, branch] : plan_.branches) {
      if (branch.taken == kNone) continue;
      known[branch.counter] = true;
      plan_.derived.push_back({branch.counter, {{branch.taken - 1}, {branch.taken}}});
      if (branch.divergent == kNone) continue;
      const Term both{branch.divergent + 1};
      plan_.derived.insert(plan_.derived.end(), {{branch.counter, {{branch.divergent}, both}},
                                                 {branch.taken, {both}},
                                                 {branch.divergent, {both}}});
    }
    for (uint32_t index = 0; index < function_.blocks.size(); ++index) {
      for (uint32_t at = plan_.first_runs[index]; at < plan_.first_runs[index + 1]; ++at) {
        FunctionPlan::Run& run = plan_.runs[at];
        if (!run.counts) continue;
        const bool is_first = index != 0 && at == plan_.first_runs[index];
        run.counts =
            !known[run.counter] && !(is_first && derive_from_edges(index, run.counter, known));
        known[run.counter] = true;
      }
    }
  }

  /// A block runs as often as the edges into it do, if those are all known.
  bool derive_from_edges(uint32_t index, uint32_t counter, const std::vector<bool>& known) {
    Terms terms;
    for (const uint32_t from : function_.blocks[index].predecessors) {
      const Block& block = function_.blocks[from];
      const bool is_switch = block.successors.size() > 1 && !taken_counters_.contains(block.label);
      if (is_switch || !known[last_counter(from)]) return false;
      std::ranges::copy(edge(from, function_.blocks[index]), std::back_inserter(terms));
    }
    plan_.derived.push_back({counter, std::move(terms)});
    return true;
  }

  void count_construct(Region& region, uint32_t header_index) const {
    const Block& header = function_.blocks[header_index];
    region.entries = {{last_counter(header_index)}};
    region.entry_counter = last_counter(header_index);
    if (region.kind != Region::Kind::Loop) return;
    // Iterations are the passes that went back to the header; all other arrivals are entries.
    region.entries = {{plan_.runs[plan_.first_runs[header_index]].counter}};
    for (const uint32_t from : header.predecessors) {
      const bool only_enters = from < header_index && function_.blocks[from].successors.size() == 1;
      if (only_enters) region.entry_counter = last_counter(from);
      if (from < header_index) continue;
      for (const Term& term : edge(from, header)) {
        region.iterations.push_back(term);
        region.entries.push_back({term.counter, -term.weight});
      }
    }
  }

  const Runtime& runtime_;
  const spirv::Module& module_;
  const spirv::Function& function_;
  std::unordered_set<spirv::Id>& may_end_;
  FunctionRegions found_;
  FunctionPlan plan_;
  std::vector<uint32_t> last_counters_;
  std::unordered_map<spirv::Id, uint32_t> taken_counters_;
};

}  // namespace

std::vector<FunctionPlan::Crossing> FunctionPlan::crossings(
    const std::function<uint32_t(uint32_t)>& group) const {
  // A construct ends at the start of its merge block, not at each branch to it: a loop's exit
  // test would otherwise read the clock on every pass.
  const auto arrival = [&](uint32_t block) {
    return merges[block] != kNone ? merges[block] : runs[first_runs[block]].region;
  };
  std::vector<Crossing> found;
  for (uint32_t index = 0; index < function->blocks.size(); ++index) {
    const Block& block = function->blocks[index];
    uint32_t current = index == 0 ? 0 : arrival(index);
    for (uint32_t at = first_runs[index]; at < first_runs[index + 1]; ++at) {
      const Run& run = runs[at];
      if (group(run.region) != group(current))
        found.push_back({run.position, current, run.counter});
      current = run.region;
    }
    const auto changes = [&](uint32_t next) { return group(arrival(next)) != group(current); };
    if (std::ranges::any_of(block.successors, changes)) {
      found.push_back({block.tail, current, runs[first_runs[index + 1] - 1].counter});
    }
  }
  return found;
}

std::vector<FunctionPlan> plan_costs(const Runtime& runtime) {
  std::unordered_set<spirv::Id> may_end;
  std::vector<FunctionPlan> plans;
  plans.reserve(runtime.functions.size());
  for (const spirv::Function* function : runtime.functions) {
    plans.push_back(Planner(runtime, *function, may_end).run());
  }
  return plans;
}

}  // namespace shaderprobe
