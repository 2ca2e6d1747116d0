#include "instrument/source/debug_types.h"

#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"
#include "instrument/values/value.h"

namespace shaderprobe {
namespace {

const Instruction& without_aliases(const Module& module, Id type) {
  for (uint32_t depth = 0; depth < kMaxTypeDepth; ++depth) {
    const Instruction& in = module.definition(type);
    const DebugOp op = debug_op(module, in);
    if (op == NonSemanticShaderDebugInfo100DebugTypedef) {
      type = in[kDebugAliasedType];
    } else if (op == NonSemanticShaderDebugInfo100DebugTypeQualifier) {
      type = in[kDebugBaseType];
    } else {
      break;
    }
  }
  return module.definition(type);
}

/// Member functions are listed among the members, and are not counted by an index.
const Instruction* data_member(const Module& module, const Instruction& composite, uint32_t index) {
  for (const Id id : composite.from(14)) {
    const Instruction& member = module.definition(id);
    if (debug_op(module, member) == NonSemanticShaderDebugInfo100DebugTypeMember && index-- == 0) {
      return &member;
    }
  }
  return nullptr;
}

bool basic_type_fits(const Module& module, const Instruction& basic, const Instruction& type) {
  switch (
      module.constant(basic[kDebugEncoding]).value_or(NonSemanticShaderDebugInfo100Unspecified)) {
    case NonSemanticShaderDebugInfo100Boolean:
      return type.op() == Op::OpTypeBool || type.op() == Op::OpTypeInt;
    case NonSemanticShaderDebugInfo100Float:
      return type.op() == Op::OpTypeFloat;
    case NonSemanticShaderDebugInfo100Signed:
      return type.op() == Op::OpTypeInt && type[kIntSignedness] == 1;
    case NonSemanticShaderDebugInfo100Unsigned:
      return type.op() == Op::OpTypeInt && type[kIntSignedness] == 0;
    default:
      return true;
  }
}

}  // namespace

DebugOp debug_op(const Module& module, const Instruction& instruction) {
  const bool known =
      module.instruction_set(instruction).starts_with("NonSemantic.Shader.DebugInfo");
  return known && instruction[kExtNumber] < kNotDebugInfo
             ? static_cast<DebugOp>(instruction[kExtNumber])
             : kNotDebugInfo;
}

std::optional<std::string> string_of(const Module& module, Id id) {
  const Instruction& in = module.definition(id);
  return in.op() == Op::OpString ? std::optional(in.string_at(2)) : std::nullopt;
}

std::optional<DebugPart> debug_part(const Module& module, Id debug_type,
                                    std::span<const Id> indexes) {
  DebugPart part{"", debug_type};
  uint32_t dimension = 0;
  for (const Id id : indexes) {
    const Instruction& whole = without_aliases(module, part.type);
    const DebugOp op = debug_op(module, whole);
    const std::optional<uint32_t> index = module.constant(id);
    if (!index) return std::nullopt;
    if (op == NonSemanticShaderDebugInfo100DebugTypeComposite) {
      const Instruction* member = data_member(module, whole, *index);
      if (member == nullptr) return std::nullopt;
      part = {part.suffix + "." + string_of(module, (*member)[kDebugName]).value_or("?"),
              (*member)[kDebugMemberType]};
      continue;
    }
    const bool is_vector = op == NonSemanticShaderDebugInfo100DebugTypeVector;
    const bool is_array = op == NonSemanticShaderDebugInfo100DebugTypeArray;
    if (!is_vector && !is_array && op != NonSemanticShaderDebugInfo100DebugTypeMatrix) {
      return std::nullopt;
    }
    // An array type lists all its dimensions, in an order on which compilers disagree.
    const bool is_flat = !is_array || whole.size() == 7;
    if (is_flat && *index >= module.constant(whole[kDebugCount]).value_or(kNone))
      return std::nullopt;
    part.suffix += part_name({is_vector ? TypeKind::Vector : TypeKind::Array}, *index);
    if (is_flat || 6 + ++dimension == whole.size()) {
      part.type = whole[kDebugBaseType];
      dimension = 0;
    }
  }
  return part;
}

bool debug_type_fits(const Module& module, Id debug_type, Id type) {
  const Instruction& described = without_aliases(module, debug_type);
  const Instruction& actual = module.definition(type);
  if (actual.op() == Op::OpTypePointer) return true;
  switch (debug_op(module, described)) {
    case NonSemanticShaderDebugInfo100DebugTypeBasic:
      return basic_type_fits(module, described, actual);
    case NonSemanticShaderDebugInfo100DebugTypeVector: {
      const uint32_t count = module.constant(described[kDebugCount]).value_or(0);
      if (count == 1) return actual.op() != Op::OpTypeVector;
      return actual.op() == Op::OpTypeVector && actual[kElementCount] == count &&
             basic_type_fits(module, without_aliases(module, described[kDebugBaseType]),
                             module.definition(actual[kElementType]));
    }
    case NonSemanticShaderDebugInfo100DebugTypeArray:
    case NonSemanticShaderDebugInfo100DebugTypeMatrix:
      return actual.op() != Op::OpTypeFloat && actual.op() != Op::OpTypeInt;
    default:
      return true;
  }
}

}  // namespace shaderprobe
