#include "instrument/savings/skip_safety.h"

#include <algorithm>
#include <list>
#include <map>
#include <unordered_set>
#include <utility>

#include "instrument/flow/block_order.h"
#include "instrument/flow/effects.h"
#include "instrument/savings/live_blocks.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

constexpr const char* kUnknownInstruction = "it has an instruction whose effects are not known";
/// Beyond this many instructions visited, the answer is no.
constexpr uint64_t kMaxTaintSteps = 4'000'000;

bool is_barrier(Op op) {
  return op == Op::OpControlBarrier || op == Op::OpMemoryBarrier;
}

/// The member of its variable that a pointer leads into, if that is a struct.
uint32_t member_of(const Module& module, Id pointer) {
  const Instruction* in = &module.definition(pointer);
  while (spirv::is_access_chain(in->op())) {
    const Instruction& base = module.definition((*in)[kChainBase]);
    if (base.op() == Op::OpVariable &&
        module.definition(module.pointee(base.type())).op() == Op::OpTypeStruct)
      return module.constant((*in)[kChainFirstIndex]).value_or(Module::kWhole);
    if (&base >= in) break;
    in = &base;
  }
  return Module::kWhole;
}

bool may_see_other_lanes(Op op) {
  return (op >= Op::OpDPdx && op <= Op::OpFwidthCoarse) || op >= Op::OpGroupNonUniformElect;
}

/// A value or a piece of memory is *tainted* if it may differ once the spans are skipped. A block
/// is *unsettled* if a tainted branch decides whether it runs. Taint only grows, so the walk
/// repeats each loop until nothing changes, and the whole shader too, for what other invocations
/// wrote.
class TaintWalk {
 public:
  TaintWalk(const Module& module, const spirv::EntryPoint& entry, const CodeSpans& spans,
            const std::vector<bool>& has_run)
      : module_(module),
        entry_(entry),
        spans_(spans),
        has_run_(has_run),
        may_run_(blocks_that_may_run(module, entry.stage, has_run)) {
    for (uint32_t position = 0, end = module.functions_start(); position < end; ++position) {
      const Id id = module[position].result();
      if (module[position].op() == Op::OpVariable && memory_of(module, id) != id)
        aliased_.insert(memory_of(module, id));
    }
  }

  SkipVerdict run() {
    Call root{module_.function(entry_.function)};
    for (size_t before = ~size_t{0}; std::exchange(before, shared_changes_) != shared_changes_;)
      walk(root);
    return std::move(verdict_);
  }

 private:
  struct Call;
  struct Memory {
    /// The one that the variable is local to.
    const Call* call = nullptr;
    Id variable = kUnnamedMemory;
    uint32_t member = Module::kWhole;

    auto operator<=>(const Memory&) const = default;
  };

  /// One way of reaching a function. Shaders have no recursion.
  struct Call {
    const Function* function = nullptr;
    bool is_skipped = false;
    bool is_unsettled = false;
    bool returns_taint = false;
    std::map<Id, Memory> arguments;
    /// Parameters that point to a place that an index has chosen.
    std::set<Id> indexed_arguments;
    std::unordered_set<Id> tainted;
    /// By index.
    std::set<uint32_t> unsettled_blocks, tainted_branches;
    std::map<uint32_t, Call*> callees;
  };

  /// Where the walk is.
  struct Step {
    Call& call;
    uint32_t block;
    uint32_t position;
    bool is_skipped;
    bool is_unsettled;
  };

  void refuse(const char* hazard) {
    if (verdict_.hazard.empty()) verdict_.hazard = hazard;
  }

  void raise(bool& flag, bool now) { changes_ += now && !std::exchange(flag, true) ? 1 : 0; }
  void taint(Call& call, Id value) { changes_ += call.tainted.insert(value).second ? 1 : 0; }

  Memory memory_at(const Call& call, Id pointer) {
    const auto [known, is_new] = roots_.try_emplace(pointer);
    if (is_new) known->second = memory_of(module_, pointer);
    const Id root = known->second;
    Memory memory{spirv::storage_of(module_, root) == StorageClass::Function ? &call : nullptr,
                  root};
    if (const auto given = call.arguments.find(root); given != call.arguments.end()) {
      // It may be a part of its variable, and then its members are not the variable's.
      return given->second;
    }
    if (!aliased_.contains(root)) memory.member = member_of(module_, pointer);
    return memory;
  }

  bool holds_taint(Memory memory) const {
    const Memory whole{memory.call, memory.variable};
    if (memory.member != Module::kWhole)
      return tainted_memory_.contains(memory) || tainted_memory_.contains(whole);
    return tainted_memory_.lower_bound({memory.call, memory.variable, 0}) !=
           tainted_memory_.upper_bound(whole);
  }

  const BlockOrder& order_of(const Function& function) {
    return orders_.try_emplace(function.id, module_, function).first->second;
  }

  void walk(Call& call) {
    const BlockOrder& order = order_of(*call.function);
    std::vector<size_t> changes_at(order.blocks().size());
    for (uint32_t rank = 0; rank < order.blocks().size() && verdict_.hazard.empty();) {
      changes_at[rank] = changes_;
      const uint32_t index = order.blocks()[rank];
      walk_block(call, index);
      uint32_t next = rank + 1;
      for (const uint32_t successor : call.function->blocks[index].successors) {
        const uint32_t back = order.rank(successor);
        if (back <= rank && changes_at[back] != changes_) next = back;
      }
      rank = next;
    }
  }

  void walk_block(Call& call, uint32_t index) {
    const Block& block = call.function->blocks[index];
    const bool is_unsettled = call.is_unsettled || call.unsettled_blocks.contains(index);
    if (!is_unsettled && !may_run_[block.first]) return;
    if ((steps_ += block.terminator - block.first) > kMaxTaintSteps)
      refuse("the shader is too large");
    if (is_unsettled && !call.is_skipped && !contains(spans_, block.first))
      verdict_.unsettled_blocks.insert(block.first);
    for (uint32_t position = block.first + 1; position <= block.terminator; ++position) {
      if (module_.is_debug(module_[position])) continue;
      visit({call, index, position, call.is_skipped || contains(spans_, position), is_unsettled});
    }
  }

  void visit(const Step& at) {
    const Instruction& in = module_[at.position];
    const spirv::IdOperands operands = id_operands(module_, in);
    const bool uses_taint = std::ranges::any_of(
        operands.words, [&](uint32_t word) { return at.call.tainted.contains(in[word]); });
    if (!operands.is_known) return visit_unknown(at, operands, uses_taint);
    if (in.op() == Op::OpFunctionCall) return visit_call(at);
    if (spirv::is_discard(in.op()) && (at.is_skipped || at.is_unsettled))
      refuse("a discard depends on it");
    // All invocations skip alike, so none waits in vain. But then writes may come too late.
    if (is_barrier(in.op()) && at.is_skipped && !std::exchange(loses_barrier_, true))
      ++shared_changes_;
    if (!at.is_skipped) check_hazards(at, uses_taint);

    bool differs = uses_taint || at.is_skipped || (at.is_unsettled && may_see_other_lanes(in.op()));
    // A pointer or an image is named again after the skipped code, from the same operands.
    if (names_memory(module_, in)) differs = uses_taint;
    if (in.op() == Op::OpPhi) differs |= depends_on_path(at);
    const Access access = access_of(module_, in);
    if (access.read != 0) differs |= holds_taint(memory_at(at.call, access.read));
    if (access.written != 0) note_write(at, access.written, differs || at.is_unsettled);
    if (differs && in.result() != 0 && in.op() != Op::OpVariable) taint(at.call, in.result());
    if (in.op() == Op::OpReturnValue) raise(at.call.returns_taint, differs || at.is_unsettled);
    const bool chooses = in.op() == Op::OpBranchConditional || in.op() == Op::OpSwitch;
    if (chooses && uses_taint && !at.is_skipped) unsettle(at.call, at.block);
  }

  void visit_unknown(const Step& at, const spirv::IdOperands& operands, bool uses_taint) {
    if (at.is_skipped) refuse(kUnknownInstruction);
    const Instruction& in = module_[at.position];
    const auto points_to_taint = [&](uint32_t word) {
      return module_.pointee(module_.type_of(in[word])) != 0 &&
             holds_taint(memory_at(at.call, in[word]));
    };
    if (uses_taint || at.is_unsettled || std::ranges::any_of(operands.words, points_to_taint))
      refuse("an instruction whose effects are not known depends on it");
  }

  void visit_call(const Step& at) {
    const Instruction& in = module_[at.position];
    const Function* function = module_.function(in[kCallee]);
    if (function == nullptr) return refuse(kUnknownInstruction);
    Call*& callee = at.call.callees[at.position];
    if (callee == nullptr) callee = &calls_.emplace_back(Call{function, at.is_skipped});
    raise(callee->is_unsettled, at.is_unsettled);
    for (size_t i = 0; i < function->parameters.size(); ++i) {
      const Id argument = in[kCallFirstArgument + i];
      callee->arguments[function->parameters[i]] = memory_at(at.call, argument);
      if (is_indexed(at.call, argument)) callee->indexed_arguments.insert(function->parameters[i]);
      if (at.call.tainted.contains(argument)) taint(*callee, function->parameters[i]);
    }
    walk(*callee);
    if (callee->returns_taint || at.is_skipped) taint(at.call, in.result());
  }

  /// Whether an index that is no constant has a part in naming it, or an address has.
  bool is_indexed(const Call& call, Id pointer) const {
    const Instruction& in = module_.definition(pointer);
    if (!names_memory(module_, in)) {
      return call.indexed_arguments.contains(pointer) ||
             (in.op() != Op::OpVariable && in.op() != Op::OpFunctionParameter);
    }
    return std::ranges::any_of(id_operands(module_, in).words, [&](uint32_t word) {
      return &module_.definition(in[word]) >= &in ||
             (!module_.constant(in[word]) && is_indexed(call, in[word]));
    });
  }

  void check_hazards(const Step& at, bool uses_taint) {
    const Instruction& in = module_[at.position];
    const Op op = in.op();
    const auto is_tainted = [&](Id id) { return at.call.tainted.contains(id); };
    if (at.is_unsettled && op == Op::OpLoopMerge) refuse("a loop depends on it");
    if (at.is_unsettled && is_barrier(op)) refuse("a barrier depends on it");
    const Access access = access_of(module_, in);
    const bool picks_part = op == Op::OpVectorExtractDynamic || op == Op::OpVectorInsertDynamic;
    const bool names_texel =
        spirv::reads_image(op) || (op >= Op::OpImageQueryFormat && op <= Op::OpImageQuerySamples);
    if (is_tainted(access.read) || is_tainted(access.written) || (op == Op::OpLoad && uses_taint) ||
        (picks_part && is_tainted(in[in.size() - 1])))
      refuse("an index or an address depends on it");
    if ((names_texel && uses_taint) || (op == Op::OpImageWrite && is_tainted(in[kWriteCoordinate])))
      refuse("an image's coordinates depend on it");
    if (!at.is_unsettled) return;

    // The branch may be all that keeps an index in range, or an unbound resource untouched.
    const bool has_run = has_run_[at.call.function->blocks[at.block].first];
    const bool by_texel = op == Op::OpImageWrite || (names_texel && !spirv::samples_image(op));
    bool is_risky = by_texel || picks_part || spirv::is_atomic(op) || op == Op::OpArrayLength;
    for (const Id pointer : {access.read, access.written}) {
      if (pointer == 0) continue;
      const Id memory = memory_at(at.call, pointer).variable;
      const bool is_bound = has_run || is_own_memory(module_, memory, entry_.stage) ||
                            spirv::storage_of(module_, memory) == StorageClass::Input;
      is_risky |= memory == kUnnamedMemory || !is_bound || is_indexed(at.call, pointer);
    }
    if (is_risky) refuse("it decides whether memory is accessed");
  }

  bool depends_on_path(const Step& at) const {
    return std::ranges::any_of(at.call.function->blocks[at.block].predecessors, [&](uint32_t from) {
      return at.call.unsettled_blocks.contains(from) || at.call.tainted_branches.contains(from);
    });
  }

  void note_write(const Step& at, Id pointer, bool differs) {
    const Memory memory = memory_at(at.call, pointer);
    const bool is_own = is_own_memory(module_, memory.variable, entry_.stage);
    if ((!differs && (is_own || !loses_barrier_)) || !tainted_memory_.insert(memory).second) return;
    ++changes_;
    shared_changes_ += is_own ? 0 : 1;
    switch (spirv::storage_of(module_, pointer)) {
      case StorageClass::Output:
        if (entry_.stage != Stage::Fragment) refuse("the next stage depends on it");
        if (module_.decoration(memory.variable, spv::Decoration::BuiltIn))
          refuse("the depth or the coverage depends on it");
        break;
      case StorageClass::Function:
      case StorageClass::Private:
      case StorageClass::Workgroup:
      case StorageClass::Uniform:
      case StorageClass::StorageBuffer:
      case StorageClass::PhysicalStorageBuffer:
      case StorageClass::Image:
      case StorageClass::AtomicCounter:
      case StorageClass::Max:  // An image.
        break;
      default:
        refuse("another shader depends on it");
    }
    // A vertex shader's store may be a fragment shader's index in the same draw.
    const bool is_last_stage = entry_.stage == Stage::Fragment || entry_.stage == Stage::Compute;
    if (!is_own && !is_last_stage) refuse("another shader depends on it");
  }

  void unsettle(Call& call, uint32_t block) {
    if (!call.tainted_branches.insert(block).second) return;
    ++changes_;
    for (const uint32_t other : order_of(*call.function).controlled_by(block))
      call.unsettled_blocks.insert(other);
  }

  const Module& module_;
  const spirv::EntryPoint& entry_;
  const CodeSpans& spans_;
  const std::vector<bool>& has_run_;
  /// The others matter only if the skipped code could lead to them.
  std::vector<bool> may_run_;
  SkipVerdict verdict_;
  std::list<Call> calls_;
  std::map<Id, BlockOrder> orders_;
  std::unordered_map<Id, Id> roots_;
  /// Variables that stand for others too, whose members may lie elsewhere.
  std::set<Id> aliased_ = {kUnnamedMemory};
  std::set<Memory> tainted_memory_;
  bool loses_barrier_ = false;
  size_t changes_ = 0;
  size_t shared_changes_ = 0;
  uint64_t steps_ = 0;
};

/// With these, a pointer may come from a choice or from memory, and so point to any variable.
bool has_variable_pointers(const Module& module) {
  return std::ranges::any_of(module.instructions(), [&](const Instruction& in) {
    const Instruction& type = module.definition(in.type());
    if (type.op() == spirv::kOpTypeUntypedPointer) return true;
    return type.op() == Op::OpTypePointer && in.op() != Op::OpVariable &&
           in.op() != Op::OpFunctionParameter && !names_memory(module, in) &&
           type[kPointerStorage] != word(StorageClass::PhysicalStorageBuffer);
  });
}

}  // namespace

SkipVerdict judge_skipping(const Module& module, const spirv::EntryPoint& entry,
                           const CodeSpans& spans, const std::vector<bool>& has_run) {
  if (has_variable_pointers(module)) return {"the shader chooses between pointers"};
  for (const CodeSpan& span : spans) {
    for (const Id result : results_of(module, span)) {
      const Instruction& in = module.definition(result);
      if (!names_memory(module, in) && plain_words(module, in.type(), ~0U) == 0)
        return {"one of its results is no number"};
    }
  }
  return TaintWalk(module, entry, spans, has_run).run();
}

std::string judge_doubling(const Module& module, Stage stage, const CodeSpans& spans) {
  if (has_variable_pointers(module)) return "the shader chooses between pointers";
  EffectFinder finder(module);
  for (const CodeSpan& span : spans) {
    const Effects effects = finder.of(span);
    if (effects.has_unknown_instruction) return kUnknownInstruction;
    // A parameter may stand for any other variable, unless it points to a local one.
    const auto is_vague = [&](Id memory) {
      return memory == kUnnamedMemory ||
             (module.definition(memory).op() == Op::OpFunctionParameter &&
              spirv::storage_of(module, memory) != StorageClass::Function);
    };
    const auto may_be_same = [&](Id one, Id other) {
      return one == other || ((is_vague(one) || is_vague(other)) &&
                              spirv::storage_of(module, one) == spirv::storage_of(module, other));
    };
    for (const Id written : effects.writes) {
      if (std::ranges::none_of(effects.reads, [&](Id read) { return may_be_same(read, written); }))
        continue;
      if (!is_own_memory(module, written, stage)) return "it changes memory that it also reads";
      if (plain_words(module, module.pointee(module.type_of(written)), kMaxRestoredWords) == 0)
        return "it changes a large variable that it also reads";
    }
  }
  return {};
}

}  // namespace shaderprobe
