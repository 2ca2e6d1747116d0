#include "instrument/flow/block_order.h"

#include <algorithm>
#include <optional>
#include <set>

#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// What is visited first ends up last.
std::vector<uint32_t> to_visit_after(const Module& module, const Function& function,
                                     const Block& block) {
  std::vector<uint32_t> next = block.successors;
  const auto add = [&](Id label) {
    const auto found = function.block_index.find(label);
    if (found != function.block_index.end()) next.push_back(found->second);
  };
  const Instruction& merge = module[block.tail];
  if (merge.op() == Op::OpLoopMerge) add(merge[kContinueBlock]);
  if (block.tail != block.terminator) add(merge[kMergeBlock]);
  return next;
}

}  // namespace

BlockOrder::BlockOrder(const Module& module, const Function& function)
    : function_(function), ranks_(function.blocks.size()) {
  std::vector<bool> seen(function.blocks.size());
  std::vector<std::pair<uint32_t, std::vector<uint32_t>>> path;
  const auto enter = [&](uint32_t block) {
    if (seen[block]) return;
    seen[block] = true;
    path.emplace_back(block, to_visit_after(module, function, function.blocks[block]));
  };
  for (enter(0); !path.empty();) {
    auto& [block, pending] = path.back();
    if (pending.empty()) {
      blocks_.push_back(block);
      path.pop_back();
      continue;
    }
    const uint32_t next = pending.back();
    pending.pop_back();
    enter(next);
  }
  std::ranges::reverse(blocks_);
  const auto count = static_cast<uint32_t>(blocks_.size());
  for (uint32_t rank = 0; rank < count; ++rank) ranks_[blocks_[rank]] = rank;

  // A loop's way back leads on to its merge block, unless a later pass may leave the function.
  const auto after_loop = [&](uint32_t header) {
    const Instruction& merge = module[function.blocks[header].tail];
    const auto found = function.block_index.find(merge[kMergeBlock]);
    if (merge.op() != Op::OpLoopMerge || found == function.block_index.end()) return count;
    for (uint32_t rank = ranks_[header]; rank < ranks_[found->second]; ++rank) {
      if (function.blocks[blocks_[rank]].successors.empty()) return count;
    }
    return ranks_[found->second];
  };
  // Immediate post-dominators.
  joins_.assign(count, count);
  for (uint32_t rank = count; rank-- > 0;) {
    std::optional<uint32_t> join;
    for (const uint32_t next : function.blocks[blocks_[rank]].successors) {
      uint32_t one = ranks_[next] > rank ? ranks_[next] : after_loop(next);
      if (one <= rank) one = count;
      for (uint32_t other = join.value_or(one); one != other;)
        one < other ? one = joins_[one] : other = joins_[other];
      join = one;
    }
    joins_[rank] = join.value_or(count);
  }
}

std::vector<uint32_t> BlockOrder::controlled_by(uint32_t block) const {
  std::set<uint32_t> found;
  for (std::vector<uint32_t> pending = {block}; !pending.empty();) {
    const uint32_t from = pending.back();
    pending.pop_back();
    for (const uint32_t next : function_.blocks[from].successors) {
      if (ranks_[next] != joins_[ranks_[block]] && found.insert(next).second)
        pending.push_back(next);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace shaderprobe
