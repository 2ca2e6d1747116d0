#include "instrument/spirv/module.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "instrument/error.h"
#include "instrument/limits.h"
#include "instrument/spirv/operands.h"

namespace shaderprobe::spirv {
namespace {

constexpr size_t kHeaderSize = 5;

std::optional<Stage> stage_of(spv::ExecutionModel model) {
  using Model = spv::ExecutionModel;
  static const std::map<Model, Stage> stages = {
      {Model::Vertex, Stage::Vertex},
      {Model::TessellationControl, Stage::TessControl},
      {Model::TessellationEvaluation, Stage::TessEval},
      {Model::Geometry, Stage::Geometry},
      {Model::Fragment, Stage::Fragment},
      {Model::GLCompute, Stage::Compute},
      {Model::TaskNV, Stage::Task},
      {Model::TaskEXT, Stage::Task},
      {Model::MeshNV, Stage::Mesh},
      {Model::MeshEXT, Stage::Mesh},
      {Model::RayGenerationKHR, Stage::RayGen},
      {Model::IntersectionKHR, Stage::Intersection},
      {Model::AnyHitKHR, Stage::AnyHit},
      {Model::ClosestHitKHR, Stage::ClosestHit},
      {Model::MissKHR, Stage::Miss},
      {Model::CallableKHR, Stage::Callable},
  };
  const auto found = stages.find(model);
  return found == stages.end() ? std::nullopt : std::optional(found->second);
}

/// The specification's limit counts neither.
constexpr uint32_t kVectorAndMatrixDepth = 2;

std::span<const Id> parts_of_type(const Instruction& in) {
  const auto one = [&](size_t word) { return in.from(word).first(in.size() > word ? 1 : 0); };
  if (in.op() == kOpTypeVectorId) return one(2);
  switch (in.op()) {
    case Op::OpTypeVector:
    case Op::OpTypeMatrix:
    case Op::OpTypeArray:
    case Op::OpTypeRuntimeArray:
      return one(2);
    case Op::OpTypePointer:
      return one(3);
    case Op::OpTypeStruct:
      return in.from(2);
    default:
      return {};
  }
}

[[noreturn]] void malformed(const std::string& why) {
  throw UnreadableShader("not a well-formed SPIR-V module: " + why);
}

}  // namespace

Module Module::from_bytes(std::string_view bytes) {
  Words words(bytes.size() / 4);
  bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * 4);
  if (!words.empty() && words[0] == __builtin_bswap32(spv::MagicNumber)) {
    for (uint32_t& value : words) value = __builtin_bswap32(value);
  }
  if (bytes.size() % 4 != 0 && !words.empty() && words[0] == spv::MagicNumber) {
    malformed("its size is not a multiple of 4 bytes");
  }
  return Module(std::move(words));
}

Module::Module(Words words) : words_(std::move(words)) {
  if (words_.empty() || words_[0] != spv::MagicNumber) {
    throw UnreadableShader("not SPIR-V: the magic number is missing");
  }
  if (words_.size() < kHeaderSize) malformed("its header is cut short");
  if (bound() > limits::kIdBound) {
    malformed(fmt::format("its id bound, {}, is over the limit of {}", bound(), limits::kIdBound));
  }
  if (words_.size() > limits::kModuleBytes / 4) {
    throw UnreadableShader(
        fmt::format("the module is over the limit of {} MiB", limits::kModuleBytes >> 20));
  }
  split();
  check_types();
  std::optional<uint32_t> open;
  for (uint32_t position = 0; position < size(); ++position) {
    const Op op = instructions_[position].op();
    if (op == Op::OpFunction && !open) {
      open = position;
    } else if (op == Op::OpFunctionEnd && open) {
      index_function(*open, position);
      open.reset();
    } else if (!open) {
      index_global(position);
    }
  }
  if (open) malformed("its last function has no end");
  for (Function& caller : functions_) {
    std::erase_if(caller.calls, [&](uint32_t call) { return !function((*this)[call][kCallee]); });
  }
  for (const EntryPoint& entry : entry_points_) {
    if (!function(entry.function)) malformed("entry point " + entry.name + " has no body");
  }
}

void Module::split() {
  definitions_.resize(bound());
  for (size_t at = kHeaderSize; at < words_.size();) {
    const size_t count = words_[at] >> spv::WordCountShift;
    if (count == 0) malformed(fmt::format("the instruction at word {} has no length", at));
    if (count > words_.size() - at) malformed(fmt::format("it is cut short at word {}", at));
    Instruction& in = instructions_.emplace_back(std::span(words_).subspan(at, count));
    // An instruction that starts with a type and a new id defines a value, whatever its opcode.
    if (in.result() == 0 && is_type(definition(in[1]).op()) && in[2] != 0 && in[2] < bound() &&
        definition(in[2]).size() == 0 && in.op() > Op::OpPtrDiff) {
      in.assume_result();
    }
    const Id result = in.result();
    if (result != 0 && result >= bound()) malformed(fmt::format("id {} is out of bounds", result));
    if (definition(result).size() != 0) malformed(fmt::format("id {} is defined twice", result));
    if (result != 0) definitions_[result] = size();
    at += count;
  }
}

/// What walks through a type may then take it to end.
void Module::check_types() const {
  std::unordered_map<Id, uint32_t> depths;
  std::set<Id> declared_ahead;
  for (const Instruction& in : instructions_) {
    if (in.op() == Op::OpTypeForwardPointer) declared_ahead.insert(in[1]);
    const std::span<const Id> parts = parts_of_type(in);
    if (parts.empty()) continue;
    if ((in.op() == Op::OpTypeVector && in[kElementCount] - 2 > limits::kVectorLength - 2) ||
        (in.op() == Op::OpTypeMatrix && in[kElementCount] - 2 > 14))
      malformed(fmt::format("type {} has {} components", in.result(), in[kElementCount]));
    uint32_t depth = 0;
    for (const Id part : parts) {
      const auto known = depths.find(part);
      // A buffer address may be used before it is defined, so that a struct can point to itself.
      const bool is_early_address = definition(part).op() == Op::OpTypePointer &&
                                    declared_ahead.contains(part) && part != in.result();
      if (known == depths.end() && !parts_of_type(definition(part)).empty() && !is_early_address) {
        malformed(fmt::format("type {} is used before it is defined", part));
      }
      if (known != depths.end() && in.op() != Op::OpTypePointer)
        depth = std::max(depth, known->second);
    }
    depths[in.result()] = depth + (in.op() == Op::OpTypePointer ? 0 : 1);
    if (depths[in.result()] > limits::kTypeNesting + kVectorAndMatrixDepth)
      malformed(fmt::format("its types nest over {} deep", limits::kTypeNesting));
  }
}

void Module::index_global(uint32_t position) {
  const Instruction& in = instructions_[position];
  switch (in.op()) {
    case Op::OpCapability:
      capabilities_.push_back(static_cast<spv::Capability>(in[kCapabilityOperand]));
      break;
    case Op::OpExtInstImport:
      instruction_sets_[in[1]] = in.string_at(2);
      break;
    case Op::OpEntryPoint:
      if (const auto stage = stage_of(static_cast<spv::ExecutionModel>(in[kEntryModel]))) {
        const std::string name = in.string_at(3);
        const auto interface = in.from(4 + name.size() / 4);
        entry_points_.push_back(
            {*stage, in[kEntryFunction], name, {interface.begin(), interface.end()}, position});
      }
      break;
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId:
      execution_modes_.push_back(position);
      break;
    case Op::OpName:
      names_[{in[kNameTarget], kWhole}] = position;
      break;
    case Op::OpMemberName:
      names_[{in[kNameTarget], in[kNameMember]}] = position;
      break;
    case Op::OpDecorate:
      decorations_[{in[kDecorationTarget], kWhole,
                    static_cast<spv::Decoration>(in[kDecorationKind])}] = in[kDecorationValue];
      break;
    case Op::OpMemberDecorate:
      decorations_[{in[kDecorationTarget], in[kMemberDecorationMember],
                    static_cast<spv::Decoration>(in[kMemberDecorationKind])}] =
          in[kMemberDecorationValue];
      break;
    default:
      break;
  }
}

void Module::index_function(uint32_t first, uint32_t last) {
  Function function{.id = instructions_[first].result(), .first = first, .last = last};
  for (uint32_t position = first + 1; position < last; ++position) {
    const Instruction& in = instructions_[position];
    if (in.op() == Op::OpFunctionParameter) function.parameters.push_back(in.result());
    if (in.op() == Op::OpFunctionCall) function.calls.push_back(position);
    if (in.op() != Op::OpLabel) continue;
    if (!function.blocks.empty()) close_block(function.blocks.back(), position);
    function.block_index[in.result()] = static_cast<uint32_t>(function.blocks.size());
    function.blocks.push_back({.label = in.result(), .first = position});
  }
  if (function.blocks.empty()) return;
  close_block(function.blocks.back(), last);
  link_blocks(function);
  std::erase_if(function.calls, [&](uint32_t call) { return call < function.blocks[0].first; });
  function_index_[function.id] = static_cast<uint32_t>(functions_.size());
  functions_.push_back(std::move(function));
}

void Module::close_block(Block& block, uint32_t end) const {
  const auto previous_real = [&](uint32_t position) {
    do {
      --position;
    } while (position > block.first && is_debug(instructions_[position]));
    return position;
  };
  block.terminator = previous_real(end);
  if (block.terminator == block.first) malformed(fmt::format("block {} is empty", block.label));
  const uint32_t before = previous_real(block.terminator);
  const Op op = instructions_[before].op();
  block.tail = op == Op::OpLoopMerge || op == Op::OpSelectionMerge ? before : block.terminator;
  block.body = block.first + 1;
  for (uint32_t position = block.body; position < block.tail; ++position) {
    const Op head = instructions_[position].op();
    if (head == Op::OpPhi || head == Op::OpVariable || head == kOpUntypedVariable) {
      block.body = position + 1;
    }
  }
}

void Module::link_blocks(Function& function) const {
  for (uint32_t index = 0; index < function.blocks.size(); ++index) {
    const Instruction& in = instructions_[function.blocks[index].terminator];
    std::vector<Id> targets;
    if (in.op() == Op::OpBranch) targets = {in[kBranchTarget]};
    if (in.op() == Op::OpBranchConditional) targets = {in[kTrueTarget], in[kFalseTarget]};
    if (in.op() == Op::OpSwitch) {
      const uint32_t stride = definition(type_of(in[kBranchCondition]))[kScalarBits] == 64 ? 3 : 2;
      for (uint32_t at = 2; at < in.size(); at += stride) targets.push_back(in[at]);
    }
    for (const Id target : targets) {
      const auto found = function.block_index.find(target);
      if (found == function.block_index.end()) {
        malformed(fmt::format("a branch leads to {}, which is no block of its function", target));
      }
      std::vector<uint32_t>& arrivals = function.blocks[found->second].predecessors;
      if (!arrivals.empty() && arrivals.back() == index) continue;
      arrivals.push_back(index);
      function.blocks[index].successors.push_back(found->second);
    }
  }
}

uint32_t Module::functions_start() const {
  const auto found = std::ranges::find(instructions_, Op::OpFunction, &Instruction::op);
  return static_cast<uint32_t>(found - instructions_.begin());
}

const Instruction& Module::definition(Id id) const {
  static const Instruction none;
  return id < bound() && definitions_[id] != 0 ? instructions_[definitions_[id] - 1] : none;
}

Id Module::pointee(Id pointer_type) const {
  const Instruction& in = definition(pointer_type);
  return in.op() == Op::OpTypePointer ? in[kPointeeType] : 0;
}

std::optional<uint32_t> Module::constant(Id id) const {
  const Instruction& in = definition(id);
  return in.op() == Op::OpConstant ? std::optional(in[kConstantValue]) : std::nullopt;
}

const Function* Module::function(Id id) const {
  const auto found = function_index_.find(id);
  return found == function_index_.end() ? nullptr : &functions_[found->second];
}

std::vector<const Function*> Module::reachable_from(const std::vector<Id>& roots) const {
  std::vector<const Function*> order;
  std::unordered_map<Id, bool> finished;
  std::vector<std::pair<const Function*, size_t>> stack;
  const auto visit = [&](const Function& next) {
    const auto [seen, is_new] = finished.try_emplace(next.id, false);
    if (is_new) stack.emplace_back(&next, 0);
    if (!is_new && !seen->second) malformed("it has recursion, which shaders may not");
    if (stack.size() > limits::kCallNesting)
      malformed(fmt::format("calls nest over {} deep", limits::kCallNesting));
  };
  for (const Id root : roots) {
    for (visit(*function(root)); !stack.empty();) {
      auto& [caller, next] = stack.back();
      if (next < caller->calls.size()) {
        visit(callee(caller->calls[next++]));
      } else {
        finished[caller->id] = true;
        order.push_back(caller);
        stack.pop_back();
      }
    }
  }
  return order;
}

const Instruction* Module::execution_mode(const EntryPoint& entry, spv::ExecutionMode mode) const {
  for (const uint32_t position : execution_modes_) {
    const Instruction& in = instructions_[position];
    if (in[kModeFunction] == entry.function && in[kModeKind] == word(mode)) return &in;
  }
  return nullptr;
}

bool Module::has_capability(spv::Capability capability) const {
  return std::ranges::find(capabilities_, capability) != capabilities_.end();
}

std::string Module::name(Id id, uint32_t member) const {
  const auto found = names_.find({id, member});
  return found == names_.end() ? "" : (*this)[found->second].string_at(member == kWhole ? 2 : 3);
}

std::optional<uint32_t> Module::decoration(Id id, spv::Decoration which, uint32_t member) const {
  const auto found = decorations_.find({id, member, which});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

std::string_view Module::instruction_set(const Instruction& in) const {
  if (in.op() != Op::OpExtInst && in.op() != kOpExtInstWithForwardRefs) return {};
  const auto found = instruction_sets_.find(in[kExtSet]);
  return found == instruction_sets_.end() ? std::string_view() : found->second;
}

bool Module::is_debug(const Instruction& in) const {
  if (in.op() == Op::OpLine || in.op() == Op::OpNoLine) return true;
  const std::string_view set = instruction_set(in);
  return (set.starts_with("NonSemantic.") && set != "NonSemantic.DebugPrintf") ||
         set == "OpenCL.DebugInfo.100";
}

}  // namespace shaderprobe::spirv
