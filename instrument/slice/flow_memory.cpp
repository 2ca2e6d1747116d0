#include "instrument/slice/flow_memory.h"

#include "instrument/flow/effects.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// A lookup table gives its colour by its coordinates.
constexpr float kCoordinateWeight = 0.3F;

std::vector<FlowNode::Edge> choosers_of(const FlowPointer& pointer) {
  std::vector<FlowNode::Edge> edges;
  edges.reserve(pointer.indices.size());
  for (const uint32_t index : pointer.indices) edges.push_back({index});
  return edges;
}

}  // namespace

uint32_t FlowMemory::add(FlowNode node) {
  flow_.nodes.push_back(std::move(node));
  return static_cast<uint32_t>(flow_.nodes.size() - 1);
}

FlowPointer FlowMemory::declare(Id id) {
  FlowVariable& variable =
      variables_.emplace_back(FlowVariable{id, is_own_memory(module_, id, stage_)});
  const FlowPointer pointer{&variable, {module_.pointee(module_.type_of(id))}};
  if (spirv::storage_of(module_, id) != StorageClass::Input) return pointer;
  const uint32_t step = steps_.input(module_, id);
  if (step == kNone) return pointer;
  variable.is_own = true;
  const FlowNodes nodes = read(
      {.kind = FlowAccess::Kind::Input, .name = steps_[step].name(), .step = step, .variable = id},
      count_scalars(module_, pointer.part.type), {});
  for (uint32_t i = 0; i < nodes.size(); ++i) variable.cells[i] = nodes[i];
  return pointer;
}

FlowPointer FlowMemory::index(FlowPointer pointer, uint32_t index_node) const {
  const FlowNode& node = flow_.nodes[index_node];
  if (node.position != kNone || !node.edges.empty() || node.access != kNone)
    pointer.indices.push_back(index_node);
  pointer.is_known &= node.value.has_value();
  const auto index = static_cast<uint32_t>(node.value.value_or(0));
  const Id whole = pointer.part.type;
  const Instruction& type = module_.definition(whole);
  const auto decoration = [&](spv::Decoration which, uint32_t member) {
    return module_.decoration(whole, which, member).value_or(0);
  };
  const bool is_first = pointer.variable != nullptr &&
                        whole == module_.pointee(module_.type_of(pointer.variable->id));
  if (type.op() == Op::OpTypeStruct) {
    pointer.byte += decoration(spv::Decoration::Offset, index);
    pointer.matrix_stride = decoration(spv::Decoration::MatrixStride, index);
  } else if (is_first && module_.decoration(pointer.variable->id, spv::Decoration::Binding)) {
    pointer.element = index;
  } else {
    pointer.byte +=
        uint64_t{index} * (type.op() == Op::OpTypeMatrix ? pointer.matrix_stride
                           : type.op() == Op::OpTypeVector
                               ? module_.definition(type[kElementType])[kScalarBits] / 8
                               : decoration(spv::Decoration::ArrayStride, Module::kWhole));
  }
  pointer.part = part_at(module_, pointer.part, index);
  return pointer;
}

FlowNodes FlowMemory::read(FlowAccess access, uint32_t count,
                           const std::vector<FlowNode::Edge>& edges) {
  std::vector<std::optional<double>> values;
  if (access.step != kNone) values = steps_.scalars(steps_[access.step].value());
  if (values.size() != count) values.assign(count, std::nullopt);
  for (uint32_t i = 0; i < count; ++i)
    access.nodes.push_back(
        add({values[i], access.position, edges, static_cast<uint32_t>(flow_.accesses.size()), i}));
  return flow_.accesses.emplace_back(std::move(access)).nodes;
}

FlowAccess FlowMemory::access_at(const FlowPointer& pointer, uint32_t position,
                                 uint32_t step) const {
  const Id variable = pointer.variable != nullptr ? pointer.variable->id : 0;
  const StorageClass storage = spirv::storage_of(module_, variable);
  const bool is_block =
      module_.decoration(module_.pointee(module_.type_of(variable)), spv::Decoration::BufferBlock)
          .has_value();
  const bool is_constant = (storage == StorageClass::Uniform && !is_block) ||
                           storage == StorageClass::UniformConstant ||
                           storage == StorageClass::PushConstant;
  const bool has_layout = storage == StorageClass::Uniform ||
                          storage == StorageClass::StorageBuffer ||
                          storage == StorageClass::PushConstant;
  return {.kind = is_constant                      ? FlowAccess::Kind::Constant
                  : storage == StorageClass::Input ? FlowAccess::Kind::Input
                                                   : FlowAccess::Kind::Buffer,
          .name = step != kNone ? steps_[step].name() : module_.name(variable),
          .step = step,
          .position = position,
          .variable = variable,
          .element = pointer.element,
          .offset = has_layout && pointer.is_known ? std::optional(pointer.byte) : std::nullopt};
}

FlowNodes FlowMemory::load_outside(const FlowPointer& pointer, uint32_t position,
                                   const std::vector<FlowNode::Edge>& edges) {
  uint32_t step = steps_.take(position, StepKind::Read);
  if (step == kNone) step = steps_.take(position, StepKind::Input);
  if (step == kNone) step = steps_.take(position, StepKind::Atomic);
  const uint32_t count = count_scalars(module_, pointer.part.type);
  FlowNodes nodes = read(access_at(pointer, position, step), count, edges);
  // What the invocation has stored there itself, unless another has come after it.
  for (uint32_t i = 0; pointer.variable != nullptr && i < count; ++i) {
    const auto own =
        pointer.variable->cells.find(uint64_t{pointer.element} << 32 | (pointer.part.offset + i));
    if (own == pointer.variable->cells.end() ||
        flow_.nodes[own->second].value != flow_.nodes[nodes[i]].value)
      continue;
    flow_.nodes[nodes[i]].access = kNone;
    flow_.nodes[nodes[i]].edges.push_back({own->second, 1});
  }
  return nodes;
}

FlowNodes FlowMemory::load(const FlowPointer& pointer, uint32_t position) {
  std::vector<FlowNode::Edge> edges = choosers_of(pointer);
  FlowVariable* variable = pointer.variable;
  if (variable == nullptr || !variable->is_own) {
    if (variable != nullptr && variable->near_miss != kNone) edges.push_back({variable->near_miss});
    return load_outside(pointer, position, edges);
  }
  const uint32_t step = steps_.take(position, StepKind::Read);
  const auto recorded =
      step != kNone ? steps_.scalars(steps_[step].value()) : std::vector<std::optional<double>>();
  FlowNodes nodes;
  for (uint32_t i = 0, count = count_scalars(module_, pointer.part.type); i < count; ++i) {
    FlowNode node{.edges = edges};
    const auto cell = variable->cells.find(pointer.part.offset + i);
    const bool is_set = pointer.is_known && cell != variable->cells.end();
    // OpenGL's framebuffer fetch reads an output first.
    node.is_unwritten = pointer.is_known && !is_set && !variable->is_written_anywhere &&
                        spirv::storage_of(module_, variable->id) != StorageClass::Output;
    if (is_set) node.value = flow_.nodes[cell->second].value;
    if (is_set) node.edges.push_back({cell->second, 1});
    if (recorded.size() == count) node.value = recorded[i];
    for (const auto& [offset, any] :
         pointer.is_known ? std::map<uint64_t, uint32_t>() : variable->cells)
      node.edges.push_back({any, 1 / static_cast<float>(variable->cells.size())});
    // Nodes are in the order of time, and a store overwrites what came before it.
    if (variable->near_miss != kNone && (!is_set || variable->near_miss > cell->second)) {
      for (uint32_t miss = variable->near_miss;
           miss != kNone && (!is_set || miss > cell->second);) {
        const std::vector<FlowNode::Edge>& own = flow_.nodes[miss].edges;
        node.edges.push_back(own[0]);
        miss = own.size() > 1 ? own[1].node : kNone;
      }
    }
    nodes.push_back(is_set && node.edges.size() == 1 ? cell->second : add(std::move(node)));
    // Later loads need not gather those again.
    if (is_set && edges.empty()) cell->second = nodes.back();
  }
  return nodes;
}

void FlowMemory::note_near_miss(FlowVariable& variable, uint32_t cause) {
  FlowNode node{.edges = {{cause}}};
  if (variable.near_miss != kNone) node.edges.push_back({variable.near_miss});
  variable.near_miss = add(std::move(node));
}

void FlowMemory::store(const FlowPointer& pointer, const FlowNodes& value, uint32_t position) {
  FlowVariable* variable = pointer.variable;
  const bool is_own = variable != nullptr && variable->is_own;
  const uint32_t step = steps_.take(position, is_own ? StepKind::Value : StepKind::Store);
  if (variable != nullptr) {
    variable->is_written_anywhere |= !pointer.is_known;
    for (const uint32_t cause : pointer.indices) note_near_miss(*variable, cause);
    for (const uint32_t cause : pointer.is_known ? FlowNodes() : value)
      note_near_miss(*variable, cause);
  }
  std::vector<std::optional<double>> recorded;
  if (step != kNone) recorded = steps_.scalars(steps_[step].value());
  const bool is_whole = step != kNone && steps_[step].site().is_whole;
  FlowNodes nodes;
  for (uint32_t i = 0; i < value.size(); ++i) {
    FlowNode node{flow_.nodes[value[i]].value, position, choosers_of(pointer)};
    node.edges.push_back({value[i], 1});
    // The GPU's own value, which arithmetic here may have missed by a rounding.
    const size_t at = is_whole ? pointer.part.offset + i : i;
    if (pointer.is_known && at < recorded.size() && (is_whole || recorded.size() == value.size()))
      node.value = recorded[at];
    nodes.push_back(add(std::move(node)));
    if (variable != nullptr && pointer.is_known)
      variable->cells[uint64_t{pointer.element} << 32 | (pointer.part.offset + i)] = nodes.back();
  }
  if (step == kNone) return;
  if (is_own) {
    flow_.shown[step] = flow_.variables[steps_[step].name()] =
        is_whole ? load({variable, {module_.pointee(module_.type_of(variable->id))}}, kNone)
                 : nodes;
    return;
  }
  FlowAccess& access = flow_.accesses.emplace_back(access_at(pointer, position, step));
  access.is_store = true;
  access.nodes = flow_.shown[step] = nodes;
}

void FlowMemory::read_image_operands(FlowAccess& access,
                                     const std::map<uint32_t, FlowNodes>& operands) const {
  const Instruction& in = module_[access.position];
  // The mask is the one word that is no id.
  uint32_t at = in.op() == Op::OpImageWrite ? kWriteTexel + 1 : kReadCoordinate + 1;
  while (operands.contains(at)) ++at;
  const uint32_t mask = in[at++];
  const auto number = [&](size_t component) {
    const auto found = operands.find(at);
    return found != operands.end() && component < found->second.size()
               ? flow_.nodes[found->second[component]].value
               : std::nullopt;
  };
  if (!spirv::samples_image(in.op())) access.lod = 0;
  for (uint32_t bit = 1; bit <= word(spv::ImageOperandsMask::Sample); bit <<= 1) {
    if ((mask & bit) == 0) continue;
    if (bit == word(spv::ImageOperandsMask::Lod)) access.lod = number(0);
    if (bit == word(spv::ImageOperandsMask::Sample))
      access.sample = static_cast<uint32_t>(number(0).value_or(0));
    if (bit == word(spv::ImageOperandsMask::ConstOffset) ||
        bit == word(spv::ImageOperandsMask::Offset)) {
      for (size_t axis = 0; axis < 2; ++axis)
        access.shift[axis] = static_cast<int32_t>(static_cast<uint32_t>(number(axis).value_or(0)));
    }
    at += bit == word(spv::ImageOperandsMask::Grad) ? 2 : 1;
  }
}

FlowNodes FlowMemory::access_image(const FlowPointer& image,
                                   const std::map<uint32_t, FlowNodes>& operands,
                                   uint32_t position) {
  const Instruction& in = module_[position];
  const bool is_store = in.op() == Op::OpImageWrite;
  FlowAccess access = access_at(image, position,
                                steps_.take(position, is_store ? StepKind::Store : StepKind::Read));
  access.kind = FlowAccess::Kind::Texel;
  access.is_store = is_store;
  access.image_type = module_.type_of(in[is_store ? kWriteImage : kReadImage]);
  if (module_.definition(access.image_type).op() == Op::OpTypeSampledImage)
    access.image_type = module_.definition(access.image_type)[kElementType];
  if (access.step != kNone) {
    for (const std::optional<double> number : steps_.scalars(steps_[access.step].operand())) {
      const bool is_integer = !spirv::samples_image(in.op());
      access.coordinate.push_back(
          is_integer ? static_cast<int32_t>(static_cast<uint32_t>(number.value_or(0)))
                     : number.value_or(0));
    }
  }
  const bool projects = in.op() >= Op::OpImageSampleProjImplicitLod &&
                        in.op() <= Op::OpImageSampleProjDrefExplicitLod;
  for (double& number : access.coordinate) number /= projects ? access.coordinate.back() : 1;
  read_image_operands(access, operands);

  std::vector<FlowNode::Edge> edges = choosers_of(image);
  for (const auto& [word, nodes] : operands) {
    for (const uint32_t node : is_store&& word == kWriteTexel ? FlowNodes() : nodes)
      edges.push_back({node, !is_store && word == kReadCoordinate
                                 ? kCoordinateWeight / static_cast<float>(nodes.size())
                                 : 0});
  }
  if (!is_store) return read(std::move(access), count_scalars(module_, in.type()), edges);
  for (const uint32_t texel : operands.at(kWriteTexel)) {
    FlowNode node{flow_.nodes[texel].value, position, edges};
    node.edges.push_back({texel, 1});
    access.nodes.push_back(add(std::move(node)));
  }
  flow_.accesses.push_back(std::move(access));
  return {};
}

}  // namespace shaderprobe
