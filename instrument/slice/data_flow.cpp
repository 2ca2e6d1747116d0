#include "instrument/slice/data_flow.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "instrument/error.h"
#include "instrument/flow/block_order.h"
#include "instrument/flow/effects.h"
#include "instrument/slice/flow_memory.h"
#include "instrument/slice/scalar_values.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

constexpr size_t kMaxFlowNodes = 20'000'000;

class FlowWalk {
 public:
  FlowWalk(const Module& module, const spirv::EntryPoint& entry, const Invocation& invocation,
           const spirv::Specialisation& constants)
      : module_(module),
        entry_(entry),
        constants_(constants),
        steps_(invocation),
        memory_(flow_, module, steps_, entry.stage),
        effects_(module) {}

  DataFlow run() {
    Frame root{*module_.function(entry_.function)};
    call(root);
    for (const Id variable : entry_.interface) {
      if (spirv::storage_of(module_, variable) == StorageClass::Output) note_output(variable);
    }
    return std::move(flow_);
  }

 private:
  /// A branch that was taken, until all its ways meet again.
  struct Decision {
    uint32_t node;
    std::optional<uint32_t> join;
    /// See Controlled::escaping.
    std::set<Id> escaping;
  };
  /// Of the code that one branch controls.
  struct Controlled {
    std::set<Id> written;
    /// Its results that later code uses with no phi, as it may those of a loop's last pass.
    std::set<Id> escaping;
  };
  struct Frame {
    const Function& function;
    /// The decision under which it was called.
    uint32_t outer = kNone;
    std::unordered_map<Id, FlowNodes> values;
    std::unordered_map<Id, FlowPointer> pointers;
    std::vector<Decision> decisions;

    uint32_t control() const { return decisions.empty() ? outer : decisions.back().node; }
  };

  uint32_t add(FlowNode node) {
    flow_.nodes.push_back(std::move(node));
    return static_cast<uint32_t>(flow_.nodes.size() - 1);
  }

  FlowNodes constant(const Instruction& in) {
    const Instruction& type = module_.definition(in.type());
    const uint32_t count = count_scalars(module_, in.type());
    const auto spec_id = module_.decoration(in.result(), spv::Decoration::SpecId);
    uint64_t bits = uint64_t{in[kConstantValue + 1]} << 32 | in[kConstantValue];
    if (in.op() == Op::OpConstantTrue || in.op() == Op::OpSpecConstantTrue) bits = 1;
    if (spec_id && constants_.contains(*spec_id)) bits = constants_.at(*spec_id);
    FlowNodes nodes;
    const bool is_expression = in.op() == Op::OpSpecConstantOp;
    if (is_expression || in.op() == Op::OpConstantComposite ||
        in.op() == Op::OpSpecConstantComposite) {
      for (const Id part : in.from(is_expression ? kSecondOperand : kFirstOperand)) {
        if (&module_.definition(part) < &in && module_.type_of(part) != 0)
          std::ranges::copy(global(part), std::back_inserter(nodes));
      }
      if (!is_expression) return nodes;
      FlowNode unknown;
      for (const uint32_t node : nodes) unknown.edges.push_back({node, 1});
      nodes.assign(count, add(unknown));
      return nodes;
    }
    const std::optional<double> value = in.op() == Op::OpUndef ? std::nullopt
                                        : count > 1            ? 0
                                                               : scalar_constant(type, bits);
    if (!spec_id) {
      nodes.assign(count, add({.value = value, .is_unwritten = in.op() == Op::OpUndef}));
      return nodes;
    }
    const std::string name = module_.name(in.result());
    nodes =
        memory_.read({.name = name.empty() ? fmt::format("_{}", in.result()) : name}, count, {});
    for (const uint32_t node : nodes) flow_.nodes[node].value = value;
    return nodes;
  }

  const FlowNodes& global(Id id) {
    if (!globals_.contains(id)) globals_[id] = constant(module_.definition(id));
    return globals_[id];
  }

  const FlowNodes& value(const Frame& frame, Id id) {
    const auto found = frame.values.find(id);
    return found != frame.values.end() ? found->second : global(id);
  }

  FlowPointer declare(const Instruction& variable) {
    const FlowPointer pointer = memory_.declare(variable.result());
    if (const Id initial = variable[kVariableStorage + 1])
      memory_.store(pointer, global(initial), kNone);
    return pointer;
  }

  FlowPointer pointer(const Frame& frame, Id id) {
    if (const auto found = frame.pointers.find(id); found != frame.pointers.end())
      return found->second;
    const Instruction& in = module_.definition(id);
    if (in.op() != Op::OpVariable)
      return {.part = {module_.pointee(in.type())}, .indices = value(frame, id)};
    if (!variables_.contains(id)) variables_[id] = declare(in);
    return variables_[id];
  }

  void note_output(Id variable) {
    const auto location = module_.decoration(variable, spv::Decoration::Location);
    const auto built_in = module_.decoration(variable, spv::Decoration::BuiltIn);
    const bool is_place =
        built_in == word(spv::BuiltIn::FragDepth) || built_in == word(spv::BuiltIn::Position);
    const Id block = module_.pointee(module_.type_of(variable));
    if (variables_.contains(variable) &&
        module_.decoration(block, spv::Decoration::BuiltIn, 0) == word(spv::BuiltIn::Position))
      flow_.outputs[kNone] = memory_.load(memory_.index(variables_[variable], add({0})), kNone);
    // The second source of a blend has the first one's location.
    if (!variables_.contains(variable) || (!location && !is_place) ||
        module_.decoration(variable, spv::Decoration::Index).value_or(0) != 0)
      return;
    const FlowNodes all = memory_.load(variables_[variable], kNone);
    const Instruction& type = module_.definition(variables_[variable].part.type);
    const size_t each =
        type.op() == Op::OpTypeArray ? count_scalars(module_, type[kElementType]) : all.size();
    for (size_t i = 0; i < all.size(); ++i)
      flow_.outputs[is_place ? kNone : *location + i / each].push_back(all[i]);
  }

  /// Ties an instruction's new nodes to the decision that it ran under.
  void settle(const Frame& frame, size_t first, uint32_t position) {
    for (FlowNode& node : std::span(flow_.nodes).subspan(first)) {
      // Constants and inputs are made when they are first used, and near misses have a fixed form.
      if (node.position == position && frame.control() != kNone)
        node.edges.push_back({frame.control()});
    }
  }

  FlowNodes call(Frame& frame) {
    const BlockOrder& order =
        orders_.try_emplace(frame.function.id, module_, frame.function).first->second;
    for (uint32_t index = 0, from = 0;;) {
      const Block& block = frame.function.blocks[index];
      const uint32_t chooser = frame.control();
      end_decisions(frame, index);
      run_phis(frame, block, frame.function.blocks[from].label, chooser);
      for (uint32_t position = block.first + 1; position < block.tail && !has_ended_; ++position) {
        const size_t first = flow_.nodes.size();
        run_instruction(frame, position);
        if (module_[position].op() != Op::OpFunctionCall) settle(frame, first, position);
      }
      if (flow_.nodes.size() > kMaxFlowNodes || ++blocks_run_ > kMaxFlowNodes)
        throw InputError("the invocation runs too long to be followed");
      const Instruction& last = module_[block.terminator];
      has_ended_ |= spirv::ends_invocation(last.op());
      if (const uint32_t step = last.op() == Op::OpReturnValue
                                    ? steps_.take(block.terminator, StepKind::Exit)
                                    : kNone;
          step != kNone)
        flow_.shown[step] = value(frame, last[kReturnedValue]);
      if (has_ended_ || block.successors.empty())
        return last.op() == Op::OpReturnValue && !has_ended_
                   ? passed_on(value(frame, last[kReturnedValue]), block.terminator,
                               frame.control())
                   : FlowNodes();
      from = std::exchange(
          index, block.successors.size() == 1 ? block.successors[0] : branch(frame, order, index));
    }
  }

  void end_decisions(Frame& frame, uint32_t block) {
    for (const Decision& decision : frame.decisions) {
      for (const Id id : decision.join == block ? decision.escaping : std::set<Id>()) {
        if (frame.values.contains(id))
          frame.values[id] = passed_on(frame.values[id], kNone, decision.node);
        if (frame.pointers.contains(id)) frame.pointers[id].indices.push_back(decision.node);
      }
    }
    std::erase_if(frame.decisions,
                  [&](const Decision& decision) { return decision.join == block; });
  }

  FlowNodes passed_on(const FlowNodes& values, uint32_t position, uint32_t decision) {
    FlowNodes nodes;
    for (const uint32_t node : values) {
      nodes.push_back(add({flow_.nodes[node].value, position, {{node, 1}}}));
      if (decision != kNone) flow_.nodes.back().edges.push_back({decision});
    }
    return nodes;
  }

  /// All take their values at once.
  void run_phis(Frame& frame, const Block& block, Id from, uint32_t chooser) {
    std::vector<std::pair<uint32_t, FlowNodes>> taken;
    for (uint32_t position = block.first + 1; position < block.body; ++position) {
      const Instruction& in = module_[position];
      for (uint32_t at = kFirstOperand; in.op() == Op::OpPhi && at + 1 < in.size(); at += 2) {
        if (in[at + 1] == from)
          taken.emplace_back(position, passed_on(value(frame, in[at]), kNone, chooser));
      }
    }
    for (auto& [position, nodes] : taken) set_result(frame, position, std::move(nodes));
  }

  uint32_t branch(Frame& frame, const BlockOrder& order, uint32_t index) {
    const Block& block = frame.function.blocks[index];
    const Instruction& in = module_[block.terminator];
    const uint32_t step = steps_.take(block.terminator, StepKind::Branch);
    if (step == kNone || steps_[step].value().words.empty())
      throw InputError("the trace ends before the invocation does");
    const std::vector<uint32_t> selector = steps_[step].value().words;
    Id target = in.op() == Op::OpSwitch ? in[kSwitchDefault]
                                        : in[selector[0] != 0 ? kTrueTarget : kFalseTarget];
    for (size_t at = kSwitchDefault + 1;
         in.op() == Op::OpSwitch && at + selector.size() < in.size(); at += selector.size() + 1) {
      if (std::ranges::equal(selector, in.from(at).first(selector.size())))
        target = in[at + selector.size()];
    }
    FlowNode node{.position = block.terminator};
    for (const uint32_t operand : value(frame, in[kBranchCondition]))
      node.edges.push_back({operand});
    if (frame.control() != kNone) node.edges.push_back({frame.control()});
    const Controlled& controlled = controlled_by(frame.function, order, index);
    // Each pass of a loop makes a decision that holds the one before.
    if (frame.decisions.empty() || frame.decisions.back().join != order.join_of(index))
      frame.decisions.push_back({kNone, order.join_of(index)});
    Decision& decision = frame.decisions.back();
    decision.node = add(std::move(node));
    decision.escaping.insert(controlled.escaping.begin(), controlled.escaping.end());
    for (const Id written : controlled.written) {
      if (FlowVariable* variable =
              written != kUnnamedMemory ? pointer(frame, written).variable : nullptr)
        memory_.note_near_miss(*variable, decision.node);
    }
    return frame.function.block_index.at(target);
  }

  const Controlled& controlled_by(const Function& function, const BlockOrder& order,
                                  uint32_t index) {
    const auto [known, is_new] = controlled_.try_emplace(function.blocks[index].label);
    Controlled& found = known->second;
    if (!is_new) return found;
    const std::vector<uint32_t> inside = order.controlled_by(index);
    std::set<Id> results;
    for (const uint32_t other : inside) {
      const Block& block = function.blocks[other];
      found.written.merge(effects_.of({block.first, block.terminator}).writes);
      for (uint32_t position = block.first + 1; position < block.tail; ++position)
        results.insert(module_[position].result());
    }
    const bool ends_a_loop = std::ranges::binary_search(inside, index);
    for (uint32_t other = 0; ends_a_loop && other < function.blocks.size(); ++other) {
      if (std::ranges::binary_search(inside, other)) continue;
      for (uint32_t position = function.blocks[other].first;
           position <= function.blocks[other].terminator; ++position) {
        for (const uint32_t at : id_operands(module_, module_[position]).words) {
          if (results.contains(module_[position][at])) found.escaping.insert(module_[position][at]);
        }
      }
    }
    return found;
  }

  /// The trace's values take the place of those that were worked out.
  void set_result(Frame& frame, uint32_t position, FlowNodes nodes) {
    for (const StepKind kind : {StepKind::Result, StepKind::Value}) {
      const uint32_t step = steps_.take(position, kind);
      if (step == kNone) continue;
      const auto recorded = steps_.scalars(steps_[step].value());
      if (recorded.size() != nodes.size() ||
          (kind == StepKind::Value && access_of(module_, module_[position]).written != 0))
        continue;
      nodes = passed_on(nodes, position, kNone);
      for (size_t i = 0; i < nodes.size(); ++i) flow_.nodes[nodes[i]].value = recorded[i];
      flow_.shown[step] = nodes;
      if (kind == StepKind::Value) flow_.variables[steps_[step].name()] = nodes;
    }
    frame.values[module_[position].result()] = std::move(nodes);
  }

  void note_arguments(const Frame& callee, uint32_t position) {
    for (const Id parameter : callee.function.parameters) {
      const std::string name = module_.name(parameter);
      const uint32_t step =
          steps_.take_argument(position, name.empty() ? fmt::format("_{}", parameter) : name);
      const auto pointer = callee.pointers.find(parameter);
      const bool is_own = pointer != callee.pointers.end() && pointer->second.variable != nullptr &&
                          pointer->second.variable->is_own;
      if (step != kNone)
        flow_.shown[step] =
            is_own ? memory_.load(pointer->second, kNone) : value(callee, parameter);
    }
  }

  void run_call(Frame& frame, uint32_t position) {
    const Instruction& in = module_[position];
    Frame callee{module_.callee(position), frame.control()};
    for (size_t i = 0; i < callee.function.parameters.size(); ++i) {
      const Id argument = in[kCallFirstArgument + i];
      if (count_scalars(module_, module_.type_of(argument)) == 0) {
        callee.pointers[callee.function.parameters[i]] = pointer(frame, argument);
      } else {
        callee.values[callee.function.parameters[i]] = value(frame, argument);
      }
    }
    note_arguments(callee, position);
    set_result(frame, position, passed_on(call(callee), position, kNone));
  }

  void run_pointer(Frame& frame, const Instruction& in) {
    FlowPointer found = pointer(frame, in[kChainBase]);
    for (const Id index : in.from(spirv::is_access_chain(in.op()) ? kChainFirstIndex : in.size()))
      found = memory_.index(std::move(found), value(frame, index).at(0));
    for (const Id place :
         in.from(in.op() == Op::OpImageTexelPointer ? kChainFirstIndex : in.size())) {
      std::ranges::copy(value(frame, place), std::back_inserter(found.indices));
      found.part = {module_.pointee(in.type())};
      found.is_known = false;
    }
    frame.pointers[in.result()] = std::move(found);
  }

  void run_instruction(Frame& frame, uint32_t position) {
    const Instruction& in = module_[position];
    const Op op = in.op();
    if (op == Op::OpPhi || module_.is_debug(in)) return;
    if (op == Op::OpUndef) return;
    if (op == Op::OpVariable) return void(frame.pointers[in.result()] = declare(in));
    if (op == Op::OpFunctionCall && module_.function(in[kCallee]) != nullptr)
      return run_call(frame, position);
    if (names_memory(module_, in)) return run_pointer(frame, in);
    if (op == Op::OpLoad)
      return set_result(frame, position, memory_.load(pointer(frame, in[kLoadPointer]), position));
    if (op == Op::OpStore)
      return memory_.store(pointer(frame, in[kStorePointer]), value(frame, in[kStoreValue]),
                           position);
    if (op == Op::OpCopyMemory)
      return memory_.store(pointer(frame, in[kStorePointer]),
                           memory_.load(pointer(frame, in[kCopySource]), position), position);
    has_ended_ |= spirv::is_discard(op);

    std::map<uint32_t, FlowNodes> by_word;
    std::vector<FlowNodes> operands;
    const Access access = access_of(module_, in);
    for (const uint32_t at : id_operands(module_, in).words) {
      if (count_scalars(module_, module_.type_of(in[at])) != 0)
        operands.push_back(by_word[at] = value(frame, in[at]));
    }
    if (spirv::reads_image(op) || op == Op::OpImageWrite) {
      FlowNodes nodes = memory_.access_image(pointer(frame, std::max(access.read, access.written)),
                                             by_word, position);
      return op == Op::OpImageWrite ? void() : set_result(frame, position, std::move(nodes));
    }
    if (access.read != 0) operands = {memory_.load(pointer(frame, access.read), position)};
    const size_t first = flow_.nodes.size();
    FlowNodes nodes = access.read != 0 ? operands[0] : compute(flow_, module_, in, operands);
    for (FlowNode& node : std::span(flow_.nodes).subspan(first)) node.position = position;
    if (access.written != 0 && !spirv::is_atomic(op)) {
      // modf and frexp return their second result through a pointer.
      const FlowPointer second = pointer(frame, access.written);
      memory_.store(second, passed_on(operands.at(0), position, kNone), position);
    }
    if (in.type() != 0) set_result(frame, position, std::move(nodes));
  }

  const Module& module_;
  const spirv::EntryPoint& entry_;
  const spirv::Specialisation& constants_;
  DataFlow flow_;
  RecordedSteps steps_;
  FlowMemory memory_;
  EffectFinder effects_;
  std::unordered_map<Id, FlowNodes> globals_;
  std::unordered_map<Id, FlowPointer> variables_;
  std::map<Id, BlockOrder> orders_;
  /// By the label of the branch's block.
  std::unordered_map<Id, Controlled> controlled_;
  size_t blocks_run_ = 0;
  bool has_ended_ = false;
};

}  // namespace

DataFlow follow_trace(const Module& module, const spirv::EntryPoint& entry,
                      const Invocation& invocation, const spirv::Specialisation& constants) {
  if (invocation.truncated)
    throw InputError("the invocation's trace is too long for the record buffer");
  return FlowWalk(module, entry, invocation, constants).run();
}

}  // namespace shaderprobe
