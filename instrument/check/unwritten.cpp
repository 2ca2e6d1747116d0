#include "instrument/check/unwritten.h"

#include <algorithm>
#include <numeric>

#include "instrument/flow/block_order.h"
#include "instrument/flow/effects.h"
#include "instrument/slice/operations.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// Those of `variables` that the function may read, pass on or return with before it has stored
/// them whole. A call and a return count as reading the global ones.
std::set<Id> read_too_early(const Module& module, const Function& function,
                            const std::vector<Id>& variables) {
  std::unordered_map<Id, size_t> numbers;
  for (const Id variable : variables) numbers.emplace(variable, numbers.size());
  const BlockOrder order(module, function);
  std::vector<std::vector<bool>> written(function.blocks.size());
  std::set<Id> found;
  for (const uint32_t index : order.blocks()) {
    const Block& block = function.blocks[index];
    std::vector<bool> own(variables.size(), index != 0);
    for (const uint32_t before : block.predecessors) {
      for (size_t i = 0; i < written[before].size(); ++i) own[i] = own[i] && written[before][i];
    }
    const auto note_read = [&](Id variable) {
      if (numbers.contains(variable) && !own[numbers[variable]]) found.insert(variable);
    };
    for (uint32_t position = block.body; position <= block.terminator; ++position) {
      const Instruction& in = module[position];
      note_read(spirv::root_of(module, access_of(module, in).read));
      for (const Id argument :
           in.from(in.op() == Op::OpFunctionCall ? kCallFirstArgument : in.size()))
        note_read(spirv::root_of(module, argument));
      for (const Id variable : in.op() == Op::OpFunctionCall || in.op() == Op::OpReturn
                                   ? std::span(variables)
                                   : std::span<const Id>()) {
        const StorageClass storage = spirv::storage_of(module, variable);
        if (storage == StorageClass::Output ||
            (storage == StorageClass::Private && in.op() != Op::OpReturn))
          note_read(variable);
      }
      if (in.op() == Op::OpStore && numbers.contains(in[kStorePointer]))
        own[numbers[in[kStorePointer]]] = true;
    }
    written[index] = std::move(own);
  }
  return found;
}

/// Those that an instruction which we do not know may write, and the outputs of OpenGL's
/// framebuffer fetch, which the conversion has written to themselves.
std::set<Id> used_otherwise(const Runtime& runtime) {
  const Module& module = runtime.module;
  std::set<Id> found;
  for (const Function* function : runtime.functions) {
    for (uint32_t position = function->blocks[0].first; position < function->last; ++position) {
      const Instruction& in = module[position];
      const spirv::IdOperands operands = id_operands(module, in);
      const Instruction& stored = module.definition(in.op() == Op::OpStore ? in[kStoreValue] : 0);
      if (stored.op() == Op::OpLoad && stored[kLoadPointer] == in[kStorePointer] &&
          spirv::storage_of(module, in[kStorePointer]) == StorageClass::Output)
        found.insert(in[kStorePointer]);
      const bool chooses =
          in.op() == Op::OpPhi || in.op() == Op::OpSelect || in.op() == Op::OpCopyObject;
      for (const uint32_t at : (!operands.is_known || chooses) && !module.is_debug(in)
                                   ? operands.words
                                   : std::vector<uint32_t>())
        found.insert(spirv::root_of(module, in[at]));
    }
  }
  return found;
}

}  // namespace

UnwrittenCheck::UnwrittenCheck(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                               const CheckOptions& options)
    : runtime_(runtime), lvalues_(lvalues), reporter_(reporter), options_(options) {
  const Module& module = runtime.module;
  TaintTracker::Sources sources{.undefined = mark_for("an undefined value")};
  const std::set<Id> unknown = used_otherwise(runtime);
  for (const Function* function : runtime.functions) {
    std::vector<Id> variables;
    const auto add = [&](const Instruction& in) {
      if (in.op() == Op::OpVariable && in.size() <= kVariableStorage + 1 &&
          !unknown.contains(in.result()) && TaintTracker::can_follow(runtime, in.result()))
        variables.push_back(in.result());
    };
    for (uint32_t position = function->first; position < function->blocks[0].body; ++position)
      add(module[position]);
    for (const Runtime::Entry& entry : runtime.entries) {
      for (uint32_t position = 0;
           entry.point.function == function->id && position < module.functions_start();
           ++position) {
        const Id id = module[position].result();
        if (spirv::storage_of(module, id) == StorageClass::Private ||
            !wanted_scalars(entry, id).empty())
          add(module[position]);
      }
    }
    for (const Id variable : read_too_early(module, *function, variables)) {
      const LValue lvalue = lvalues.locate(variable);
      sources.variables[variable] = {mark_for(lvalue.hidden         ? "an out parameter"
                                              : lvalue.name.empty() ? "gl_Position"
                                                                    : lvalue.name)};
    }
  }
  tracker_.emplace(runtime, std::move(sources),
                   [this](uint32_t position, TaintTracker::Sink sink, Uint marks) {
                     report(position, sink, marks);
                   });
}

uint32_t UnwrittenCheck::mark_for(const std::string& name) {
  if (const auto known = std::ranges::find(names, name); known != names.end())
    return 1U << (known - names.begin());
  const uint32_t bit = marks_++ % 32;
  bit < names.size() ? void(names[bit] += " or " + name) : names.push_back(name);
  return 1U << bit;
}

std::vector<uint32_t> UnwrittenCheck::wanted_scalars(const Runtime::Entry& entry, Id output) const {
  const Module& module = runtime_.module;
  if (spirv::storage_of(module, output) != StorageClass::Output ||
      std::ranges::count(entry.point.interface, output) == 0)
    return {};
  const Id type = module.pointee(module.type_of(output));
  const auto used = entry.behaviour.variables.find(output);
  const bool is_used = used != entry.behaviour.variables.end();
  const std::optional<uint32_t> built_in = module.decoration(output, spv::Decoration::BuiltIn);
  if (module.decoration(type, spv::Decoration::BuiltIn, 0) == word(spv::BuiltIn::Position))
    return is_used && used->second.contains(0) ? std::vector<uint32_t>{0, 1, 2, 3}
                                               : std::vector<uint32_t>();
  std::vector<uint32_t> scalars(count_scalars(module, type));
  std::iota(scalars.begin(), scalars.end(), 0);
  const bool is_wanted =
      built_in ? is_used && (built_in == word(spv::BuiltIn::Position) ||
                             built_in == word(spv::BuiltIn::FragDepth))
               : entry.point.stage == Stage::Fragment || options_.varyings.contains(output);
  // An array's elements go to several targets, of which nothing is known here.
  const bool is_array = module.definition(type).op() == Op::OpTypeArray;
  return is_wanted && scalars.size() <= 32 && !(is_array && entry.point.stage == Stage::Fragment)
             ? scalars
             : std::vector<uint32_t>();
}

void UnwrittenCheck::report(uint32_t position, TaintTracker::Sink sink, Uint marks) {
  using enum TaintTracker::Sink;
  if (sink == Lost) return;
  const Module& module = runtime_.module;
  const std::string reached =
      sink == Branch    ? "a branch"
      : sink == Address ? "an address"
      : sink == Image   ? "an image"
                        : lvalues_.locate(access_of(module, module[position]).written).name;
  const std::vector<FaultReporter::Operand> operands = {
      {"marks", marks.id, runtime_.editor.uint_type()}};
  const uint32_t number = reporter_.add(position, {Fault::Unwritten, false, reached}, operands);
  reporter_.report(number, marks.code->select(marks.is(0U), 0U, number), operands);
}

void UnwrittenCheck::poison(Code& code, Id output, const TaintTracker::Marks& marks) {
  const Id type = runtime_.module.pointee(runtime_.module.type_of(output));
  if (!TaintTracker::is_plain_float(runtime_.module, type)) return;
  spirv::Words parts;
  runtime_.values.flatten(code, code.value(Op::OpLoad, type, {output}), type, parts);
  for (size_t i = 0; i < parts.size(); ++i) {
    const Uint bits = code.select(Uint{&code, marks.at(i)}.is(0U), Uint{&code, parts[i]},
                                  runtime_.hidden_zero(code) | 0x7FC00000U);
    parts[i] = code.value(Op::OpBitcast, runtime_.editor.float_type(), {bits.id});
  }
  code.statement(
      Op::OpStore,
      {output, parts.size() == 1 ? parts[0] : code.value(Op::OpCompositeConstruct, type, parts)});
}

void UnwrittenCheck::end(Code& code, const Runtime::Entry& entry) {
  const Module& module = runtime_.module;
  for (const Id output : entry.point.interface) {
    const TaintTracker::Marks all = tracker_->marks_of_variable(code, output);
    TaintTracker::Marks wanted;
    Uint components = code.number(0);
    for (const uint32_t scalar : wanted_scalars(entry, output)) {
      if (scalar >= all.size()) continue;
      wanted.push_back(all[scalar]);
      components = components | code.select(Uint{&code, all[scalar]}.is(0U), 0U, 1U << scalar);
    }
    if (wanted.empty()) continue;
    if (options_.poisons_varyings && options_.varyings.contains(output)) poison(code, output, all);
    const Id uint_type = runtime_.editor.uint_type();
    const std::vector<FaultReporter::Operand> operands = {
        {"marks", TaintTracker::joined(code, wanted), uint_type},
        {"components", components.id, uint_type}};
    const std::string name = lvalues_.locate(output).name;
    const bool is_built_in = module.decoration(output, spv::Decoration::BuiltIn) || name.empty();
    const uint32_t number = reporter_.add(last_write_of(runtime_, entry, output),
                                          {.fault = Fault::Unwritten,
                                           .operation = name.empty() ? "gl_Position" : name,
                                           .output = is_built_in ? 0 : output},
                                          operands);
    reporter_.report(number, code.select(components.is(0U), 0U, number), operands);
  }
}

}  // namespace shaderprobe
