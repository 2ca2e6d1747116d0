#include "instrument/passes/block_filter.h"

#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

bool learn_arms(ArmBits& known, std::span<const uint32_t> taken, int runs) {
  constexpr int kMaxRuns = 3;
  if (std::ranges::count(taken, 0U) == std::ssize(taken)) return false;
  known.resize(taken.size());
  for (size_t i = 0; i < taken.size(); ++i) known[i] |= runs >= kMaxRuns ? ~0U : taken[i];
  return true;
}

BlockFilter::BlockFilter(Runtime& runtime, const std::optional<ArmBits>& known)
    : runtime_(runtime) {
  if (!known) return;
  std::unordered_set<Id> unknown;
  uint32_t arms = 0;
  for (const Function* function : runtime.functions) {
    for (const Block& block : function->blocks) {
      left_out_.insert(block.label);
      if (block.predecessors.size() != 1 ||
          function->blocks[block.predecessors[0]].successors.size() < 2)
        continue;
      const uint32_t index = arms / 32;
      const uint32_t bit = 1U << arms++ % 32;
      taken_.resize(index + 1);
      if (index < known->size() && ((*known)[index] & bit) != 0) continue;
      unknown.insert(block.label);
      Id& word = taken_[index];
      if (word == 0) word = runtime.editor.private_variable(runtime.editor.uint_type());
      Code code(runtime.editor, block.body);
      Uint bits = code.load_uint(word) | bit;
      // A read keeps the driver from turning the branch into a select.
      if (runtime.options.driver_recomputes_after_loops)
        bits = bits | runtime.header(code, HEADER_FIELD(zero));
      code.store(word, bits);
    }
  }
  std::unordered_set<Id> called;
  for (const Runtime::Entry& entry : runtime.entries) called.insert(entry.point.function);
  const std::vector callers_first(runtime.functions.rbegin(), runtime.functions.rend());
  for (const Function* function : callers_first) {
    if (called.contains(function->id)) reach(*function, unknown, called);
  }
}

void BlockFilter::reach(const Function& function, const std::unordered_set<Id>& unknown,
                        std::unordered_set<Id>& called) {
  for (std::vector<uint32_t> open = {0}; !open.empty();) {
    const Block& block = function.blocks[open.back()];
    open.pop_back();
    if (unknown.contains(block.label) || left_out_.erase(block.label) == 0) continue;
    open.insert(open.end(), block.successors.begin(), block.successors.end());
    for (auto call = std::ranges::lower_bound(function.calls, block.first);
         call != function.calls.end() && *call < block.terminator; ++call) {
      called.insert(runtime_.module.callee(*call).id);
    }
  }
}

void BlockFilter::report(Uint first) const {
  for (uint32_t i = 0; i < taken_.size(); ++i) {
    if (taken_[i] != 0)
      runtime_.buffer.atomic(Op::OpAtomicOr, first + i, first.code->load_uint(taken_[i]));
  }
}

}  // namespace shaderprobe
