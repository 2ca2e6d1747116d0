#pragma once

#include <unordered_set>

#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// A bit for each of a shader's arms: the blocks that only one conditional branch or switch leads
/// to. Missing words are zero.
using ArmBits = std::vector<uint32_t>;

/// Adds the unknown arms that a run has `taken` to the known ones, and returns whether there were
/// any. With a race there may be no end of them, so after a few `runs` it adds all.
bool learn_arms(ArmBits& known, std::span<const uint32_t> taken, int runs);

/// Tells a pass which blocks to probe, and notices if an invocation leaves them.
///
/// A driver's compile time grows with the probes, and an invocation runs only a part of a large
/// shader. So only the blocks that can be reached through known arms are probed. Each other arm
/// sets a bit in a private word, which takes no branch and no store to memory.
class BlockFilter {
 public:
  /// Without `known`, all blocks are probed.
  BlockFilter(Runtime& runtime, const std::optional<ArmBits>& known);

  bool probes(const spirv::Block& block) const { return !left_out_.contains(block.label); }
  /// Of the ArmBits that report() writes.
  uint32_t words() const { return static_cast<uint32_t>(taken_.size()); }
  /// Adds the unknown arms that the invocation has taken to the bits at `first`.
  void report(spirv::Uint first) const;

 private:
  void reach(const spirv::Function& function, const std::unordered_set<spirv::Id>& unknown,
             std::unordered_set<spirv::Id>& called);

  Runtime& runtime_;
  std::unordered_set<spirv::Id> left_out_;
  /// A variable for each word, or 0 if all its arms are known.
  std::vector<spirv::Id> taken_;
};

}  // namespace shaderprobe
