#include "instrument/compile/interface.h"

#include <fmt/format.h>

#include <algorithm>

#include "instrument/error.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

using spv::Decoration;

struct Need {
  std::string what;
  uint32_t count = 1;  ///< Of an array of descriptors; the most there is if that is not fixed.
};

std::string descriptor_kind(const spirv::Module& module, const Instruction& type,
                            StorageClass storage) {
  if (storage == StorageClass::StorageBuffer ||
      module.decoration(type.result(), Decoration::BufferBlock))
    return "a storage buffer";
  if (storage == StorageClass::Uniform) return "a uniform buffer";
  if (type.op() == Op::OpTypeSampler) return "a sampler";
  const bool is_combined = type.op() == Op::OpTypeSampledImage;
  const Instruction& image = is_combined ? module.definition(type[kElementType]) : type;
  if (image.op() != Op::OpTypeImage) return "an acceleration structure";
  constexpr std::array kShapes = {"1D", "2D", "3D", "cube", "rectangle", "buffer", "subpass"};
  return fmt::format("a {}{} {}", kShapes[std::min<size_t>(image[kImageDim], kShapes.size() - 1)],
                     image[kImageArrayed] != 0 ? " array" : "",
                     image[kImageSampled] == 2              ? "storage image"
                     : is_combined && image[kImageDim] != 5 ? "combined sampler"
                                                            : "texture");
}

/// Empty if the variable takes nothing from the pipeline.
Need need_of(const spirv::Module& module, Id variable) {
  const StorageClass storage = storage_of(module, variable);
  if (storage == StorageClass::PushConstant) return {"push constants"};
  const auto location = module.decoration(variable, Decoration::Location);
  if (storage == StorageClass::Input && location)
    return {fmt::format("an input at location {}", *location)};
  const auto binding = module.decoration(variable, Decoration::Binding);
  if (!binding) return {};
  const Instruction& whole = module.definition(module.pointee(module.type_of(variable)));
  const bool is_array = whole.op() == Op::OpTypeArray || whole.op() == Op::OpTypeRuntimeArray;
  return {
      fmt::format("{} at set {}, binding {}",
                  descriptor_kind(module, is_array ? module.definition(whole[kElementType]) : whole,
                                  storage),
                  module.decoration(variable, Decoration::DescriptorSet).value_or(0), *binding),
      is_array ? module.constant(whole[kElementCount]).value_or(~0U) : 1};
}

}  // namespace

void check_can_stand_in(const spirv::Module& next, const spirv::EntryPoint& next_entry,
                        const spirv::Module& old, const spirv::EntryPoint& old_entry) {
  // What the old shader declares and never uses need not be in the layout.
  std::map<std::string, uint32_t> given;
  const auto give = [&](Id variable) {
    const Need need = need_of(old, variable);
    given[need.what] = std::max(given[need.what], need.count);
  };
  for (const auto& [variable, members] : behaviour_of(old, old_entry).variables) give(variable);
  for (const Id variable : old_entry.interface) {
    if (storage_of(old, variable) == StorageClass::Input) give(variable);
  }
  for (const auto& [variable, members] : behaviour_of(next, next_entry).variables) {
    const Need need = need_of(next, variable);
    if (need.what.empty() || given[need.what] >= need.count) continue;
    throw InputError(fmt::format("it uses {}{}, which the captured shader does not",
                                 need.count > 1 ? "a longer array of " : "", need.what));
  }
}

}  // namespace shaderprobe
