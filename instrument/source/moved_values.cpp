#include "instrument/source/moved_values.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// Traces show a small variable where it is written. All other memory is shown where it is read.
bool is_shown_read(const spirv::Module& module, const Instruction& load, bool has_attributes) {
  const Op type = module.definition(load.type()).op();
  if (type < Op::OpTypeBool || (type > Op::OpTypeMatrix && type != Op::OpTypeStruct) ||
      module.decoration(load.type(), spv::Decoration::Block)) {
    return false;
  }
  const spv::StorageClass storage = storage_of(module, load[kLoadPointer]);
  const Op whole =
      module.definition(module.pointee(module.type_of(root_of(module, load[kLoadPointer])))).op();
  if (storage == spv::StorageClass::Input) return has_attributes || whole == Op::OpTypeArray;
  if (storage == spv::StorageClass::Function || storage == spv::StorageClass::Private ||
      storage == spv::StorageClass::Output) {
    const Instruction& chain = module.definition(load[kLoadPointer]);
    const auto is_dynamic = [&](Id index) { return !module.constant(index); };
    return whole == Op::OpTypeArray ||
           (spirv::is_access_chain(chain.op()) && std::ranges::any_of(chain.from(4), is_dynamic));
  }
  return true;
}

/// Whether an instruction can be a step of a trace or a finding of a check.
bool is_shown_operation(const spirv::Module& module, const Instruction& in, bool has_attributes) {
  const Op op = in.op();
  if (op == Op::OpLoad) return is_shown_read(module, in, has_attributes);
  const auto is_in = [op](Op first, Op last) { return op >= first && op <= last; };
  return op == Op::OpExtInst || op == Op::OpFAdd || op == Op::OpFSub || op == Op::OpArrayLength ||
         op == Op::OpTranspose || op == Op::OpFConvert || op == Op::OpQuantizeToF16 ||
         op == Op::OpBitcast || op == Op::OpVectorExtractDynamic || is_in(Op::OpFMul, Op::OpDot) ||
         is_in(Op::OpAny, Op::OpIsInf) || is_in(Op::OpBitFieldInsert, Op::OpFwidthCoarse) ||
         is_in(Op::OpImageQuerySizeLod, Op::OpImageQuerySamples) ||
         is_in(Op::OpGroupNonUniformElect, Op::OpGroupNonUniformQuadSwap);
}

/// Without the literals that are most easily taken for ids.
std::span<const Id> operands_of(const Instruction& in) {
  const std::span<const Id> all = in.from(in.op() == Op::OpExtInst ? 5 : in.type() != 0 ? 3 : 1);
  size_t count = all.size();
  if (in.op() == Op::OpCompositeExtract || in.op() == Op::OpLoad) count = 1;
  if (in.op() == Op::OpCompositeInsert || in.op() == Op::OpVectorShuffle) count = 2;
  return all.first(std::min(count, all.size()));
}

}  // namespace

std::vector<Id> moved_values(const spirv::Module& module, const SourceMap& map, const Glsl& glsl) {
  const std::unordered_set<Id> inlined(glsl.inlined.begin(), glsl.inlined.end());
  const std::unordered_set<uint32_t> spread(glsl.spread.begin(), glsl.spread.end());
  const bool has_attributes =
      std::ranges::count(module.entry_points(), Stage::Vertex, &spirv::EntryPoint::stage) != 0;
  // The statements that hold each value, by the position of their instruction.
  std::unordered_map<Id, std::set<uint32_t>> holders;
  std::vector<Id> moved;
  // Backwards, since a value that gets a statement comes between earlier values and their uses.
  uint32_t next_statement = kNone;
  for (uint32_t position = module.size(); position-- > module.functions_start();) {
    const Instruction& in = module[position];
    if (in.op() == Op::OpLabel) next_statement = kNone;
    if (!is_executed(module, in)) continue;
    bool is_inlined = inlined.contains(in.result()) || spirv::is_access_chain(in.op());
    if (is_inlined && !holders[in.result()].contains(next_statement) &&
        is_shown_operation(module, in, has_attributes)) {
      moved.push_back(in.result());
      is_inlined = false;
    }
    if (!is_inlined) next_statement = position;
    // Marks go on a statement's first line, and a branch that SPIRV-Cross has folded has none.
    const bool is_held = !spread.contains(position) && map.places[position].location.known();
    const std::set<uint32_t> own = is_inlined ? holders[in.result()]
                                   : is_held  ? std::set{position}
                                              : std::set<uint32_t>();
    for (const Id operand : operands_of(in)) holders[operand].insert(own.begin(), own.end());
  }
  return moved;
}

}  // namespace shaderprobe
