#include "captures/gpu/pipeline.h"

#include <array>
#include <list>
#include <stdexcept>

namespace shaderprobe::gpu {
namespace {

/// The create infos of a pipeline's stages, and what they point to.
class Stages {
 public:
  explicit Stages(Device& device) : device_(device) {}

  /// Returns its index.
  uint32_t add(VkShaderStageFlagBits stage, const Shader& shader) {
    if (shader.words.empty()) return VK_SHADER_UNUSED_KHR;
    VkShaderModule module = device_.make(vkCreateShaderModule, vkDestroyShaderModule,
                                         {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = shader.words.size() * sizeof(uint32_t),
                                          .pCode = shader.words.data()});
    device_.name(VK_OBJECT_TYPE_SHADER_MODULE, module, shader.name);
    infos_.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = stage,
                      .module = module,
                      .pName = shader.entry.c_str(),
                      .pSpecializationInfo = specialise(shader.constants)});
    return static_cast<uint32_t>(infos_.size() - 1);
  }

  const std::vector<VkPipelineShaderStageCreateInfo>& infos() const { return infos_; }

 private:
  struct Specialisation {
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<uint32_t> data;
    VkSpecializationInfo info;
  };

  const VkSpecializationInfo* specialise(const std::vector<Constant>& constants) {
    if (constants.empty()) return nullptr;
    auto& [entries, data, info] = specialisations_.emplace_back();
    for (const Constant& constant : constants) {
      entries.push_back({constant.id, static_cast<uint32_t>(data.size() * 4), 4});
      data.push_back(constant.bits);
    }
    info = {static_cast<uint32_t>(entries.size()), entries.data(), data.size() * 4, data.data()};
    return &info;
  }

  Device& device_;
  std::list<Specialisation> specialisations_;
  std::vector<VkPipelineShaderStageCreateInfo> infos_;
};

std::vector<VkVertexInputAttributeDescription> vertex_attributes(
    const std::vector<Attribute>& attributes) {
  std::vector<VkVertexInputAttributeDescription> result(attributes.size());
  for (uint32_t location = 0; location < result.size(); ++location) {
    result[location] = {location, 0, attributes[location].format, attributes[location].offset};
  }
  return result;
}

VkPipelineColorBlendAttachmentState blend_state(Blend blend) {
  const bool alpha = blend == Blend::kAlpha;
  const VkBlendFactor kept = alpha ? VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA : VK_BLEND_FACTOR_ONE;
  return {.blendEnable = blend != Blend::kNone,
          .srcColorBlendFactor = alpha ? VK_BLEND_FACTOR_SRC_ALPHA : VK_BLEND_FACTOR_ONE,
          .dstColorBlendFactor = kept,
          .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
          .dstAlphaBlendFactor = kept,
          .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                            VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
}

/// A graphics pipeline's fixed-function state. It points into itself, so it is built in place.
struct FixedState {
  const Pass& pass;
  const GraphicsDescription& wanted;

  bool tessellated = !wanted.tess_eval.words.empty();
  VkVertexInputBindingDescription vertex_buffer{.stride = wanted.vertex_stride};
  std::vector<VkVertexInputAttributeDescription> attributes = vertex_attributes(wanted.attributes);
  VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = attributes.empty() ? 0U : 1U,
      .pVertexBindingDescriptions = &vertex_buffer,
      .vertexAttributeDescriptionCount = static_cast<uint32_t>(attributes.size()),
      .pVertexAttributeDescriptions = attributes.data()};
  VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = tessellated ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : wanted.topology};
  VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .patchControlPoints = wanted.patch_size};
  VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .scissorCount = 1};
  VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .cullMode = wanted.cull,
      .lineWidth = 1};
  VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = pass.samples(),
      .sampleShadingEnable = wanted.sample_shading,
      .minSampleShading = 1};
  VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = wanted.depth_test,
      .depthWriteEnable = wanted.depth_test && wanted.depth_write,
      .depthCompareOp = wanted.depth_compare,
      .stencilTestEnable = wanted.stencil.has_value(),
      .front = wanted.stencil.value_or(VkStencilOpState{}),
      .back = wanted.stencil.value_or(VkStencilOpState{})};
  std::vector<VkPipelineColorBlendAttachmentState> blends =
      std::vector(pass.description().colors.size(), blend_state(wanted.blend));
  VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = static_cast<uint32_t>(blends.size()),
      .pAttachments = blends.data()};
  std::array<VkDynamicState, 2> dynamic_states{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  VkPipelineDynamicStateCreateInfo dynamic{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = static_cast<uint32_t>(dynamic_states.size()),
      .pDynamicStates = dynamic_states.data()};
  VkPipelineRenderingCreateInfo formats = pass.formats();

  VkGraphicsPipelineCreateInfo create_info(const Stages& stages, VkPipelineLayout layout) const {
    return {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
            .pNext = pass.description().dynamic_rendering ? &formats : nullptr,
            .stageCount = static_cast<uint32_t>(stages.infos().size()),
            .pStages = stages.infos().data(),
            .pVertexInputState = &input,
            .pInputAssemblyState = &assembly,
            .pTessellationState = tessellated ? &tessellation : nullptr,
            .pViewportState = &viewport,
            .pRasterizationState = &raster,
            .pMultisampleState = &multisample,
            .pDepthStencilState = &depth,
            .pColorBlendState = &blend,
            .pDynamicState = &dynamic,
            .layout = layout,
            .renderPass = wanted.pass != VK_NULL_HANDLE ? wanted.pass : pass.handle(),
            .subpass = wanted.subpass};
  }
};

using ShaderGroup = VkRayTracingShaderGroupCreateInfoKHR;

/// In the order of a binding table.
std::vector<ShaderGroup> shader_groups(Stages& stages, const RayDescription& description) {
  constexpr auto kType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR;
  constexpr uint32_t kUnused = VK_SHADER_UNUSED_KHR;
  std::vector<ShaderGroup> groups;
  const auto add_alone = [&](VkShaderStageFlagBits stage, const Shader& shader) {
    groups.push_back({kType, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
                      stages.add(stage, shader), kUnused, kUnused, kUnused});
  };
  add_alone(VK_SHADER_STAGE_RAYGEN_BIT_KHR, description.generation);
  for (const Shader& miss : description.misses) add_alone(VK_SHADER_STAGE_MISS_BIT_KHR, miss);
  for (const HitGroup& hit : description.hits) {
    groups.push_back({kType, nullptr,
                      hit.intersection.words.empty()
                          ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                          : VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR,
                      kUnused, stages.add(VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, hit.closest_hit),
                      stages.add(VK_SHADER_STAGE_ANY_HIT_BIT_KHR, hit.any_hit),
                      stages.add(VK_SHADER_STAGE_INTERSECTION_BIT_KHR, hit.intersection)});
  }
  for (const Shader& callable : description.callables)
    add_alone(VK_SHADER_STAGE_CALLABLE_BIT_KHR, callable);
  return groups;
}

}  // namespace

Pipeline::Pipeline(Device& device, VkPipelineBindPoint point, const std::vector<Binding>& bindings,
                   uint32_t sets)
    : device_(&device),
      point_(point),
      set_layout_(create_set_layout(device, bindings)),
      set_(create_set(device, set_layout_, bindings)) {
  std::vector<VkDescriptorSetLayout> layouts{set_layout_};
  if (sets > 1) layouts.resize(sets, create_set_layout(device, {}));
  const VkPushConstantRange constants{VK_SHADER_STAGE_ALL, 0, kPushConstantBytes};
  layout_ = device.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                        {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                         .setLayoutCount = sets,
                         .pSetLayouts = layouts.data(),
                         .pushConstantRangeCount = 1,
                         .pPushConstantRanges = &constants});
}

Pipeline::Pipeline(const Pass& pass, const GraphicsDescription& description)
    : Pipeline(pass.device(), VK_PIPELINE_BIND_POINT_GRAPHICS, description.bindings,
               description.sets) {
  if (description.vertex.words.empty() && description.mesh.words.empty())
    throw std::runtime_error("there is no vertex shader");
  Stages stages(*device_);
  stages.add(VK_SHADER_STAGE_VERTEX_BIT, description.vertex);
  stages.add(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, description.tess_control);
  stages.add(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, description.tess_eval);
  stages.add(VK_SHADER_STAGE_GEOMETRY_BIT, description.geometry);
  stages.add(VK_SHADER_STAGE_TASK_BIT_EXT, description.task);
  stages.add(VK_SHADER_STAGE_MESH_BIT_EXT, description.mesh);
  stages.add(VK_SHADER_STAGE_FRAGMENT_BIT, description.fragment);
  const FixedState state{pass, description};
  const VkGraphicsPipelineCreateInfo info = state.create_info(stages, layout_);
  adopt(vkCreateGraphicsPipelines(device_->handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_),
        description.name);
}

Pipeline::Pipeline(Device& device, const ComputeDescription& description)
    : Pipeline(device, VK_PIPELINE_BIND_POINT_COMPUTE, description.bindings, description.sets) {
  if (description.compute.words.empty()) throw std::runtime_error("there is no compute shader");
  Stages stages(device);
  stages.add(VK_SHADER_STAGE_COMPUTE_BIT, description.compute);
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = stages.infos().front(),
                                         .layout = layout_};
  adopt(vkCreateComputePipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_),
        description.name);
}

Pipeline Pipeline::for_rays(Device& device, const RayDescription& description) {
  Pipeline pipeline(device, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, description.bindings,
                    description.sets);
  Stages stages(device);
  const std::vector<ShaderGroup> groups = shader_groups(stages, description);
  const VkRayTracingPipelineCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      .stageCount = static_cast<uint32_t>(stages.infos().size()),
      .pStages = stages.infos().data(),
      .groupCount = static_cast<uint32_t>(groups.size()),
      .pGroups = groups.data(),
      .maxPipelineRayRecursionDepth = 1,
      .layout = pipeline.layout_};
  pipeline.adopt(vkCreateRayTracingPipelinesKHR(device.handle(), VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
                                                &info, nullptr, &pipeline.pipeline_),
                 description.name);
  pipeline.table_ = make_binding_table(
      device, pipeline.pipeline_,
      {1, description.misses.size(), description.hits.size(), description.callables.size()});
  return pipeline;
}

void Pipeline::adopt(VkResult result, const std::string& name) {
  check(result, "create a pipeline");
  device_->own(pipeline_, vkDestroyPipeline);
  device_->name(VK_OBJECT_TYPE_PIPELINE, pipeline_, name);
}

Pipeline Pipeline::with(const std::vector<Binding>& bindings) const {
  Pipeline other = *this;
  other.set_ = create_set(*device_, set_layout_, bindings);
  return other;
}

void Pipeline::bind(VkCommandBuffer cmd) const {
  vkCmdBindPipeline(cmd, point_, pipeline_);
  if (set_ != VK_NULL_HANDLE)
    vkCmdBindDescriptorSets(cmd, point_, layout_, 0, 1, &set_, 0, nullptr);
}

void Pipeline::draw(VkCommandBuffer cmd, uint32_t vertices, uint32_t instances) const {
  bind(cmd);
  vkCmdDraw(cmd, vertices, instances, 0, 0);
}

void Pipeline::dispatch(VkCommandBuffer cmd, uint32_t x, uint32_t y, uint32_t z) const {
  bind(cmd);
  vkCmdDispatch(cmd, x, y, z);
}

void Pipeline::trace(VkCommandBuffer cmd, uint32_t width, uint32_t height) const {
  bind(cmd);
  const auto& [generation, misses, hits, callables] = table_;
  vkCmdTraceRaysKHR(cmd, &generation, &misses, &hits, &callables, width, height, 1);
}

}  // namespace shaderprobe::gpu
