#pragma once

#include <optional>
#include <vector>

#include "instrument/spirv/module.h"

namespace shaderprobe {

/// The blocks of a function that can be reached, each after all that lead to it but for a loop's
/// way back, and each construct's blocks before its merge block.
class BlockOrder {
 public:
  BlockOrder(const spirv::Module& module, const spirv::Function& function);

  const std::vector<uint32_t>& blocks() const { return blocks_; }
  uint32_t rank(uint32_t block) const { return ranks_[block]; }
  /// The block at which all ways from `block` meet again, if they do.
  std::optional<uint32_t> join_of(uint32_t block) const {
    const uint32_t rank = joins_[ranks_[block]];
    return rank < blocks_.size() ? std::optional(blocks_[rank]) : std::nullopt;
  }
  /// The blocks that run, or run again, depending on which way `block` branches. If it can end a
  /// loop, the loop's header is among them.
  std::vector<uint32_t> controlled_by(uint32_t block) const;

 private:
  const spirv::Function& function_;
  std::vector<uint32_t> blocks_;
  std::vector<uint32_t> ranks_;
  /// By rank: the rank at which all ways from a block meet again, or else the number of blocks.
  std::vector<uint32_t> joins_;
};

}  // namespace shaderprobe
