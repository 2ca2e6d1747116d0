#include "instrument/passes/fingerprint_pass.h"

#include <algorithm>

#include "instrument/flow/effects.h"
#include "instrument/passes/runtime.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

class Fingerprinter {
 public:
  Fingerprinter(const Module& module, const SourceMap& source, const ProbeOptions& probe)
      : module_(module),
        runtime_(module, source, probe),
        hash_(runtime_.editor.private_variable(runtime_.editor.uint_type())) {}

  FingerprintModule run() {
    for (const Function* function : runtime_.functions) {
      for (uint32_t position = function->first; position < function->last; ++position) {
        note_constant(module_[position]);
        hash_store(position);
      }
    }
    list_constants();
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
      store_constants(code);
      Runtime::call_original(code, entry);
      hash_outputs(code, entry);
      add_to_cell(code, entry.point.stage);
    });
    made_.types = runtime_.values.types();
    made_.words = runtime_.editor.finish();
    return std::move(made_);
  }

 private:
  /// A variable or a specialisation constant, and then the indices that lead into it.
  using Path = std::vector<uint32_t>;

  bool is_constant_memory(Id variable) const {
    const StorageClass storage = spirv::storage_of(module_, variable);
    const Id type = module_.pointee(module_.type_of(variable));
    if (storage == StorageClass::UniformConstant) return spirv::holds_numbers(module_, type);
    return storage == StorageClass::PushConstant ||
           (storage == StorageClass::Uniform &&
            !module_.decoration(type, spv::Decoration::BufferBlock));
  }

  /// Nothing unless all of it is known without running the shader.
  std::optional<Path> path_to(Id pointer) const {
    const Instruction& chain = module_.definition(pointer);
    if (chain.op() == Op::OpVariable) {
      // An element of an array of descriptors need not be bound.
      const bool is_array =
          module_.definition(module_.pointee(chain.type())).op() != Op::OpTypeStruct;
      return is_array && chain[kVariableStorage] == word(StorageClass::Uniform)
                 ? std::nullopt
                 : std::optional(Path{pointer});
    }
    if (!spirv::is_access_chain(chain.op()) || &module_.definition(chain[kChainBase]) >= &chain)
      return std::nullopt;
    std::optional<Path> path = path_to(chain[kChainBase]);
    for (const Id index : chain.from(kChainFirstIndex)) {
      if (!path || !module_.constant(index)) return std::nullopt;
      path->push_back(*module_.constant(index));
    }
    return path;
  }

  void note_constant(const Instruction& in) {
    const Id pointer =
        in.op() == Op::OpLoad || in.op() == Op::OpCopyMemory ? access_of(module_, in).read : 0;
    if (pointer == 0 || !is_constant_memory(spirv::root_of(module_, pointer))) return;
    const std::optional<Path> path = path_to(pointer);
    made_.reads_other_constants |= !path;
    if (path) read_.insert(*path);
  }

  /// Lists each scalar, vector or matrix within `path` of which a part is read.
  void list_parts(Path& path, Id type, const std::string& name, bool is_read) {
    const auto next = read_.lower_bound(path);
    const bool has_read_part = next != read_.end() && next->size() >= path.size() &&
                               std::equal(path.begin(), path.end(), next->begin());
    if (!is_read && !has_read_part) return;
    is_read = is_read || *next == path;
    const Instruction& whole = module_.definition(type);
    if (whole.op() != Op::OpTypeStruct && whole.op() != Op::OpTypeArray)
      return list(path, type, name);
    const bool is_struct = whole.op() == Op::OpTypeStruct;
    const uint32_t count =
        is_struct ? whole.size() - 2 : module_.constant(whole[kElementCount]).value_or(0);
    made_.reads_other_constants |= count == 0 || count > kMostParts;
    for (uint32_t index = 0; index < std::min(count, kMostParts) && !is_full_; ++index) {
      const Id part = whole[is_struct ? 2 + index : kElementType];
      if (&module_.definition(part) >= &whole) continue;
      path.push_back(index);
      list_parts(path, part,
                 is_struct
                     ? name + (name.empty() ? "" : ".") + runtime_.values.member_name(type, index)
                     : name + "[" + std::to_string(index) + "]",
                 is_read);
      path.pop_back();
    }
  }

  void list(const Path& path, Id type, const std::string& name) {
    const uint32_t words = runtime_.values.words(type);
    is_full_ |= made_.constant_words + words > FingerprintModule::kMostConstantWords;
    made_.reads_other_constants |= is_full_ || words == 0;
    if (is_full_ || words == 0) return;
    listed_.emplace_back(path, type);
    made_.constants.push_back({name, {runtime_.values.type(type)}});
    made_.constant_words += words;
  }

  void list_constants() {
    for (uint32_t position = 0; position < module_.functions_start(); ++position) {
      const Instruction& in = module_[position];
      const Id id = in.result();
      const bool is_specialised = id != 0 && module_.decoration(id, spv::Decoration::SpecId);
      if (!is_specialised && in.op() != Op::OpVariable) continue;
      const auto declared = runtime_.source.declarations.find(id);
      std::string name =
          declared != runtime_.source.declarations.end() ? declared->second.name : module_.name(id);
      Path path = {id};
      if (is_specialised) list(path, in.type(), name.empty() ? "_" + std::to_string(id) : name);
      if (!is_specialised) list_parts(path, module_.pointee(in.type()), name, false);
    }
    made_.constant_words = (made_.constant_words + 3) / 4 * 4;
  }

  Id load_part(Code& code, const Path& path, Id type) {
    spirv::Words chain = {path[0]};
    for (const uint32_t index : std::span(path).subspan(1)) chain.push_back(code.number(index).id);
    const Id pointer = runtime_.editor.pointer_type(spirv::storage_of(module_, path[0]), type);
    return code.value(Op::OpLoad, type,
                      {path.size() == 1 ? path[0] : code.value(Op::OpAccessChain, pointer, chain)});
  }

  /// Several invocations may find that it is still to do, and all write the same.
  void store_constants(Code& code) {
    const Uint done = runtime_.header_index(code, PART_FIELD(FingerprintPart, has_constants));
    code.when(runtime_.in_box(code) & runtime_.buffer.load(done).is(0U), [&] {
      spirv::Words words;
      for (const auto& [path, type] : listed_) {
        const bool is_variable = module_.definition(path[0]).op() == Op::OpVariable;
        runtime_.values.flatten(code, is_variable ? load_part(code, path, type) : path[0], type,
                                words);
      }
      words.resize(made_.constant_words, code.number(0).id);
      const Uint first = runtime_.header(code, HEADER_FIELD(data)) >> 2U;
      for (uint32_t at = 0; at < words.size(); at += 4)
        runtime_.buffer.store_four(first + at / 4, {&words[at], &words[at] + 4});
      runtime_.buffer.store(done, 1U);
    });
  }

  static Uint mixed(Uint hash, Uint value) {
    const Uint product = (hash ^ value) * 0x9E3779B1U;
    return (product ^ product >> 15U) + 1U;
  }

  void hash_value(Code& code, Id value, Id type) {
    if (runtime_.values.words(type) == 0) return;
    spirv::Words words;
    runtime_.values.flatten(code, value, type, words);
    Uint hash = code.load_uint(hash_);
    for (const Id each : words) hash = mixed(hash, {&code, each});
    code.store(hash_, hash);
  }

  /// The place of a store in a buffer is left out, as one that an atomic gave differs by chance.
  void hash_store(uint32_t position) {
    const Instruction& in = module_[position];
    const Id written = access_of(module_, in).written;
    const StorageClass storage = spirv::storage_of(module_, written);
    const bool is_seen =
        storage == StorageClass::Uniform || storage == StorageClass::StorageBuffer ||
        storage == StorageClass::PhysicalStorageBuffer || storage == StorageClass::Image;
    std::vector<Id> values;
    if (in.op() == Op::OpImageWrite) values = {in[kWriteCoordinate], in[kWriteTexel]};
    if (is_seen && in.op() == Op::OpStore) values = {in[kStoreValue]};
    if (is_seen && spirv::is_atomic(in.op())) {
      const uint32_t at = in.op() == Op::OpAtomicStore ? kAtomicStoreValue : kAtomicValue;
      values = {in.size() == at + 1 ? in[at] : runtime_.editor.constant(1)};
    }
    Code code(runtime_.editor, position);
    for (const Id value : values) {
      const Id type = module_.type_of(value);
      if (type != 0) hash_value(code, value, type);
      if (type == 0) code.add_to(hash_, {Uint{&code, value}});
    }
  }

  void hash_outputs(Code& code, const Runtime::Entry& entry) {
    const Stage stage = entry.point.stage;
    if (stage != Stage::Fragment && stage != Stage::Vertex && stage != Stage::TessEval) return;
    for (const auto& [variable, used] : entry.behaviour.variables) {
      if (spirv::storage_of(module_, variable) != StorageClass::Output) continue;
      const Id type = module_.pointee(module_.type_of(variable));
      constexpr uint32_t kPosition = word(spv::BuiltIn::Position);
      if (stage == Stage::Fragment ||
          module_.decoration(variable, spv::Decoration::BuiltIn) == kPosition)
        hash_value(code, load_part(code, {variable}, type), type);
      for (const uint32_t member : used) {
        if (module_.decoration(type, spv::Decoration::BuiltIn, member) != kPosition) continue;
        const Id own = module_.definition(type)[size_t{2} + member];
        hash_value(code, load_part(code, {variable, member}, own), own);
      }
    }
  }

  void add_to_cell(Code& code, Stage stage) {
    code.when(runtime_.in_box(code), [&] {
      const KeyOf<Uint> key = runtime_.key(code);
      Uint hash = code.load_uint(hash_);
      // A vertex's number depends on where its mesh lies in a shared buffer.
      if (stage == Stage::Fragment || has_threads(stage)) {
        for (const Uint each : {key.x, key.y, key.z}) hash = mixed(hash, each);
      }
      const auto field = [&](uint32_t at) { return runtime_.header(code, at); };
      const auto cell_on = [&](Uint place, uint32_t axis) {
        const Uint cell = (place - field(PART_FIELD(FingerprintPart, origin) + axis)) /
                          field(PART_FIELD(FingerprintPart, cell_size) + axis);
        const Uint last = field(PART_FIELD(FingerprintPart, cells) + axis) - 1U;
        return code.select(cell < last, cell, last);
      };
      const Uint row = cell_on(key.y + key.z * field(PART_FIELD(FingerprintPart, layer_rows)), 1);
      const Uint cell = row * field(PART_FIELD(FingerprintPart, cells)) + cell_on(key.x, 0);
      const Uint at = field(HEADER_FIELD(data)) + made_.constant_words + cell * 2U;
      runtime_.buffer.atomic(Op::OpAtomicIAdd, at, hash);
      runtime_.buffer.atomic(Op::OpAtomicIAdd, at + 1U, 1U);
    });
  }

  static constexpr uint32_t kMostParts = 4096;

  const Module& module_;
  Runtime runtime_;
  Id hash_;
  FingerprintModule made_;
  std::set<Path> read_;
  /// Each of FingerprintModule::constants, with its type.
  std::vector<std::pair<Path, Id>> listed_;
  bool is_full_ = false;
};

}  // namespace

std::vector<FingerprintModule::Constant> FingerprintModule::read_constants(
    const StageHeader& header, const Records& records) const {
  if (header.part<FingerprintPart>().has_constants == 0) return {};
  std::vector<Constant> found = constants;
  uint32_t at = header.data;
  for (Constant& constant : found) {
    for (uint32_t i = 0; i < types[constant.value.type].words; ++i)
      constant.value.words.push_back(records.get<uint32_t>(at++));
  }
  return found;
}

std::vector<FingerprintCell> FingerprintModule::read_cells(const StageHeader& header,
                                                           const Records& records) const {
  std::vector<FingerprintCell> cells(header.part<FingerprintPart>().count());
  for (uint32_t i = 0; i < cells.size(); ++i)
    cells[i] = records.get<FingerprintCell>(header.data + constant_words + 2 * i);
  return cells;
}

FingerprintModule instrument_fingerprints(const Module& module, const SourceMap& source,
                                          const ProbeOptions& probe) {
  return Fingerprinter(module, source, probe).run();
}

}  // namespace shaderprobe
