#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>

#include "instrument/stage.h"

namespace shaderprobe::layer {

/// By Stage.
inline constexpr std::array<VkShaderStageFlagBits, kStageNames.size()> kStageBits = {
    VK_SHADER_STAGE_VERTEX_BIT,
    VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
    VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
    VK_SHADER_STAGE_GEOMETRY_BIT,
    VK_SHADER_STAGE_TASK_BIT_EXT,
    VK_SHADER_STAGE_MESH_BIT_EXT,
    VK_SHADER_STAGE_FRAGMENT_BIT,
    VK_SHADER_STAGE_COMPUTE_BIT,
    VK_SHADER_STAGE_RAYGEN_BIT_KHR,
    VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
    VK_SHADER_STAGE_ANY_HIT_BIT_KHR,
    VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
    VK_SHADER_STAGE_MISS_BIT_KHR,
    VK_SHADER_STAGE_CALLABLE_BIT_KHR};

/// A bit for each Stage.
inline uint32_t stage_mask(VkShaderStageFlags flags) {
  uint32_t mask = 0;
  for (size_t stage = 0; stage < kStageBits.size(); ++stage)
    mask |= (flags & kStageBits[stage]) != 0 ? 1U << stage : 0;
  return mask;
}

inline Stage stage_of(VkShaderStageFlagBits bit) {
  return static_cast<Stage>(std::ranges::find(kStageBits, bit) - kStageBits.begin());
}

}  // namespace shaderprobe::layer
