#include "instrument/passes/lvalues.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <set>
#include <utility>

#include "instrument/source/identifiers.h"
#include "instrument/source/statements.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

namespace {

constexpr size_t kMaxChain = 256;

bool is_chain(Op op) {
  return spirv::is_access_chain(op) || op == Op::OpPtrAccessChain;
}

bool is_incoming(StorageClass storage) {
  return storage == StorageClass::IncomingRayPayloadKHR ||
         storage == StorageClass::IncomingCallableDataKHR;
}

/// Another stage has it only while this one waits.
bool is_ray_data(StorageClass storage) {
  return is_incoming(storage) || storage == StorageClass::RayPayloadKHR ||
         storage == StorageClass::CallableDataKHR || storage == StorageClass::HitAttributeKHR;
}

/// Whether a variable of `storage` is among a stage's inputs or outputs, as `role` says.
bool serves_as(StorageClass role, StorageClass storage, Stage stage) {
  if (storage == StorageClass::HitAttributeKHR)
    return role == StorageClass::Input && stage != Stage::Intersection;
  return storage == role || is_incoming(storage);
}

void add_index(LValue& lvalue, const spirv::Module& module, Id index, bool of_vector) {
  if (const auto constant = module.constant(index)) {
    lvalue.name += part_name({of_vector ? TypeKind::Vector : TypeKind::Array}, *constant);
    return;
  }
  lvalue.name += "[]";
  lvalue.indices.push_back(index);
  lvalue.index_at.push_back(static_cast<uint32_t>(lvalue.name.size() - 1));
}

}  // namespace

LValues::LValues(Runtime& runtime)
    : runtime_(runtime), module_(runtime.module), source_(runtime.source), recomputed_(runtime) {
  for (const spirv::EntryPoint& entry : module_.entry_points()) {
    if (entry.stage != Stage::TessControl && entry.stage != Stage::Mesh &&
        entry.stage != Stage::Task) {
      continue;
    }
    shared_outputs_.insert(entry.interface.begin(), entry.interface.end());
  }
  for (const Instruction& in : module_.instructions()) {
    if (in.op() == Op::OpName) variable_names_.insert(in.string_at(2));
    if (in.op() == Op::OpMemberName) variable_names_.insert(in.string_at(3));
  }
  for (const spirv::Function* function : runtime.functions) survey(*function);
}

void LValues::survey(const spirv::Function& function) {
  bool has_variables = false;
  for (uint32_t position = function.first; position < function.last; ++position) {
    const Instruction& in = module_[position];
    const auto note_write = [&](Id pointer) {
      const Id root = root_of(module_, pointer);
      first_writes_.try_emplace(root, position);
      if (in.op() != Op::OpFunctionParameter &&
          module_.definition(root).op() == Op::OpFunctionParameter) {
        changed_parameters_.insert(root);
      }
    };
    if (in.op() == Op::OpVariable || in.op() == Op::OpFunctionParameter) {
      local_scopes_[in.result()] = source_.function_scopes.at(function.id);
      const bool named = !declaration_of(in.result()).name.starts_with('%');
      const Op type = module_.definition(module_.pointee(in.type())).op();
      has_named_locals_ |= named;
      // Optimisers leave arrays in memory.
      has_variables |= named && type != Op::OpNop && type != Op::OpTypeArray;
      if (in.op() == Op::OpFunctionParameter || in.size() > 4) note_write(in.result());
    }
    has_variables |= source_.bindings.contains(position);
    if (in.op() == Op::OpStore || in.op() == Op::OpCopyMemory) note_write(in[kStorePointer]);
    // modf and frexp return their second result through a pointer.
    if (in.op() == Op::OpExtInst && !module_.is_debug(in)) note_write(in[kExtSecondArgument]);
    for (const Id argument : in.from(in.op() == Op::OpFunctionCall ? 4 : in.size())) {
      passed_.insert(argument);
      note_write(argument);
    }
  }
  choose_results(function, has_variables);
}

void LValues::choose_results(const spirv::Function& function, bool has_variables) {
  const SourceOrigin origin = source_.source.origin;
  const uint32_t scope = source_.function_scopes.at(function.id);
  for (uint32_t position = function.blocks[0].first; position < function.last; ++position) {
    const Instruction& in = module_[position];
    if (in.op() == Op::OpVariable || in.op() == Op::OpUndef) continue;
    if (in.type() == 0 || runtime_.values.type(in.type()) == kNone) continue;
    const bool named = origin == SourceOrigin::Decompiled
                           ? source_.declarations.contains(in.result())
                           : !module_.name(in.result()).empty();
    if (origin == SourceOrigin::Disassembly) {
      shown_[in.result()] = {"%" + std::to_string(in.result()), scope};
    } else if (named && (origin != SourceOrigin::DebugInfo || source_.bindings.empty())) {
      shown_[in.result()] = {declaration_of(in.result()).name, scope};
    }
  }
  if (origin > SourceOrigin::Lines || has_variables) return;
  for (const spirv::Block& block : function.blocks) choose_line_results(block);
}

/// Optimised code that has lines but no variables shows its phis, and what each line ends with.
void LValues::choose_line_results(const spirv::Block& block) {
  Id last = 0;
  Location line;
  const auto show = [&](Id id) {
    const uint32_t scope = frame_of(source_.scopes, source_.places[block.first].scope);
    if (id != 0) shown_.try_emplace(id, Declaration{"%" + std::to_string(id), scope});
  };
  for (uint32_t position = block.first; position < block.tail; ++position) {
    const Instruction& in = module_[position];
    const bool has_value = in.type() != 0 && runtime_.values.type(in.type()) != kNone;
    if (in.op() == Op::OpPhi && has_value) show(in.result());
    if (!is_executed(module_, in)) continue;
    if (source_.places[position].location != line) show(std::exchange(last, 0));
    line = source_.places[position].location;
    if (has_value) last = in.result();
    if (in.op() == Op::OpStore && in[kStoreValue] == last) last = 0;
  }
  if (last != module_[block.terminator][kReturnedValue]) show(last);
}

Declaration LValues::declaration_of(Id id) const {
  if (const auto found = source_.declarations.find(id); found != source_.declarations.end()) {
    return found->second;
  }
  Declaration declaration{module_.name(id)};
  const auto built_in = module_.decoration(id, spv::Decoration::BuiltIn);
  if (declaration.name.empty() && built_in) declaration.name = built_in_name(*built_in);
  if (declaration.name.empty()) declaration.name = "%" + std::to_string(id);
  if (const auto local = local_scopes_.find(id); local != local_scopes_.end()) {
    declaration.scope = local->second;
  }
  return declaration;
}

const Declaration* LValues::shown_result(Id id) const {
  const auto found = shown_.find(id);
  return found == shown_.end() ? nullptr : &found->second;
}

bool LValues::is_block(Id type) const {
  return module_.decoration(type, spv::Decoration::Block) ||
         module_.decoration(type, spv::Decoration::BufferBlock);
}

LValue LValues::start_at(Id root) const {
  LValue lvalue{
      .variable = declaration_of(root), .root = root, .storage = storage_of(module_, root)};
  lvalue.name = lvalue.variable.name;
  lvalue.type = lvalue.variable_type = module_.pointee(module_.type_of(root));
  if (lvalue.storage == StorageClass::Function && source_.source.origin <= SourceOrigin::Lines &&
      module_.definition(root).op() == Op::OpVariable && !source_.declarations.contains(root)) {
    // glslang and DXC pass arguments through variables of their own.
    const bool is_copy = lvalue.name == "param" || lvalue.name.starts_with("param.var.");
    lvalue.hidden =
        (is_copy && passed_.contains(root)) || (lvalue.name.starts_with('%') && has_named_locals_);
  }
  if (lvalue.name == "indexable" && source_.source.origin <= SourceOrigin::Lines)
    name_indexed_copy(lvalue);
  return lvalue;
}

/// The module has no name for a constant array, so it is the one that the line indexes and that is
/// no variable.
void LValues::name_indexed_copy(LValue& lvalue) const {
  const auto write = first_writes_.find(lvalue.root);
  if (write == first_writes_.end()) return;
  const Location at = source_.places[write->second].location;
  if (statement_mentions(source_.source, at, lvalue.name)) return;
  const std::string_view line = source_.source.text(at);
  std::set<std::string> names;
  for (const std::string_view word : identifiers_in(line)) {
    const bool is_indexed = line.substr(word.data() + word.size() - line.data()).starts_with('[');
    if (is_indexed && !variable_names_.contains(std::string(word))) names.emplace(word);
  }
  if (const std::optional<LValue> parameter = value_parameter(module_[write->second][kStoreValue]))
    names = {parameter->name};
  lvalue.name = lvalue.variable.name = names.size() == 1 ? *names.begin() : "(array)";
  lvalue.hidden = lvalue.is_indexed_copy = true;
}

std::optional<LValue> LValues::value_parameter(Id id) const {
  const Instruction& in = module_.definition(id);
  if (in.op() != Op::OpFunctionParameter || runtime_.values.type(in.type()) == kNone)
    return std::nullopt;
  return result_write(declaration_of(id), id).lvalue;
}

void LValues::enter_member(LValue& lvalue, uint32_t member) const {
  const Id whole = lvalue.type;
  const std::string name = runtime_.values.member_name(whole, member);
  const bool is_variable = whole == lvalue.variable_type && !lvalue.member && is_block(whole);
  const bool anonymous = is_variable && lvalue.name.starts_with('%') && !name.starts_with("_m");
  lvalue.name = anonymous ? name : lvalue.name + "." + name;
  lvalue.type = module_.definition(whole)[size_t{2} + member];
  if (!is_variable) return;
  lvalue.member = member;
  lvalue.variable.name = lvalue.name;
  lvalue.variable_type = lvalue.type;
  lvalue.path.clear();
}

void LValues::descend(LValue& lvalue, Id index) const {
  const Instruction& type = module_.definition(lvalue.type);
  lvalue.path.push_back(index);
  if (type.op() == Op::OpTypeStruct)
    return enter_member(lvalue, module_.constant(index).value_or(0));
  add_index(lvalue, module_, index, type.op() == Op::OpTypeVector);
  lvalue.type = type[kElementType];
}

LValue LValues::locate(Id pointer) const {
  std::vector<const Instruction*> steps;
  Id root = pointer;
  while (steps.size() < kMaxChain) {
    const Instruction& in = module_.definition(root);
    // What an address leads to is named after the place that the address was read from.
    const bool is_address =
        in.op() == Op::OpLoad && storage_of(module_, root) == StorageClass::PhysicalStorageBuffer;
    const bool is_untyped = spirv::is_untyped_chain(in.op());
    if (!is_chain(in.op()) && in.op() != Op::OpCopyObject && !is_address && !is_untyped) break;
    steps.push_back(&in);
    root = in[is_untyped ? 4 : 3];
  }
  LValue lvalue = start_at(root);
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    const Instruction& in = **step;
    if (in.op() == Op::OpLoad) lvalue.type = module_.pointee(in.type());
    if (spirv::is_untyped_chain(in.op())) {
      lvalue.type = in[kUntypedBaseType];
      if (in[kUntypedBase] == root) lvalue.variable_type = in[kUntypedBaseType];
      for (const Id index : in.from(5)) descend(lvalue, index);
    }
    if (!is_chain(in.op())) continue;
    const bool has_element = in.op() == Op::OpPtrAccessChain;
    if (has_element) add_index(lvalue, module_, in[kChainFirstIndex], false);
    for (const Id index : in.from(has_element ? 5 : 4)) descend(lvalue, index);
  }
  lvalue.storage = storage_of(module_, pointer);
  lvalue.hidden &= lvalue.storage == StorageClass::Function;
  lvalue.type = module_.pointee(module_.type_of(pointer));
  return lvalue;
}

bool LValues::is_local(const LValue& lvalue) const {
  const Op root = module_.definition(lvalue.root).op();
  if (lvalue.root == 0) return true;
  if (root != Op::OpVariable && root != Op::OpFunctionParameter) return false;
  return lvalue.storage == StorageClass::Function || lvalue.storage == StorageClass::Private ||
         is_ray_data(lvalue.storage) ||
         (lvalue.storage == StorageClass::Output && root == Op::OpVariable &&
          !shared_outputs_.contains(lvalue.root));
}

Id LValues::variable_pointer(spirv::Code& code, const LValue& lvalue) const {
  if (!lvalue.member) return recomputed_(lvalue.root);
  return code.value(Op::OpAccessChain,
                    runtime_.editor.pointer_type(lvalue.storage, lvalue.variable_type),
                    {lvalue.root, runtime_.editor.constant(*lvalue.member)});
}

Id LValues::value_of(spirv::Code& code, const Write& write) const {
  // What goes to an output or a buffer exists as it is.
  const bool is_copied = write.lvalue.root == 0 || recomputed_.has(write.lvalue.root);
  if (write.value != 0) return is_copied ? recomputed_(write.value) : write.value;
  const Id pointer =
      write.pointer != 0 ? recomputed_(write.pointer) : variable_pointer(code, write.lvalue);
  return code.value(Op::OpLoad, write.lvalue.type, {pointer});
}

LValues::Extent LValues::extent_of(spirv::Code& code, const LValue& lvalue) const {
  const TypeTable& types = runtime_.values.types();
  Part part{runtime_.values.type(lvalue.variable_type)};
  std::optional<spirv::Uint> shift;
  for (const Id index : lvalue.path) {
    const Type& whole = types[part.type];
    const std::optional<uint32_t> constant = runtime_.module.constant(index);
    if (whole.is_scalar()) break;
    if (!constant && whole.kind != TypeKind::Struct) {
      const uint32_t stride = types[whole.element].words;
      shift = runtime_.values.index(code, index) * stride + shift.value_or(code.number(0));
    }
    part = part_of(types, part, std::min(constant.value_or(0), types[part.type].part_count() - 1));
  }
  return {part, shift};
}

Write LValues::result_write(const Declaration& declaration, Id value) const {
  const Id type = module_.type_of(value);
  return {{.variable = declaration, .variable_type = type, .type = type, .name = declaration.name},
          value};
}

/// For what is written in a way that leaves no value at hand.
std::vector<Write> LValues::whole_writes(Id pointer) const {
  const LValue lvalue = locate(pointer);
  if (!is_local(lvalue)) return {};
  if (pointer != lvalue.root || !is_block(lvalue.type)) return {{lvalue, 0, pointer}};
  std::vector<Write> members;
  for (uint32_t member = 0; member + 2 < module_.definition(lvalue.type).size(); ++member) {
    enter_member(members.emplace_back(Write{lvalue}).lvalue, member);
  }
  return members;
}

std::vector<Write> LValues::writes_of(uint32_t position) const {
  const Instruction& in = module_[position];
  std::vector<Write> writes;
  const auto add_whole = [&](Id pointer) {
    if (module_.pointee(module_.type_of(pointer)) == 0) return;
    std::ranges::move(whole_writes(pointer), std::back_inserter(writes));
  };
  if (in.op() == Op::OpStore) {
    LValue lvalue = locate(in[kStorePointer]);
    // An untyped pointer does not say what is written through it.
    if (lvalue.type == 0) lvalue.type = module_.type_of(in[kStoreValue]);
    if (lvalue.storage == StorageClass::Output && is_local(lvalue) && is_block(lvalue.type)) {
      add_whole(in[kStorePointer]);
    } else if (module_.definition(in[kStoreValue]).op() != Op::OpUndef) {
      writes.push_back({std::move(lvalue), in[kStoreValue]});
    }
  } else if (in.op() == Op::OpCopyMemory) {
    add_whole(in[kStorePointer]);
  } else if (const uint32_t payload = spirv::payload_operand(in.op())) {
    add_whole(in[payload]);
  } else if (in.op() == Op::OpVariable && in.size() > 4) {
    add_whole(in.result());
  } else if (in.op() == Op::OpFunctionCall && module_.function(in[kCallee]) != nullptr) {
    const std::vector<Id>& parameters = module_.callee(position).parameters;
    for (size_t i = 0; i < parameters.size() && !runtime_.is_switch(module_.callee(position));
         ++i) {
      if (changed_parameters_.contains(parameters[i])) add_whole(in[4 + i]);
    }
  } else if (module_.instruction_set(in) == "GLSL.std.450" &&
             (in[kExtNumber] == GLSLstd450Modf || in[kExtNumber] == GLSLstd450Frexp)) {
    add_whole(in[kExtSecondArgument]);
  } else if (const auto bound = source_.bindings.find(position); bound != source_.bindings.end()) {
    writes.push_back(result_write(bound->second.variable, bound->second.value));
  }
  if (const Declaration* shown = shown_result(in.result())) {
    writes.push_back(result_write(*shown, in.result()));
  }
  std::erase_if(writes, [](const Write& write) { return write.lvalue.hidden; });
  return writes;
}

std::vector<Write> LValues::arguments(uint32_t call) const {
  std::vector<Write> writes;
  const std::vector<Id>& parameters = module_.callee(call).parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Id argument = module_[call][4 + i];
    const Id type = module_.type_of(parameters[i]);
    if (module_.pointee(type) == 0 || runtime_.values.type(type) != kNone) {
      Write write = result_write(declaration_of(parameters[i]), parameters[i]);
      write.value = argument;
      writes.push_back(std::move(write));
      continue;
    }
    // The variable for an `out` parameter holds nothing yet.
    const auto written = first_writes_.find(root_of(module_, argument));
    const bool is_empty = storage_of(module_, argument) == StorageClass::Function &&
                          (written == first_writes_.end() || written->second >= call);
    const LValue lvalue = locate(parameters[i]);
    if (!is_empty && is_local(lvalue)) writes.push_back({lvalue, 0, argument});
  }
  return writes;
}

std::vector<Write> LValues::interface(const Runtime::Entry& entry, StorageClass storage) const {
  const Stage stage = entry.point.stage;
  std::vector<Write> writes;
  for (const Id variable : entry.point.interface) {
    const auto used = entry.behaviour.variables.find(variable);
    if (used == entry.behaviour.variables.end() ||
        !serves_as(storage, storage_of(module_, variable), stage))
      continue;
    const LValue lvalue = locate(variable);
    const Instruction& type = module_.definition(lvalue.type);
    if (storage == StorageClass::Output && !is_local(lvalue)) continue;
    // A patch's arrays are declared longer than the patch, and gl_in has members that the stage
    // before may not write. Their elements are recorded where they are read.
    if (storage == StorageClass::Input && type.op() == Op::OpTypeArray &&
        runs_per_primitive(stage) && (stage != Stage::Geometry || is_block(type[kElementType]))) {
      continue;
    }
    if (!is_block(lvalue.type)) writes.push_back({lvalue});
    for (uint32_t member = 0; is_block(lvalue.type) && member + 2 < type.size(); ++member) {
      if (!used->second.contains(member) && !used->second.contains(spirv::Module::kWhole)) continue;
      enter_member(writes.emplace_back(Write{lvalue}).lvalue, member);
    }
  }
  return writes;
}

std::vector<Write> LValues::initialised(const Runtime::Entry& entry) const {
  std::vector<Write> writes;
  for (const auto& [variable, members] : entry.behaviour.variables) {
    if (module_.definition(variable).size() <= 4) continue;
    std::ranges::move(whole_writes(variable), std::back_inserter(writes));
  }
  return writes;
}

}  // namespace shaderprobe
