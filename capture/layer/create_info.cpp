#include "capture/layer/create_info.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

namespace shaderprobe::layer {
namespace {

/// The size of each struct that holds no pointer but pNext.
const std::map<int32_t, size_t>& flat_sizes() {
  static const auto& sizes = *new std::map<int32_t, size_t>{
      {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
       sizeof(VkGraphicsPipelineLibraryCreateInfoEXT)},
      {VK_STRUCTURE_TYPE_MULTIVIEW_PER_VIEW_ATTRIBUTES_INFO_NVX,
       sizeof(VkMultiviewPerViewAttributesInfoNVX)},
      {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_ADVANCED_STATE_CREATE_INFO_EXT,
       sizeof(VkPipelineColorBlendAdvancedStateCreateInfoEXT)},
      {VK_STRUCTURE_TYPE_PIPELINE_COMPILER_CONTROL_CREATE_INFO_AMD,
       sizeof(VkPipelineCompilerControlCreateInfoAMD)},
      {VK_STRUCTURE_TYPE_PIPELINE_COVERAGE_REDUCTION_STATE_CREATE_INFO_NV,
       sizeof(VkPipelineCoverageReductionStateCreateInfoNV)},
      {VK_STRUCTURE_TYPE_PIPELINE_COVERAGE_TO_COLOR_STATE_CREATE_INFO_NV,
       sizeof(VkPipelineCoverageToColorStateCreateInfoNV)},
      {VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_ENUM_STATE_CREATE_INFO_NV,
       sizeof(VkPipelineFragmentShadingRateEnumStateCreateInfoNV)},
      {VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR,
       sizeof(VkPipelineFragmentShadingRateStateCreateInfoKHR)},
      {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_CONSERVATIVE_STATE_CREATE_INFO_EXT,
       sizeof(VkPipelineRasterizationConservativeStateCreateInfoEXT)},
      {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT,
       sizeof(VkPipelineRasterizationDepthClipStateCreateInfoEXT)},
      {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
       sizeof(VkPipelineRasterizationLineStateCreateInfoEXT)},
      {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT,
       sizeof(VkPipelineRasterizationProvokingVertexStateCreateInfoEXT)},
      {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_RASTERIZATION_ORDER_AMD,
       sizeof(VkPipelineRasterizationStateRasterizationOrderAMD)},
      {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT,
       sizeof(VkPipelineRasterizationStateStreamCreateInfoEXT)},
      {VK_STRUCTURE_TYPE_PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV,
       sizeof(VkPipelineRepresentativeFragmentTestStateCreateInfoNV)},
      {VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
       sizeof(VkPipelineRobustnessCreateInfoEXT)},
      {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
       sizeof(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo)},
      {VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO,
       sizeof(VkPipelineTessellationDomainOriginStateCreateInfo)},
      {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT,
       sizeof(VkPipelineViewportDepthClipControlCreateInfoEXT)},
      {VK_STRUCTURE_TYPE_SAMPLER_BORDER_COLOR_COMPONENT_MAPPING_CREATE_INFO_EXT,
       sizeof(VkSamplerBorderColorComponentMappingCreateInfoEXT)},
      {VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO,
       sizeof(VkSamplerReductionModeCreateInfo)},
      {newer::kClusterAccelerationStructureInfo, sizeof(newer::TwoNumbers)},
      {newer::kDensityMapLayeredInfo, sizeof(newer::TwoNumbers)},
      {newer::kDepthBiasRepresentationInfo, sizeof(newer::TwoNumbers)},
  };
  return sizes;
}

/// Structs that a variant gives anew, or that do not bear on what it computes.
bool is_left_out(int32_t type) {
  static const auto& types = *new std::set<int32_t>{
      VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
      VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT,
      VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT,
      VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
      newer::kBindingMappingInfo,
      newer::kPipelineBinaryInfo,
      newer::kPipelineFlags2,
      newer::kPipelineIndirectBufferInfo};
  return types.contains(type);
}

template <class T>
const T* as(const void* item) {
  return static_cast<const T*>(item);
}

/// Null for a source that has no sampler.
const VkSamplerCreateInfo** embedded_sampler(newer::BindingMapping& mapping) {
  switch (mapping.source) {
    case newer::kHeapWithConstantOffset:
      return &mapping.sourceData.pointers[1];
    case newer::kHeapWithPushIndex:
    case newer::kHeapWithIndirectIndexArray:
    case newer::kHeapWithShaderRecordIndex:
      return &mapping.sourceData.pointers[2];
    case newer::kHeapWithIndirectIndex:
      return &mapping.sourceData.pointers[3];
    default:
      return nullptr;
  }
}

VkGraphicsPipelineLibraryFlagsEXT parts_of(const VkGraphicsPipelineCreateInfo& info) {
  const auto* parts = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
  if (parts != nullptr) return parts->flags;
  const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  const bool links = linked != nullptr && linked->libraryCount > 0;
  return links || (flags_of(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0 ? 0 : ~0U;
}

}  // namespace

template <class T>
T* CreateInfo::copy(const T* from, size_t count) {
  if (from == nullptr || count == 0) return nullptr;
  void* to = memory_.emplace_back((count * sizeof(T) + 7) / 8).data();
  return static_cast<T*>(std::memcpy(to, static_cast<const void*>(from), count * sizeof(T)));
}

template <class T>
T* CreateInfo::copy_chained(const T* from) {
  T* to = copy(from);
  if (to != nullptr) to->pNext = copy_chain(to->pNext);
  return to;
}

template <class T>
void CreateInfo::copy_array(const T*& array, size_t count, int32_t ignored_if_dynamic) {
  array = is_dynamic(ignored_if_dynamic) ? nullptr : copy(array, count);
}

bool CreateInfo::is_dynamic(int32_t state) const {
  return std::ranges::count(dynamic_states_, state) != 0;
}

bool CreateInfo::has_stage(VkShaderStageFlagBits stage) const {
  return std::ranges::any_of(stages, [&](const StageInfo& own) { return own.info.stage == stage; });
}

const void* CreateInfo::copy_chain(const void* chain) {
  VkBaseOutStructure start{};
  VkBaseOutStructure* last = &start;
  for (const auto* item = as<VkBaseInStructure>(chain); item != nullptr; item = item->pNext) {
    has_wide_flags |= type_of(item) == newer::kPipelineFlags2;
    if (is_left_out(type_of(item))) continue;
    const auto flat = flat_sizes().find(type_of(item));
    void* own =
        flat != flat_sizes().end() ? copy(as<std::byte>(item), flat->second) : copy_extension(item);
    if (own == nullptr) {
      unknown_struct = type_of(item);
      continue;
    }
    last = last->pNext = static_cast<VkBaseOutStructure*>(own);
    last->pNext = nullptr;
  }
  return start.pNext;
}

void* CreateInfo::copy_extension(const void* item) {
  switch (type_of(item)) {
    case VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO: {
      auto* own = copy(as<VkPipelineRenderingCreateInfo>(item));
      if (!reads_formats_) own->colorAttachmentCount = 0;
      copy_array(own->pColorAttachmentFormats, own->colorAttachmentCount);
      return own;
    }
    case VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD: {
      auto* own = copy(as<VkAttachmentSampleCountInfoAMD>(item));
      copy_array(own->pColorAttachmentSamples, reads_formats_ ? own->colorAttachmentCount : 0);
      return own;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT: {
      auto* own = copy(as<VkPipelineVertexInputDivisorStateCreateInfoEXT>(item));
      copy_array(own->pVertexBindingDivisors, own->vertexBindingDivisorCount);
      return own;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT: {
      auto* own = copy(as<VkPipelineDiscardRectangleStateCreateInfoEXT>(item));
      copy_array(own->pDiscardRectangles, own->discardRectangleCount,
                 VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT);
      return own;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT: {
      auto* own = copy(as<VkPipelineSampleLocationsStateCreateInfoEXT>(item));
      VkSampleLocationsInfoEXT& places = own->sampleLocationsInfo;
      const bool is_read = own->sampleLocationsEnable == VK_TRUE ||
                           is_dynamic(VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT);
      if (!is_read || is_dynamic(VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT))
        places.sampleLocationsCount = 0;
      places.pNext = nullptr;
      copy_array(places.pSampleLocations, places.sampleLocationsCount);
      return own;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_COVERAGE_MODULATION_STATE_CREATE_INFO_NV: {
      auto* own = copy(as<VkPipelineCoverageModulationStateCreateInfoNV>(item));
      copy_array(own->pCoverageModulationTable, own->coverageModulationTableCount,
                 VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_NV);
      return own;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT: {
      auto* own = copy(as<VkPipelineColorWriteCreateInfoEXT>(item));
      if (is_dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT)) own->attachmentCount = 0;
      copy_array(own->pColorWriteEnables, own->attachmentCount);
      return own;
    }
    case newer::kAttachmentLocationInfo: {
      auto* own = copy(as<newer::AttachmentLocationInfo>(item));
      copy_array(own->pColorAttachmentLocations, own->colorAttachmentCount);
      return own;
    }
    case newer::kInputAttachmentIndexInfo: {
      auto* own = copy(as<newer::InputAttachmentIndexInfo>(item));
      copy_array(own->pColorAttachmentInputIndices, own->colorAttachmentCount);
      copy_array(own->pDepthInputAttachmentIndex, 1);
      copy_array(own->pStencilInputAttachmentIndex, 1);
      return own;
    }
    case newer::kCustomResolveInfo: {
      auto* own = copy(as<newer::CustomResolveInfo>(item));
      copy_array(own->pColorAttachmentFormats, reads_formats_ ? own->colorAttachmentCount : 0);
      return own;
    }
    default:
      return copy_viewport_extension(item);
  }
}

void* CreateInfo::copy_viewport_extension(const void* item) {
  switch (type_of(item)) {
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_W_SCALING_STATE_CREATE_INFO_NV: {
      auto* own = copy(as<VkPipelineViewportWScalingStateCreateInfoNV>(item));
      copy_array(own->pViewportWScalings, own->viewportCount,
                 VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_NV);
      return own;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_SWIZZLE_STATE_CREATE_INFO_NV: {
      auto* own = copy(as<VkPipelineViewportSwizzleStateCreateInfoNV>(item));
      copy_array(own->pViewportSwizzles, own->viewportCount, VK_DYNAMIC_STATE_VIEWPORT_SWIZZLE_NV);
      return own;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_EXCLUSIVE_SCISSOR_STATE_CREATE_INFO_NV: {
      auto* own = copy(as<VkPipelineViewportExclusiveScissorStateCreateInfoNV>(item));
      copy_array(own->pExclusiveScissors, own->exclusiveScissorCount,
                 VK_DYNAMIC_STATE_EXCLUSIVE_SCISSOR_NV);
      return own;
    }
    case newer::kDepthClampControlInfo: {
      auto* own = copy(as<newer::DepthClampControlInfo>(item));
      copy_array(own->pDepthClampRange, own->usesOwnRange != 0 ? 1 : 0,
                 newer::kDynamicDepthClampRange);
      return own;
    }
    default:
      return nullptr;
  }
}

void CreateInfo::copy_mappings(StageInfo& stage, const void* chain) {
  const auto* given = find_in_chain<newer::BindingMappingInfo>(chain, newer::kBindingMappingInfo);
  if (given == nullptr) return;
  const std::span own(copy(given->pMappings, given->mappingCount), given->mappingCount);
  for (newer::BindingMapping& mapping : own) {
    mapping.pNext = copy_chain(mapping.pNext);
    if (const auto** sampler = embedded_sampler(mapping)) *sampler = copy_chained(*sampler);
    if (mapping.source > newer::kShaderRecordAddress) unknown_struct = newer::kBindingMapping;
  }
  stage.mappings = own;
}

void CreateInfo::copy_stages(std::span<const VkPipelineShaderStageCreateInfo> given) {
  for (const VkPipelineShaderStageCreateInfo& original : given) {
    StageInfo& stage = stages.emplace_back(StageInfo{original});
    stage.info.pNext = copy_chain(original.pNext);
    copy_mappings(stage, original.pNext);
    copy_array(stage.info.pName, std::strlen(original.pName) + 1);
    if (VkSpecializationInfo* values = copy(original.pSpecializationInfo)) {
      copy_array(values->pMapEntries, values->mapEntryCount);
      values->pData = copy(as<std::byte>(values->pData), values->dataSize);
      stage.info.pSpecializationInfo = values;
    }
  }
}

void CreateInfo::copy_dynamic_states(const VkPipelineDynamicStateCreateInfo*& states) {
  VkPipelineDynamicStateCreateInfo* own = copy_chained(states);
  states = own;
  if (own == nullptr) return;
  copy_array(own->pDynamicStates, own->dynamicStateCount);
  dynamic_states_ = {own->pDynamicStates, own->dynamicStateCount};
}

void CreateInfo::copy_geometry_state(VkGraphicsPipelineCreateInfo& graphics, bool has_input,
                                     bool rasterises) {
  const bool reads_input = has_input && !is_dynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
  auto* input = reads_input ? copy_chained(graphics.pVertexInputState) : nullptr;
  if (input != nullptr) {
    copy_array(input->pVertexBindingDescriptions, input->vertexBindingDescriptionCount);
    copy_array(input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount);
  }
  graphics.pVertexInputState = input;
  graphics.pInputAssemblyState = has_input ? copy_chained(graphics.pInputAssemblyState) : nullptr;
  graphics.pTessellationState = has_stage(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
                                    ? copy_chained(graphics.pTessellationState)
                                    : nullptr;
  auto* view = rasterises ? copy_chained(graphics.pViewportState) : nullptr;
  if (view != nullptr) {
    copy_array(view->pViewports, view->viewportCount, VK_DYNAMIC_STATE_VIEWPORT);
    copy_array(view->pScissors, view->scissorCount, VK_DYNAMIC_STATE_SCISSOR);
  }
  graphics.pViewportState = view;
}

void CreateInfo::copy_fragment_state(VkGraphicsPipelineCreateInfo& graphics) {
  auto* samples = copy_chained(graphics.pMultisampleState);
  if (samples != nullptr) {
    copy_array(samples->pSampleMask, samples->rasterizationSamples > VK_SAMPLE_COUNT_32_BIT ? 2 : 1,
               VK_DYNAMIC_STATE_SAMPLE_MASK_EXT);
  }
  graphics.pMultisampleState = samples;
  graphics.pDepthStencilState = copy_chained(graphics.pDepthStencilState);
  auto* blend = copy_chained(graphics.pColorBlendState);
  if (blend != nullptr) {
    const bool is_ignored = is_dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) &&
                            is_dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
                            is_dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
    if (is_ignored) blend->attachmentCount = 0;
    copy_array(blend->pAttachments, blend->attachmentCount);
  }
  graphics.pColorBlendState = blend;
}

CreateInfo::CreateInfo(const VkGraphicsPipelineCreateInfo& original, AttachmentKinds attachments) {
  VkGraphicsPipelineCreateInfo own = original;
  parts = parts_of(original);
  const auto has = [&](VkFlags part) { return (parts & part) != 0; };
  const bool transforms = has(VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT);
  const bool shades = has(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
  const bool writes = has(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT);
  reads_formats_ = writes && own.renderPass == VK_NULL_HANDLE;
  copy_dynamic_states(own.pDynamicState);
  own.pNext = copy_chain(own.pNext);
  if (transforms || shades) copy_stages({own.pStages, own.stageCount});

  own.pRasterizationState = transforms ? copy_chained(own.pRasterizationState) : nullptr;
  const bool discards = own.pRasterizationState != nullptr &&
                        own.pRasterizationState->rasterizerDiscardEnable == VK_TRUE &&
                        !is_dynamic(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
  copy_geometry_state(own,
                      has(VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT) &&
                          !has_stage(VK_SHADER_STAGE_MESH_BIT_EXT),
                      transforms && !discards);

  // Without the output's formats, a fragment shader's library cannot know that there is no depth.
  const bool may_have_depth = attachments.depth || (own.renderPass == VK_NULL_HANDLE && !writes);
  if (discards || !shades || !may_have_depth) own.pDepthStencilState = nullptr;
  if (discards || (!shades && !writes)) own.pMultisampleState = nullptr;
  if (discards || !writes || !attachments.color) own.pColorBlendState = nullptr;
  if (!transforms && !shades && !writes) own.renderPass = VK_NULL_HANDLE;
  copy_fragment_state(own);
  info = own;
}

CreateInfo::CreateInfo(const VkComputePipelineCreateInfo& original) {
  VkComputePipelineCreateInfo own = original;
  own.pNext = copy_chain(own.pNext);
  copy_stages({&own.stage, 1});
  info = own;
}

CreateInfo::CreateInfo(const VkRayTracingPipelineCreateInfoKHR& original) {
  VkRayTracingPipelineCreateInfoKHR own = original;
  own.pNext = copy_chain(own.pNext);
  copy_stages({own.pStages, own.stageCount});
  copy_dynamic_states(own.pDynamicState);
  own.pLibraryInterface = copy_chained(own.pLibraryInterface);
  auto* groups = copy(own.pGroups, own.groupCount);
  for (VkRayTracingShaderGroupCreateInfoKHR& group : std::span(groups, own.groupCount)) {
    group.pNext = copy_chain(group.pNext);
    group.pShaderGroupCaptureReplayHandle = nullptr;
  }
  own.pGroups = groups;
  info = own;
}

CreateInfo::CreateInfo(const newer::ShaderCreateInfo& original) : info(original) {
  const VkPipelineShaderStageCreateInfo stage{
      .pNext = original.pNext,
      .stage = original.stage,
      .pName = original.pName != nullptr ? original.pName : "",
      .pSpecializationInfo = original.pSpecializationInfo};
  copy_stages({&stage, 1});
}

}  // namespace shaderprobe::layer
