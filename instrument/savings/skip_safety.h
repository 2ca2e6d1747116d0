#pragma once

#include <set>
#include <string>

#include "instrument/flow/spans.h"

namespace shaderprobe {

/// What would follow if some spans did not run.
struct SkipVerdict {
  /// If not empty, why they must run, as in "a loop depends on it".
  std::string hazard;
  /// The blocks outside the spans, by their first positions, that might then run more or less
  /// often. None of them loops, waits, or accesses memory by an index.
  std::set<uint32_t> unsettled_blocks;
};

/// Follows all that the spans compute, through values, memory and branches, to the end of the
/// shader. Nothing that it reaches may hang or fault a GPU whatever its value, or move a read, or
/// change what a later stage has to do.
///
/// `has_run` says by position what was counted when nothing was skipped.
SkipVerdict judge_skipping(const spirv::Module& module, const spirv::EntryPoint& entry,
                           const CodeSpans& spans, const std::vector<bool>& has_run);

/// If not empty, why running the spans twice over might leave other values than running them once.
std::string judge_doubling(const spirv::Module& module, Stage stage, const CodeSpans& spans);

/// The largest variable that a doubled span may change, as it has to be put back.
inline constexpr uint32_t kMaxRestoredWords = 64;

}  // namespace shaderprobe
