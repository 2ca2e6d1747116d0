#include "instrument/spirv/editor.h"

#include <algorithm>

#include "instrument/error.h"
#include "instrument/limits.h"
#include "instrument/spirv/operands.h"

namespace shaderprobe::spirv {
namespace {

/// From here on an entry point lists all the global variables that it uses.
constexpr uint32_t kFullInterfaceVersion = 0x10400;

bool is_unique_type(Op op) {
  return op == Op::OpTypeVoid || op == Op::OpTypeBool || op == Op::OpTypeInt ||
         op == Op::OpTypeFloat || op == Op::OpTypeVector || op == Op::OpTypeFunction;
}

bool is_mode(Op op) {
  return op == Op::OpExecutionMode || op == Op::OpExecutionModeId;
}

/// Whether it belongs to a section of the module that comes before the types.
bool precedes_types(Op op) {
  static const std::set<Op> ops = {Op::OpCapability,
                                   Op::OpExtension,
                                   Op::OpExtInstImport,
                                   Op::OpMemoryModel,
                                   Op::OpSamplerImageAddressingModeNV,
                                   Op::OpEntryPoint,
                                   Op::OpExecutionMode,
                                   Op::OpExecutionModeId,
                                   Op::OpString,
                                   Op::OpSource,
                                   Op::OpSourceContinued,
                                   Op::OpSourceExtension,
                                   Op::OpName,
                                   Op::OpMemberName,
                                   Op::OpModuleProcessed};
  return ops.contains(op);
}

Words type_key(Op op, std::span<const uint32_t> operands) {
  Words key = {word(op)};
  extend(key, operands);
  return key;
}

}  // namespace

Editor::Editor(const Module& module)
    : module_(module),
      bound_(module.bound()),
      version_(module.version()),
      insertions_(module.size() + 1) {
  for (uint32_t position = 0, end = module.functions_start(); position < end; ++position) {
    const Instruction& in = module[position];
    if (is_unique_type(in.op())) types_.emplace(type_key(in.op(), in.from(2)), in.result());
    if (in.op() == Op::OpExtension) extensions_.insert(in.string_at(1));
  }
}

Id Editor::new_id() {
  if (bound_ < limits::kIdBound) return bound_++;
  throw UnreadableShader("with probes, the module's id bound would be over the limit of " +
                         std::to_string(limits::kIdBound) + "; spirv-opt --compact-ids may help");
}

void Editor::require(spv::Capability capability) {
  if (module_.has_capability(capability) || !capabilities_.insert(capability).second) return;
  append(new_capabilities_, Op::OpCapability, {word(capability)});
}

void Editor::require_extension(std::string_view name) {
  if (extensions_.emplace(name).second)
    append(new_extensions_, Op::OpExtension, string_words(name));
}

void Editor::require_version(uint32_t version) {
  version_ = std::max(version_, version);
}

void Editor::require_addresses() {
  uses_addresses_ = true;
  require(spv::Capability::PhysicalStorageBufferAddresses);
  if (version_ < 0x10500) require_extension("SPV_KHR_physical_storage_buffer");
}

Id Editor::type(Op op, const Words& operands) {
  const auto [found, is_new] = types_.try_emplace(type_key(op, operands));
  if (is_new) found->second = new_type(op, operands);
  return found->second;
}

Id Editor::new_type(Op op, const Words& operands) {
  Words words = {new_id()};
  extend(words, operands);
  append(globals_, op, words);
  return words[0];
}

Id Editor::global(Op op, Id type, const Words& operands) {
  Words words = {type, new_id()};
  extend(words, operands);
  append(globals_, op, words);
  return words[1];
}

Id Editor::constant(uint32_t value) {
  Id& id = constants_[value];
  if (id == 0) id = global(Op::OpConstant, uint_type(), {value});
  return id;
}

Id Editor::constant_bool(bool value) {
  Id& id = booleans_[value ? 1 : 0];
  if (id == 0) id = global(value ? Op::OpConstantTrue : Op::OpConstantFalse, bool_type());
  return id;
}

Id Editor::variable(spv::StorageClass storage, Id type) {
  const Id id = global(Op::OpVariable, pointer_type(storage, type), {word(storage)});
  if (storage != spv::StorageClass::Input) interface_.push_back(id);
  return id;
}

Id Editor::private_variable(Id type) {
  constexpr spv::StorageClass kPrivate = spv::StorageClass::Private;
  const Id zero = global(Op::OpConstantNull, type);
  return interface_.emplace_back(
      global(Op::OpVariable, pointer_type(kPrivate, type), {word(kPrivate), zero}));
}

void Editor::decorate(Id id, spv::Decoration decoration, const Words& operands) {
  Words words = {id, word(decoration)};
  extend(words, operands);
  append(annotations_, Op::OpDecorate, words);
}

void Editor::decorate_member(Id id, uint32_t member, spv::Decoration decoration, uint32_t operand) {
  append(annotations_, Op::OpMemberDecorate, {id, member, word(decoration), operand});
}

void Editor::add_input(const EntryPoint& entry, Id variable) {
  entries_[entry.position].inputs.push_back(variable);
}

void Editor::redirect(const EntryPoint& entry, Id function) {
  entries_[entry.position].function = function;
}

void Editor::set_mode(const EntryPoint& entry, spv::ExecutionMode mode, bool present) {
  entries_[entry.position].modes[mode] = present;
}

const Editor::EntryEdit& Editor::edit_of(const EntryPoint& entry) const {
  static const EntryEdit none;
  const auto found = entries_.find(entry.position);
  return found == entries_.end() ? none : found->second;
}

void Editor::write_entry_point(Words& out, const EntryPoint& entry) const {
  const EntryEdit& edit = edit_of(entry);
  Words operands;
  extend(operands, module_[entry.position].from(1));
  if (edit.function != 0) operands[1] = edit.function;
  extend(operands, edit.inputs);
  // An entry point that is not probed may still share a probed function.
  if (version_ >= kFullInterfaceVersion) extend(operands, interface_);
  append(out, Op::OpEntryPoint, operands);
}

void Editor::write_execution_mode(Words& out, const Instruction& mode) const {
  bool redirected = false;
  bool still_used = false;
  for (const EntryPoint& entry : module_.entry_points()) {
    if (entry.function != mode[kModeFunction]) continue;
    const EntryEdit& edit = edit_of(entry);
    (edit.function == 0 ? still_used : redirected) = true;
    if (edit.function == 0 ||
        edit.modes.contains(static_cast<spv::ExecutionMode>(mode[kModeKind]))) {
      continue;
    }
    Words operands = {edit.function};
    extend(operands, mode.from(2));
    append(out, mode.op(), operands);
  }
  if (still_used || !redirected) extend(out, mode.from(0));
}

void Editor::write_added_modes(Words& out) const {
  for (const auto& [position, edit] : entries_) {
    for (const auto& [mode, present] : edit.modes) {
      if (present) append(out, Op::OpExecutionMode, {edit.function, word(mode)});
    }
  }
}

std::vector<Editor::Move> Editor::moves() const {
  const auto count = [](const Words& code) {
    uint32_t instructions = 0;
    for (size_t at = 0; at < code.size(); at += code[at] >> spv::WordCountShift) ++instructions;
    return instructions;
  };
  std::vector<Move> found;
  uint32_t next = 0;
  for (uint32_t position = module_.functions_start(); position < module_.size(); ++position) {
    found.push_back({next, next + count(insertions_[position])});
    const auto other = replacements_.find(position);
    next = found.back().instruction + (other != replacements_.end() ? count(other->second) : 1);
  }
  return found;
}

Words Editor::finish() const {
  const auto& all = module_.instructions();
  const auto first_not = [&](auto belongs) {
    return static_cast<uint32_t>(std::ranges::find_if_not(all, belongs, &Instruction::op) -
                                 all.begin());
  };
  const uint32_t extensions_at = first_not([](Op op) { return op == Op::OpCapability; });
  const uint32_t annotations_at = first_not(precedes_types);
  const uint32_t globals_at = module_.functions_start();
  auto entry = module_.entry_points().begin();
  bool modes_written = false;

  Words out(module_.words().begin(), module_.words().begin() + 5);
  out[1] = version_;
  out[3] = bound_;
  for (uint32_t position = 0; position < module_.size(); ++position) {
    const Instruction& in = module_[position];
    if (position == extensions_at) {
      extend(out, new_capabilities_);
      extend(out, new_extensions_);
    }
    if (!modes_written && entry == module_.entry_points().end() && in.op() != Op::OpEntryPoint) {
      write_added_modes(out);
      modes_written = true;
    }
    if (position == annotations_at) extend(out, annotations_);
    if (position == globals_at) extend(out, globals_);
    extend(out, insertions_[position]);
    if (entry != module_.entry_points().end() && entry->position == position) {
      write_entry_point(out, *entry++);
    } else if (is_mode(in.op())) {
      write_execution_mode(out, in);
    } else if (in.op() == Op::OpMemoryModel && uses_addresses_) {
      append(out, in.op(),
             {word(spv::AddressingModel::PhysicalStorageBuffer64), in[kMemoryModelKind]});
    } else if (const auto other = replacements_.find(position); other != replacements_.end()) {
      extend(out, other->second);
    } else {
      extend(out, in.from(0));
    }
  }
  extend(out, functions_);
  return out;
}

}  // namespace shaderprobe::spirv
