#include "instrument/check/loop_guard.h"

#include <algorithm>
#include <queue>
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

constexpr uint32_t kNoBlock = ~0U;

class Guard {
 public:
  Guard(spirv::Editor& editor, const LoopGuard& guard, bool has_barriers)
      : editor_(editor),
        module_(editor.module()),
        guard_(guard),
        runaway_(has_barriers || guard.only_watches ? 0
                                                    : editor.private_variable(editor.bool_type())) {
  }

  bool add(const Function& function, uint32_t header) {
    const Block& head = function.blocks[header];
    const auto merge = function.block_index.find(module_[head.tail][kMergeBlock]);
    if (merge == function.block_index.end()) return false;
    const std::vector<uint32_t> way = way_out(function, header, merge->second);
    const Id over = count_passes(function, header);
    for (size_t i = 0; i + 1 < way.size(); ++i)
      force(head, function.blocks[way[i]], function.blocks[way[i + 1]].label, over);
    return !way.empty() || guard_.only_watches ||
           add_exit(function, header, function.blocks[merge->second], over);
  }

 private:
  /// Returns whether this pass is one too many.
  Id count_passes(const Function& function, uint32_t header) {
    const Block& head = function.blocks[header];
    const Id passes = editor_.private_variable(editor_.uint_type());
    for (const uint32_t before : head.predecessors) {
      if (before < header) Code(editor_, function.blocks[before].tail).store(passes, 0U);
    }
    Code code(editor_, head.body);
    const Uint made = code.load_uint(passes);
    code.store(passes, made + 1U);
    const Bool over = guard_.limit(code) <= made;
    return (runaway_ == 0 ? over : over | code.load_bool(runaway_)).id;
  }

  /// The blocks from the header to the merge block, or else to a return, that run the least code.
  std::vector<uint32_t> way_out(const Function& function, uint32_t header, uint32_t merge) const {
    using Reached =
        std::tuple<uint64_t, uint32_t, uint32_t>;  // The cost, the block, the one before.
    std::priority_queue<Reached, std::vector<Reached>, std::greater<>> queue;
    std::map<uint32_t, uint32_t> came_from;
    uint32_t end = kNoBlock;
    for (queue.emplace(0, header, kNoBlock); !queue.empty() && end != merge;) {
      const auto [cost, index, before] = queue.top();
      queue.pop();
      if (!came_from.emplace(index, before).second) continue;
      const Block& block = function.blocks[index];
      const bool returns =
          block.successors.empty() && module_[block.terminator].op() != Op::OpUnreachable;
      if (index == merge || (returns && end == kNoBlock)) end = index;
      for (const uint32_t next : block.successors)
        queue.emplace(cost + block.terminator - block.first, next, index);
    }
    std::vector<uint32_t> way;
    for (; end != kNoBlock; end = came_from[end]) way.insert(way.begin(), end);
    return way;
  }

  void note_break(const Block& head, Bool breaking) {
    if (runaway_ != 0)
      breaking.code->store(runaway_, breaking.code->load_bool(runaway_) | breaking);
    if (guard_.on_break) guard_.on_break(head.tail, breaking);
  }

  /// Whether a switch goes to `target`, and a selector with which it would.
  std::pair<Bool, uint32_t> switch_way(Uint selector, const Instruction& in, Id target) const {
    const bool is_default = in[kSwitchDefault] == target;
    Bool matches = selector.code->truth(false);
    std::set<uint32_t> literals;
    for (size_t word = 3; word + 1 < in.size(); word += 2) {
      if ((in[word + 1] == target) == is_default) continue;
      matches = matches | selector.is(in[word]);
      literals.insert(in[word]);
    }
    uint32_t unlisted = 0;
    while (literals.contains(unlisted)) ++unlisted;
    return is_default ? std::pair(!matches, unlisted) : std::pair(matches, *literals.begin());
  }

  void force(const Block& head, const Block& block, Id target, Id over_id) {
    const Instruction& in = module_[block.terminator];
    const Id type = module_.type_of(in[kBranchCondition]);
    const bool is_switch =
        in.op() == Op::OpSwitch && in.size() > 3 && module_.definition(type)[kScalarBits] == 32;
    if (!is_switch && (in.op() != Op::OpBranchConditional || in[kTrueTarget] == in[kFalseTarget]))
      return;
    Code code(editor_, block.tail);
    const Bool over{&code, over_id};
    // An outer loop's way out may lead through this branch too.
    Id& choice = choices_.try_emplace(block.terminator, in[kBranchCondition]).first->second;
    if (is_switch) {
      const auto [goes, literal] = switch_way({&code, choice}, in, target);
      note_break(head, over & !goes);
      choice = code.value(Op::OpSelect, type,
                          {over.id, editor_.global(Op::OpConstant, type, {literal}), choice});
    } else {
      const Bool condition{&code, choice};
      const Bool breaking = over & (in[kTrueTarget] == target ? !condition : condition);
      note_break(head, breaking);
      choice = (condition != breaking).id;
    }
    if (guard_.only_watches) {
      choice = in[kBranchCondition];
      return;
    }
    spirv::Words operands(in.from(1).begin(), in.from(1).end());
    operands[0] = choice;
    editor_.replace(block.terminator, in.op(), operands);
  }

  /// For a loop with no exit at all: leaves at its back edge, and returns from the function.
  bool add_exit(const Function& function, uint32_t header, const Block& merge, Id over) {
    const Block& head = function.blocks[header];
    const Block& last = function.blocks[std::ranges::max(head.predecessors)];
    if (last.first < head.first || module_[last.terminator].op() != Op::OpBranch ||
        module_[merge.terminator].op() != Op::OpUnreachable ||
        module_[merge.first + 1].op() == Op::OpPhi) {
      return false;
    }
    Code code(editor_, last.tail);
    note_break(head, {&code, over});
    editor_.replace(last.terminator, Op::OpBranchConditional, {over, merge.label, head.label});
    const Id result = module_[function.first].type();
    if (module_.definition(result).op() == Op::OpTypeVoid) {
      editor_.replace(merge.terminator, Op::OpReturn, {});
    } else {
      editor_.replace(merge.terminator, Op::OpReturnValue, {editor_.global(Op::OpUndef, result)});
    }
    return true;
  }

  spirv::Editor& editor_;
  const spirv::Module& module_;
  const LoopGuard& guard_;
  Id runaway_;
  std::map<uint32_t, Id> choices_;  ///< By the position of a branch.
};

}  // namespace

std::vector<uint32_t> guard_loops(spirv::Editor& editor,
                                  const std::vector<const Function*>& functions,
                                  const LoopGuard& options) {
  const spirv::Module& module = editor.module();
  Guard guard(
      editor, options,
      std::ranges::count(module.instructions(), Op::OpControlBarrier, &Instruction::op) != 0);
  std::vector<uint32_t> unguarded;
  for (const Function* function : functions) {
    // Inner loops come later, and an outer one must have the last word on a branch.
    for (auto header = static_cast<uint32_t>(function->blocks.size()); header-- > 0;) {
      const Block& block = function->blocks[header];
      if (module[block.tail].op() == Op::OpLoopMerge && !block.predecessors.empty() &&
          !guard.add(*function, header))
        unguarded.push_back(block.tail);
    }
  }
  return unguarded;
}

spirv::Words with_loop_limit(const spirv::Module& module, uint32_t limit) {
  spirv::Editor editor(module);
  std::vector<const Function*> functions;
  for (const Function& function : module.functions()) functions.push_back(&function);
  guard_loops(editor, functions, {[limit](Code& code) { return code.number(limit); }});
  return editor.finish();
}

}  // namespace shaderprobe
