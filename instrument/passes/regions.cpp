#include "instrument/passes/regions.h"

#include <algorithm>
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// A branch of fewer instructions would cost less than the probes around it.
constexpr uint32_t kSmallestBranch = 24;

FunctionRegions only_function(const SourceMap& source, const Function& function) {
  const Scope& scope = source.scope_of(function);
  return {{{.kind = Region::Kind::Function, .name = scope.name, .location = scope.location}},
          std::vector<uint32_t>(function.last - function.first),
          std::vector<uint32_t>(function.blocks.size(), kNone),
          {kNone}};
}

class InlinedCalls {
 public:
  InlinedCalls(const SourceMap& source, FunctionRegions& found) : source_(source), found_(found) {}

  uint32_t region_for(uint32_t scope_index) {
    const uint32_t frame = frame_of(source_.scopes, scope_index);
    const Scope& scope = source_.scopes[frame];
    if (scope.kind == Scope::Kind::Function) return 0;
    if (const auto known = regions_.find(frame); known != regions_.end()) return known->second;
    const uint32_t parent = region_for(scope.parent);
    found_.regions.push_back({Region::Kind::Inlined, scope.name, scope.location, parent});
    found_.headers.push_back(kNone);
    return regions_[frame] = static_cast<uint32_t>(found_.regions.size() - 1);
  }

 private:
  const SourceMap& source_;
  FunctionRegions& found_;
  std::unordered_map<uint32_t, uint32_t> regions_;
};

void find_inlined_calls(FunctionRegions& found, const Module& module, const SourceMap& source,
                        const Function& function) {
  InlinedCalls calls(source, found);
  for (const Block& block : function.blocks) {
    for (uint32_t position = block.first; position <= block.terminator; ++position) {
      if (!is_executed(module, module[position])) continue;
      found.region_at[position - function.first] = calls.region_for(source.places[position].scope);
    }
  }
}

struct Construct {
  uint32_t header = kNone;
  uint32_t merge = kNone;
  uint32_t parent = kNone;
  bool is_loop = false;
  uint64_t weight = 0;
};

/// Returns the innermost construct of each block. Blocks come after their dominators, and a header
/// claims its merge and continue blocks, so a break leaves the construct of its target alone.
std::vector<uint32_t> find_constructs(std::vector<Construct>& constructs, const Module& module,
                                      const Function& function) {
  std::vector<uint32_t> inside(function.blocks.size(), kNone);
  const auto claim = [&](spirv::Id label, uint32_t construct) {
    const auto block = function.block_index.find(label);
    if (block == function.block_index.end()) return kNone;
    if (inside[block->second] == kNone) inside[block->second] = construct;
    return block->second;
  };
  for (uint32_t index = 0; index < function.blocks.size(); ++index) {
    const Block& block = function.blocks[index];
    if (inside[index] == kNone) inside[index] = 0;
    uint32_t inner = inside[index];
    if (block.tail != block.terminator) {
      const spirv::Instruction& merge = module[block.tail];
      const bool is_loop = merge.op() == Op::OpLoopMerge;
      constructs.push_back({index, claim(merge[kMergeBlock], inner), inner, is_loop});
      inner = static_cast<uint32_t>(constructs.size() - 1);
      if (is_loop) claim(merge[kContinueBlock], inside[index] = inner);
    }
    for (const uint32_t next : block.successors) claim(function.blocks[next].label, inner);
    for (uint32_t position = block.body; position <= block.terminator; ++position) {
      const bool is_call = module[position].op() == Op::OpFunctionCall;
      constructs[inside[index]].weight +=
          is_call ? kSmallestBranch : static_cast<uint32_t>(is_executed(module, module[position]));
    }
  }
  return inside;
}

/// Optimisers wrap an inlined function's early returns in a switch with no cases.
bool is_worth_a_region(const Construct& construct, const Module& module, const Block& header) {
  const spirv::Instruction& branch = module[header.terminator];
  return construct.is_loop || (construct.weight >= kSmallestBranch &&
                               (branch.op() != Op::OpSwitch || branch.size() > 3));
}

void find_loops_and_branches(FunctionRegions& found, const Module& module, const SourceMap& source,
                             const Function& function) {
  std::vector<Construct> constructs(1);
  const std::vector<uint32_t> inside = find_constructs(constructs, module, function);
  for (size_t index = constructs.size(); index-- > 1;) {
    const Construct& inner = constructs[index];
    constructs[inner.parent].weight += inner.weight + (inner.is_loop ? kSmallestBranch : 0);
  }
  std::vector<uint32_t> region_of(constructs.size());
  for (size_t index = 1; index < constructs.size(); ++index) {
    const Construct& construct = constructs[index];
    const Block& header = function.blocks[construct.header];
    region_of[index] = region_of[construct.parent];
    if (!is_worth_a_region(construct, module, header)) continue;
    // A decompiled loop has its line on the condition, which follows an empty header.
    uint32_t at = header.terminator;
    if (construct.is_loop && !source.places[at].has_own_line && !header.successors.empty()) {
      const uint32_t condition = function.blocks[header.successors[0]].terminator;
      if (source.source.origin == SourceOrigin::Decompiled) at = condition;
    }
    const Location location = source.places[at].location;
    const std::string kind = construct.is_loop ? "loop" : "branch";
    found.regions.push_back({construct.is_loop ? Region::Kind::Loop : Region::Kind::Branch,
                             kind + " at line " + std::to_string(location.line), location,
                             region_of[index]});
    found.headers.push_back(construct.header);
    region_of[index] = static_cast<uint32_t>(found.regions.size() - 1);
    if (construct.merge != kNone) found.merges[construct.merge] = region_of[index];
  }
  for (uint32_t index = 0; index < function.blocks.size(); ++index) {
    const Block& block = function.blocks[index];
    std::fill(found.region_at.begin() + (block.first - function.first),
              found.region_at.begin() + (block.terminator + 1 - function.first),
              region_of[inside[index]]);
  }
}

}  // namespace

FunctionRegions find_regions(const Module& module, const SourceMap& source,
                             const Function& function) {
  FunctionRegions found = only_function(source, function);
  find_inlined_calls(found, module, source, function);
  if (found.regions.size() == 1) find_loops_and_branches(found, module, source, function);
  return found;
}

}  // namespace shaderprobe
