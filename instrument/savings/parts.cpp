#include "instrument/savings/parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "instrument/flow/effects.h"
#include "instrument/passes/lines.h"
#include "instrument/passes/regions.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

constexpr double kSmallestShare = 0.01;
/// What stands in for a line costs a few operations itself.
constexpr double kCheapestLine = 6;
/// A part that holds this much of another says little more than that one.
constexpr double kNearlyAll = 0.9;

bool is_read(const Module& module, const Instruction& in) {
  return spirv::reads_image(in.op()) || (in.op() == Op::OpLoad && reads_buffer(module, in));
}

double lanes_at(const ShaderProfile& profile, uint32_t position) {
  const RunCounts counts = profile.counts_at(position);
  return static_cast<double>(std::max(counts.lanes, counts.hits));
}

/// Roughly, in a GPU's scalar operations.
double cost_of(const Module& module, const Instruction& in) {
  constexpr double kMemory = 24, kShared = 4, kBuiltIn = 4;
  const Op op = in.op();
  const Access access = access_of(module, in);
  const StorageClass storage = spirv::storage_of(module, std::max(access.read, access.written));
  if (is_read(module, in) || op == Op::OpImageWrite || op == Op::OpControlBarrier ||
      spirv::is_atomic(op) ||
      (op == Op::OpStore && storage != StorageClass::Function && storage != StorageClass::Private &&
       storage != StorageClass::Output && storage != StorageClass::Workgroup))
    return kMemory;
  if (storage == StorageClass::Workgroup) return kShared;
  // Moves vanish in a compiler.
  if (op != Op::OpExtInst && (op < Op::OpConvertFToU || op > Op::OpFwidthCoarse)) return 0;
  constexpr uint32_t kLargestMatrix = 16;
  const auto words = [&](Id type) { return plain_words(module, type, kLargestMatrix); };
  const Id first = in[op == Op::OpExtInst ? kExtFirstArgument : kFirstOperand];
  const uint32_t size =
      std::max({words(in.type()), words(module.type_of(first)),
                op == Op::OpVectorTimesMatrix ? words(module.type_of(in[kSecondOperand])) : 0});
  const bool is_slow = op == Op::OpExtInst || op == Op::OpMatrixTimesMatrix ||
                       (op >= Op::OpUDiv && op <= Op::OpFMod);
  return size * (is_slow ? kBuiltIn : 1);
}

}  // namespace

PartFinder::PartFinder(const Module& module, const SourceMap& source,
                       const spirv::EntryPoint& entry, const ShaderProfile& profile)
    : module_(module),
      source_(source),
      profile_(profile),
      functions_(module.reachable_from({entry.function})),
      costs_(module.size()) {
  guess_costs();
}

/// A subgroup pays for its idle lanes too, so code counts by the lanes that it occupied.
void PartFinder::guess_costs() {
  std::map<Id, double> per_call;
  for (const Function* function : functions_) {
    total_cost_ = 1;
    for (uint32_t position = function->first; position < function->last; ++position) {
      const Instruction& in = module_[position];
      if (!is_block_work(module_, position)) continue;
      const double of_callee = in.op() == Op::OpFunctionCall ? per_call[in[kCallee]] : 0;
      total_cost_ += costs_[position] =
          lanes_at(profile_, position) * (cost_of(module_, in) + of_callee);
    }
    per_call[function->id] =
        total_cost_ / std::max(lanes_at(profile_, function->blocks[0].first), 1.0);
  }
}

double PartFinder::share_of_runs(uint32_t block_position, uint64_t runs) const {
  // A block that has never run would not fill its subgroups either.
  constexpr double kLanesOfARareRun = 8;
  const Function& function = function_at(module_, block_position);
  const Block& block = function.blocks[block_at(function, block_position)];
  double cost = 0;
  for (uint32_t position = block.body; position < block.tail; ++position)
    cost += is_block_work(module_, position) ? cost_of(module_, module_[position]) : 0;
  const auto hits = static_cast<double>(profile_.counts_at(block.first).hits);
  const double lanes = hits == 0 ? kLanesOfARareRun : lanes_at(profile_, block.first) / hits;
  return cost * lanes * static_cast<double>(runs) / total_cost_;
}

PartFinder::Predicate PartFinder::code_of(const ProfileNode& node) const {
  const auto is_node = [&](const auto& named) {
    return named.name == node.name && named.location == node.location;
  };
  std::vector<bool> held(module_.size());
  for (const Function* function : functions_) {
    for (const uint32_t call : function->calls)
      held[call] = node.is_function() && is_node(source_.scope_of(module_.callee(call)));
    if (node.kind == Region::Kind::Function) continue;
    const FunctionRegions found = find_regions(module_, source_, *function);
    std::vector<bool> inside;
    inside.reserve(found.regions.size());
    for (const Region& region : found.regions)
      inside.push_back(region.parent != kNone && (is_node(region) || inside[region.parent]));
    for (uint32_t position = function->first; position < function->last; ++position) {
      if (inside[found.region_at[position - function->first]]) held[position] = true;
    }
  }
  return [held = std::move(held)](uint32_t position) { return held[position]; };
}

std::vector<PartFinder::Guess> PartFinder::guess_nodes() const {
  const ProfileNode& root = profile_.tree[0];
  const auto part_of = [](const Cost& part, const Cost& whole) {
    return part.weight() / std::max(whole.weight(), 1.0);
  };
  // Of a branch around one call, or a function of one loop, only the function is worth a row.
  std::set<std::pair<std::string, Location>> repeats;
  for (const ProfileNode& node : profile_.tree) {
    if (node.parent == kNone || node.parent == 0) continue;
    const ProfileNode& parent = profile_.tree[node.parent];
    const ProfileNode& lesser =
        node.is_function() || parent.kind == Region::Kind::Branch ? parent : node;
    if (!lesser.is_function() && part_of(node.total, parent.total) >= kNearlyAll)
      repeats.emplace(lesser.name, lesser.location);
  }
  std::vector<Guess> guesses;
  for (const auto* nodes : {&profile_.functions, &profile_.regions}) {
    for (const ProfileNode& node : *nodes) {
      const double measured = part_of(node.total, root.total);
      // No guess makes a thousandth of the instructions and ticks into much.
      if ((node.name == root.name && node.location == root.location) ||
          (measured < 1e-3 && node.total.instructions * 1000 < root.total.instructions))
        continue;
      Guess guess{
          0, {static_cast<Saving::Kind>(node.kind), node.name, node.location}, code_of(node)};
      for (uint32_t position = 0; position < costs_.size(); ++position)
        guess.share += guess.holds(position) ? costs_[position] / total_cost_ : 0;
      guess.share = std::max(guess.share, measured);
      if (guess.share < kSmallestShare) continue;
      if (repeats.contains({node.name, node.location})) guess.share *= kSmallestShare;
      guesses.push_back(std::move(guess));
    }
  }
  return guesses;
}

std::vector<PartFinder::Guess> PartFinder::guess_lines(Saving::Kind kind) const {
  struct Costs {
    double own = 0, calls = 0, reads = 0, most_lanes = 1;
  };
  std::map<Location, Costs> lines;
  for (uint32_t position = 0; position < costs_.size(); ++position) {
    const SourceMap::Place& place = source_.places[position];
    if (costs_[position] == 0 || !place.runs_line) continue;
    Costs& line = lines[place.location];
    const Instruction& in = module_[position];
    (in.op() == Op::OpFunctionCall ? line.calls
     : is_read(module_, in)        ? line.reads
                                   : line.own) += costs_[position];
    line.most_lanes = std::max(line.most_lanes, lanes_at(profile_, position));
  }
  const bool of_reads = kind == Saving::Kind::Read;
  std::vector<Guess> guesses;
  for (const auto& [location, line] : lines) {
    // A line that mostly calls or reads has a row under that name.
    const double cost = of_reads ? line.reads : line.own;
    if (cost < kSmallestShare * total_cost_ ||
        (!of_reads && (cost < line.calls + line.reads || cost < kCheapestLine * line.most_lanes)))
      continue;
    guesses.push_back(
        {cost / total_cost_,
         {kind, fmt::format("{}line {}", of_reads ? "reads on " : "", location.line), location},
         [this, of_reads, at = location](uint32_t position) {
           return source_.places[position].location == at &&
                  (!of_reads || is_read(module_, module_[position]));
         }});
  }
  return guesses;
}

ShaderPart PartFinder::part(Saving saving, const Predicate& holds) const {
  ShaderPart found{std::move(saving)};
  double wanted = 0, covered = 0;
  for (const Function* function : functions_) {
    for (const CodeSpan& span : find_spans(module_, *function, holds)) {
      if (profile_.counts_at(span.begin).hits == 0) continue;
      found.spans.push_back(span);
      covered += std::reduce(costs_.begin() + span.begin, costs_.begin() + span.end);
    }
    for (uint32_t position = function->first; position < function->last; ++position)
      wanted += holds(position) ? costs_[position] : 0;
  }
  std::ranges::sort(found.spans);

  if (found.spans.empty()) found.saving.reason = "it did no work";
  if (covered < kNearlyAll * wanted)
    found.saving.reason = "it lies in a loop's first block, which cannot be split";
  return found;
}

std::vector<ShaderPart> PartFinder::costliest(size_t count) const {
  // Each kind has its places, and those that it leaves free go to the others.
  const std::array<std::pair<std::vector<Guess>, size_t>, 3> kinds = {
      {{guess_nodes(), count - 2 * (count / 5)},
       {guess_lines(Saving::Kind::Read), count / 5},
       {guess_lines(Saving::Kind::Line), count / 5}}};
  std::vector<Guess> all;
  for (auto [guesses, places] : kinds) {
    std::ranges::stable_sort(guesses, std::greater(), &Guess::share);
    for (size_t i = 0; i < std::min(places, guesses.size()); ++i)
      guesses[i].share += guesses[i].share >= kSmallestShare ? 1 : 0;
    std::ranges::move(guesses, std::back_inserter(all));
  }
  std::ranges::stable_sort(all, std::greater(), &Guess::share);
  all.resize(std::min(all.size(), count));
  std::vector<ShaderPart> parts;
  parts.reserve(all.size());
  for (const Guess& guess : all) parts.push_back(part(guess.saving, guess.holds));
  return parts;
}

ShaderPart PartFinder::range(Location first, uint32_t last_line) const {
  const std::string name = first.line == last_line
                               ? fmt::format("line {}", first.line)
                               : fmt::format("lines {}-{}", first.line, last_line);
  return part({Saving::Kind::Range, name, first, last_line}, [&](uint32_t position) {
    const Location at = source_.places[position].location;
    return at >= first && at <= Location{first.file, last_line};
  });
}

Location find_lines(const Module& module, const SourceMap& source, const spirv::EntryPoint& entry,
                    const LineSpan& lines) {
  const Location first{find_file(source, *module.function(entry.function), lines.file),
                       lines.first};
  for (const Function* function : module.reachable_from({entry.function})) {
    for (uint32_t position = function->first; position < function->last; ++position) {
      const SourceMap::Place& place = source.places[position];
      if (place.runs_line && place.location >= first &&
          place.location <= Location{first.file, lines.last})
        return first;
    }
  }
  throw InputError(fmt::format("no code lies on lines {}-{} of {}", lines.first, lines.last,
                               source.source.file_name(first)));
}

}  // namespace shaderprobe
