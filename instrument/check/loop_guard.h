#pragma once

#include "instrument/spirv/code.h"

namespace shaderprobe {

struct LoopGuard {
  /// The passes that a loop may make each time that it is entered.
  std::function<spirv::Uint(spirv::Code&)> limit;
  /// Told, at the position of a loop's merge instruction, whether the loop is being broken now.
  std::function<void(uint32_t position, spirv::Bool breaking)> on_break;
  /// Tells of the break, but lets the loop go on.
  bool only_watches = false;
};

/// Makes every loop end. Past its limit, each branch on the shortest way out of a loop is forced to
/// take that way, so the shader keeps its blocks and phis. The invocation's other loops then end at
/// once too, unless it has a barrier, which all lanes must still reach.
///
/// Returns the positions of loops that have no way out that it could take.
std::vector<uint32_t> guard_loops(spirv::Editor& editor,
                                  const std::vector<const spirv::Function*>& functions,
                                  const LoopGuard& options);

/// A module with that guard and nothing else.
spirv::Words with_loop_limit(const spirv::Module& module, uint32_t limit);

}  // namespace shaderprobe
