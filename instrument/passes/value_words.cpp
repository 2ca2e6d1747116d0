#include "instrument/passes/value_words.h"

#include <fmt/format.h>

#include <algorithm>
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

namespace {

std::optional<Type> describe_scalar(const Instruction& type) {
  const uint32_t bits = type[kScalarBits];
  const bool is_float = type.op() == Op::OpTypeFloat;
  // A float with a fourth word has another encoding, such as bfloat16.
  if (is_float && (type.size() > 3 || bits == 8)) return std::nullopt;
  if (bits != 8 && bits != 16 && bits != 32 && bits != 64) return std::nullopt;
  const TypeKind kind = is_float                    ? TypeKind::Float
                        : type[kIntSignedness] != 0 ? TypeKind::Int
                                                    : TypeKind::Uint;
  std::string name = is_float ? "float" : kind == TypeKind::Int ? "int" : "uint";
  if (bits != 32) name = is_float && bits == 64 ? "double" : fmt::format("{}{}_t", name, bits);
  return Type{.kind = kind, .name = name, .bits = bits, .words = bits == 64 ? 2U : 1U};
}

/// What stands before `vec` or `mat`.
std::string prefix_for(const Type& scalar) {
  if (scalar.kind == TypeKind::Bool) return "b";
  if (scalar.name == "float") return "";
  const std::string letter = scalar.name.substr(0, 1);
  return scalar.name.ends_with("_t") ? letter + std::to_string(scalar.bits) : letter;
}

}  // namespace

std::string built_in_name(uint32_t built_in) {
  using B = spv::BuiltIn;
  static const std::map<B, const char*> names = {
      {B::Position, "Position"},
      {B::PointSize, "PointSize"},
      {B::ClipDistance, "ClipDistance"},
      {B::CullDistance, "CullDistance"},
      {B::PrimitiveId, "PrimitiveID"},
      {B::InvocationId, "InvocationID"},
      {B::Layer, "Layer"},
      {B::ViewportIndex, "ViewportIndex"},
      {B::TessLevelOuter, "TessLevelOuter"},
      {B::TessLevelInner, "TessLevelInner"},
      {B::TessCoord, "TessCoord"},
      {B::PatchVertices, "PatchVerticesIn"},
      {B::FragCoord, "FragCoord"},
      {B::PointCoord, "PointCoord"},
      {B::FrontFacing, "FrontFacing"},
      {B::SampleId, "SampleID"},
      {B::SamplePosition, "SamplePosition"},
      {B::SampleMask, "SampleMask"},
      {B::FragDepth, "FragDepth"},
      {B::HelperInvocation, "HelperInvocation"},
      {B::NumWorkgroups, "NumWorkGroups"},
      {B::WorkgroupId, "WorkGroupID"},
      {B::LocalInvocationId, "LocalInvocationID"},
      {B::GlobalInvocationId, "GlobalInvocationID"},
      {B::LocalInvocationIndex, "LocalInvocationIndex"},
      {B::SubgroupSize, "SubgroupSize"},
      {B::SubgroupId, "SubgroupID"},
      {B::SubgroupLocalInvocationId, "SubgroupInvocationID"},
      {B::VertexIndex, "VertexIndex"},
      {B::InstanceIndex, "InstanceIndex"},
      {B::BaseVertex, "BaseVertex"},
      {B::BaseInstance, "BaseInstance"},
      {B::DrawIndex, "DrawID"},
      {B::ViewIndex, "ViewIndex"},
      {B::LaunchIdKHR, "LaunchIDEXT"},
      {B::LaunchSizeKHR, "LaunchSizeEXT"},
  };
  const auto found = names.find(static_cast<B>(built_in));
  return found == names.end() ? "" : std::string("gl_") + found->second;
}

std::string ValueWords::member_name(Id struct_type, uint32_t member) const {
  std::string name = module_.name(struct_type, member);
  if (name.empty()) {
    name = built_in_name(
        module_.decoration(struct_type, spv::Decoration::BuiltIn, member).value_or(kNone >> 1));
  }
  return name.empty() ? fmt::format("_m{}", member) : name;
}

uint32_t ValueWords::words(Id spirv_type) {
  const TypeId id = type(spirv_type);
  return id == kNone ? 0 : types_[id].words;
}

TypeId ValueWords::map(Id spirv_type, uint32_t depth) {
  if (const auto found = known_.find(spirv_type); found != known_.end()) return found->second;
  known_[spirv_type] = kNone;
  if (depth > kMaxTypeDepth) return kNone;
  // The module need not have the type in which probes count.
  std::optional<Type> type =
      module_.definition(spirv_type).op() == Op::OpNop && spirv_type == editor_.uint_type()
          ? Type{.kind = TypeKind::Uint, .name = "uint", .bits = 32, .words = 1}
          : describe(module_.definition(spirv_type), depth);
  if (!type) return kNone;
  uint32_t nesting = type->element == kNone ? 0 : depths_[type->element] + 1;
  for (const Type::Member& member : type->members) {
    nesting = std::max(nesting, depths_[member.type] + 1);
  }
  if (nesting > kMaxTypeDepth) return kNone;
  depths_.push_back(nesting);
  types_.push_back(std::move(*type));
  return known_[spirv_type] = static_cast<TypeId>(types_.size() - 1);
}

std::optional<Type> ValueWords::describe(const Instruction& type, uint32_t depth) {
  if (type.op() == spirv::kOpTypeVectorId) return describe_sequence(type, depth);
  switch (type.op()) {
    case Op::OpTypeBool:
      return Type{.kind = TypeKind::Bool, .name = "bool", .bits = 32, .words = 1};
    case Op::OpTypeInt:
    case Op::OpTypeFloat:
      return describe_scalar(type);
    case Op::OpTypePointer:
      if (type[kPointerStorage] != spirv::word(spv::StorageClass::PhysicalStorageBuffer))
        return std::nullopt;
      return Type{.kind = TypeKind::Address, .name = "address", .bits = 64, .words = 2};
    case Op::OpTypeVector:
    case Op::OpTypeMatrix:
    case Op::OpTypeArray:
      return describe_sequence(type, depth);
    case Op::OpTypeStruct:
      return describe_struct(type, depth);
    default:
      return std::nullopt;
  }
}

std::optional<Type> ValueWords::describe_sequence(const Instruction& type, uint32_t depth) {
  const TypeId element_id = map(type[kElementType], depth + 1);
  const bool has_length_id = type.op() == Op::OpTypeArray || type.op() == spirv::kOpTypeVectorId;
  const uint64_t count =
      has_length_id ? module_.constant(type[kElementCount]).value_or(0) : type[kElementCount];
  if (element_id == kNone || count == 0) return std::nullopt;
  const Type& element = types_[element_id];
  if (count * element.words > kMaxTypeWords) return std::nullopt;
  Type result{.kind = TypeKind::Array,
              .name = element.name,
              .element = element_id,
              .count = static_cast<uint32_t>(count),
              .words = static_cast<uint32_t>(count * element.words)};
  if (type.op() == Op::OpTypeVector || type.op() == spirv::kOpTypeVectorId) {
    if (!element.is_scalar()) return std::nullopt;
    result.kind = TypeKind::Vector;
    result.name = has_hlsl_names_ ? fmt::format("{}{}", element.name, count)
                                  : fmt::format("{}vec{}", prefix_for(element), count);
    if (count > 4) result.name = fmt::format("vector<{}, {}>", element.name, count);
  } else if (type.op() == Op::OpTypeMatrix) {
    if (element.kind != TypeKind::Vector) return std::nullopt;
    result.kind = TypeKind::Matrix;
    result.name = fmt::format("{}mat{}", prefix_for(types_[element.element]), count);
    if (element.count != count) result.name += fmt::format("x{}", element.count);
    // What SPIR-V calls a column is a row to HLSL.
    if (has_hlsl_names_)
      result.name = fmt::format("{}{}x{}", types_[element.element].name, count, element.count);
  } else {
    result.name.insert(std::min(result.name.find('['), result.name.size()),
                       fmt::format("[{}]", count));
  }
  return result;
}

std::optional<Type> ValueWords::describe_struct(const Instruction& type, uint32_t depth) {
  Type result{.kind = TypeKind::Struct, .name = module_.name(type.result())};
  if (result.name.empty()) result.name = fmt::format("_{}", type.result());
  std::set<std::string> taken;
  for (uint32_t member = 0; member + 2 < type.size(); ++member) {
    const TypeId part = map(type[member + 2], depth + 1);
    if (part == kNone) return std::nullopt;
    std::string name = member_name(type.result(), member);
    // Members become the keys of a JSON object.
    while (!taken.insert(name).second) name += '_';
    result.members.push_back({std::move(name), part});
    result.words += types_[part].words;
    if (result.words > kMaxTypeWords) return std::nullopt;
  }
  return result.members.empty() ? std::nullopt : std::optional(std::move(result));
}

void ValueWords::flatten(spirv::Code& code, Id value, Id spirv_type, spirv::Words& out) {
  const Instruction& in = module_.definition(spirv_type);
  const TypeId id = type(spirv_type);
  if (types_[id].is_scalar()) return flatten_numbers(code, value, spirv_type, 1, out);
  if (in.op() == Op::OpTypeVector)
    return flatten_numbers(code, value, in[kElementType], in[kElementCount], out);
  for (uint32_t i = 0; i < types_[id].part_count(); ++i) {
    const Id part = in[in.op() == Op::OpTypeStruct ? 2 + i : 2];
    flatten(code, code.value(Op::OpCompositeExtract, part, {value, i}), part, out);
  }
}

void ValueWords::flatten_numbers(spirv::Code& code, Id value, Id scalar_type, uint32_t count,
                                 spirv::Words& out) {
  const Type& scalar = types_[type(scalar_type)];
  const Id uint_type = editor_.uint_type();
  // Widen a whole vector first: with only the 8- and 16-bit storage capabilities, a narrow value
  // may be converted but not taken apart.
  if (scalar.bits < 32) {
    const bool is_float = scalar.kind == TypeKind::Float;
    const Op convert = is_float                       ? Op::OpFConvert
                       : scalar.kind == TypeKind::Int ? Op::OpSConvert
                                                      : Op::OpUConvert;
    scalar_type = is_float ? editor_.float_type() : uint_type;
    value = code.value(convert, count == 1 ? scalar_type : editor_.vector_type(scalar_type, count),
                       {value});
  }
  if (scalar.kind == TypeKind::Address) editor_.require_addresses();
  for (uint32_t i = 0; i < count; ++i) {
    const Id part =
        count == 1 ? value : code.value(Op::OpCompositeExtract, scalar_type, {value, i});
    if (scalar.kind == TypeKind::Bool) {
      out.push_back(code.select({&code, part}, 1U, 0U).id);
    } else if (scalar.bits == 64) {
      const Id halves = code.value(Op::OpBitcast, editor_.vector_type(uint_type, 2), {part});
      out.push_back(code.uint(Op::OpCompositeExtract, {halves, 0}).id);
      out.push_back(code.uint(Op::OpCompositeExtract, {halves, 1}).id);
    } else {
      out.push_back(scalar_type == uint_type ? part : code.uint(Op::OpBitcast, {part}).id);
    }
  }
}

spirv::Uint ValueWords::index(spirv::Code& code, Id value) {
  if (type(module_.type_of(value)) == kNone) return code.number(kNone);
  spirv::Words words;
  flatten(code, value, module_.type_of(value), words);
  return {&code, words[0]};
}

}  // namespace shaderprobe
