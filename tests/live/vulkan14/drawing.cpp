// Each program covers a 4x4 target at one depth, and prints how many samples passed.

#include <array>
#include <iostream>

#include "tests/live/vulkan14/harness.h"

namespace vulkan14 {
namespace {

constexpr VkPipelineBindPoint kGraphics = VK_PIPELINE_BIND_POINT_GRAPHICS;
constexpr VkFormat kColor = VK_FORMAT_R32_SFLOAT, kDepth = VK_FORMAT_D32_SFLOAT;
constexpr VkViewport kViewport{0, 0, 4, 4, 0, 1};
constexpr VkRect2D kArea{{0, 0}, {4, 4}};

const Words kCorner = {
#include "corner.vert.inc"
};
const Words kRoot = {
#include "root.frag.inc"
};
const Words kColumn = {
#include "column.frag.inc"
};
const Words kSample = {
#include "sample.frag.inc"
};

VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback_features{
    TYPE(PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT), nullptr, VK_TRUE};

/// The vertex shader has outputs for transform feedback.
void start_drawing(std::vector<const char*> extensions = {}, void* features = nullptr) {
  extensions.push_back(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME);
  feedback_features.pNext = features;
  start(std::move(extensions), &feedback_features);
}

/// A pipeline's create info, and all that it points to.
struct Description {
  Description(const Words& fragment, VkPipelineLayout layout)
      : stages{stage_of(VK_SHADER_STAGE_VERTEX_BIT, kCorner),
               stage_of(VK_SHADER_STAGE_FRAGMENT_BIT, fragment)} {
    info.layout = layout;
  }
  Description(const Description&) = delete;

  static VkPipeline make(const VkGraphicsPipelineCreateInfo& whole) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(vkCreateGraphicsPipelines(device, {}, 1, &whole, nullptr, &pipeline));
    return pipeline;
  }
  void bind() const { vkCmdBindPipeline(commands, kGraphics, make(info)); }

  std::array<VkPipelineShaderStageCreateInfo, 2> stages;
  VkPipelineRenderingCreateInfo formats{
      TYPE(PIPELINE_RENDERING_CREATE_INFO), nullptr, 0, 1, &kColor, kDepth};
  VkPipelineVertexInputStateCreateInfo input{TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
  VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  VkPipelineViewportStateCreateInfo view{
      TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), nullptr, 0, 1, &kViewport, 1, &kArea};
  VkPipelineRasterizationStateCreateInfo raster{
      .sType = TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1};
  VkPipelineMultisampleStateCreateInfo samples{
      .sType = TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  VkPipelineDepthStencilStateCreateInfo depth{
      .sType = TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
      .depthTestEnable = VK_TRUE,
      .depthWriteEnable = VK_TRUE,
      .depthCompareOp = VK_COMPARE_OP_LESS};
  VkPipelineColorBlendAttachmentState written{.colorWriteMask = 0xF};
  VkPipelineColorBlendStateCreateInfo blend{.sType = TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                            .attachmentCount = 1,
                                            .pAttachments = &written};
  VkPipelineDynamicStateCreateInfo dynamic{TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO)};
  VkGraphicsPipelineCreateInfo info{.sType = TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                    .pNext = &formats,
                                    .stageCount = 2,
                                    .pStages = stages.data(),
                                    .pVertexInputState = &input,
                                    .pInputAssemblyState = &assembly,
                                    .pViewportState = &view,
                                    .pRasterizationState = &raster,
                                    .pMultisampleState = &samples,
                                    .pDepthStencilState = &depth,
                                    .pColorBlendState = &blend,
                                    .pDynamicState = &dynamic};
};

VkRenderingAttachmentInfo cleared_attachment(VkFormat format, VkSampleCountFlagBits samples) {
  const bool is_depth = format == kDepth;
  VkImage image =
      create(vkCreateImage, VkImageCreateInfo{TYPE(IMAGE_CREATE_INFO),
                                              nullptr,
                                              0,
                                              VK_IMAGE_TYPE_2D,
                                              format,
                                              {4, 4, 1},
                                              1,
                                              1,
                                              samples,
                                              VK_IMAGE_TILING_OPTIMAL,
                                              is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                       : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT});
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, image, &needs);
  check(vkBindImageMemory(device, image, allocate(needs, 0), 0));
  const VkImageSubresourceRange whole{
      is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
  const VkImageMemoryBarrier ready{.sType = TYPE(IMAGE_MEMORY_BARRIER),
                                   .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                   .image = image,
                                   .subresourceRange = whole};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1, &ready);
  return {.sType = TYPE(RENDERING_ATTACHMENT_INFO),
          .imageView = create(vkCreateImageView, VkImageViewCreateInfo{TYPE(IMAGE_VIEW_CREATE_INFO),
                                                                       nullptr,
                                                                       0,
                                                                       image,
                                                                       VK_IMAGE_VIEW_TYPE_2D,
                                                                       format,
                                                                       {},
                                                                       whole}),
          .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
          .clearValue = {.depthStencil = {1}}};
}

void draw() {
  vkCmdDraw(commands, 3, 1, 0, 0);
}

void draw_twice() {
  draw();
  draw();
}

void render(const std::function<void()>& draws,
            VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT) {
  const auto color = cleared_attachment(kColor, samples),
             depth = cleared_attachment(kDepth, samples);
  VkQueryPool pool = create(
      vkCreateQueryPool,
      VkQueryPoolCreateInfo{TYPE(QUERY_POOL_CREATE_INFO), nullptr, 0, VK_QUERY_TYPE_OCCLUSION, 1});
  vkCmdResetQueryPool(commands, pool, 0, 1);
  const VkRenderingInfo pass{TYPE(RENDERING_INFO), nullptr, 0, kArea, 1, 0, 1, &color, &depth};
  vkCmdBeginRendering(commands, &pass);
  vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
  draws();
  vkCmdEndQuery(commands, pool, 0);
  vkCmdEndRendering(commands);
  finish();
  uint32_t passed = 0;
  check(vkGetQueryPoolResults(device, pool, 0, 1, 4, &passed, 4, VK_QUERY_RESULT_WAIT_BIT));
  std::cout << passed << " passed ";
}

Buffer holding_two() {
  Buffer buffer;
  buffer.floats[0] = 2;
  return buffer;
}

VkPipelineLayout bind_data(VkPipelineLayoutCreateFlags flags = 0) {
  VkPipelineLayout layout = pipeline_layout({set_layout()}, flags);
  VkDescriptorSet set = set_of(set_layout(), holding_two());
  vkCmdBindDescriptorSets(commands, kGraphics, layout, 0, 1, &set, 0, nullptr);
  return layout;
}

/// Four libraries, of which the vertex shader's has a shorter layout.
void libraries() {
  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT features{
      TYPE(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT), nullptr, VK_TRUE};
  start_drawing(
      {VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME, VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME},
      &features);
  constexpr VkFlags kIndependent = VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT;
  const Description whole(kRoot, bind_data(kIndependent));
  std::vector<VkPipeline> parts;
  for (uint32_t part = 0; part < 4; ++part) {
    const VkGraphicsPipelineLibraryCreateInfoEXT which{
        TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), &whole.formats, 1U << part};
    VkGraphicsPipelineCreateInfo info = whole.info;
    info.pNext = &which;
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    info.stageCount = part == 1 || part == 2 ? 1 : 0;
    info.pStages = &whole.stages[part == 2 ? 1 : 0];
    if (part == 1) info.layout = pipeline_layout({}, kIndependent);
    if (part != 3) info.pMultisampleState = nullptr;
    parts.push_back(Description::make(info));
  }
  const VkPipelineLibraryCreateInfoKHR linked{TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), nullptr, 4,
                                              parts.data()};
  vkCmdBindPipeline(
      commands, kGraphics,
      Description::make(
          {.sType = whole.info.sType, .pNext = &linked, .layout = whole.info.layout}));
  render(draw_twice);
}

void drawing_descriptor_buffer() {
  VkPhysicalDeviceDescriptorBufferFeaturesEXT features{
      TYPE(PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT), nullptr, VK_TRUE};
  start_drawing({VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME}, &features);
  Description description(
      kRoot,
      pipeline_layout({set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT)}));
  description.info.flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
  description.bind();
  const uint32_t index = 0;
  const VkDeviceSize offset = bind_descriptor_buffer({Buffer(), holding_two()})[1];
  CALL(vkCmdSetDescriptorBufferOffsetsEXT)
  (commands, kGraphics, description.info.layout, 0, 1, &index, &offset);
  render(draw_twice);
}

void set_all_state() {
  const VkSampleMask mask = ~0U;
  const VkBool32 blends = VK_FALSE;
  const VkColorComponentFlags written = 0xF;
  vkCmdSetViewportWithCount(commands, 1, &kViewport);
  vkCmdSetScissorWithCount(commands, 1, &kArea);
  vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
  vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
  vkCmdSetFrontFace(commands, VK_FRONT_FACE_CLOCKWISE);
  vkCmdSetDepthCompareOp(commands, VK_COMPARE_OP_LESS);
  for (const auto set : {vkCmdSetDepthTestEnable, vkCmdSetDepthWriteEnable}) set(commands, VK_TRUE);
  for (const auto set :
       {vkCmdSetRasterizerDiscardEnable, vkCmdSetPrimitiveRestartEnable, vkCmdSetDepthBiasEnable,
        vkCmdSetStencilTestEnable, CALL(vkCmdSetAlphaToCoverageEnableEXT)})
    set(commands, VK_FALSE);
  CALL(vkCmdSetVertexInputEXT)(commands, 0, nullptr, 0, nullptr);
  CALL(vkCmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
  CALL(vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_1_BIT);
  CALL(vkCmdSetSampleMaskEXT)(commands, VK_SAMPLE_COUNT_1_BIT, &mask);
  CALL(vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &blends);
  CALL(vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &written);
}

void drawing_objects() {
  VkPhysicalDeviceShaderObjectFeaturesEXT features{TYPE(PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT),
                                                   nullptr, VK_TRUE};
  start_drawing({VK_EXT_SHADER_OBJECT_EXTENSION_NAME}, &features);
  bind_data();
  VkDescriptorSetLayout set = set_layout();
  constexpr std::array kStages = {VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT};
  const std::array shaders = {shader_object(kStages[0], kCorner, set),
                              shader_object(kStages[1], kRoot, set)};
  CALL(vkCmdBindShadersEXT)(commands, 2, kStages.data(), shaders.data());
  set_all_state();
  render(draw_twice);
}

/// Also prints what both draws' vertices wrote.
void feedback() {
  start_drawing();
  Description(kRoot, bind_data()).bind();
  const Buffer written(VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT);
  const VkDeviceSize offset = 0;
  CALL(vkCmdBindTransformFeedbackBuffersEXT)(commands, 0, 1, &written.handle, &offset, nullptr);
  render([] {
    CALL(vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, nullptr, nullptr);
    draw_twice();
    CALL(vkCmdEndTransformFeedbackEXT)(commands, 0, 0, nullptr, nullptr);
  });
  std::cout << written.text();
}

void discards() {
  start_drawing();
  Description description(kColumn, bind_data());
  description.depth.depthWriteEnable = VK_FALSE;
  description.bind();
  render(draw);
}

void dynamic_samples() {
  VkPhysicalDeviceExtendedDynamicState3FeaturesEXT features{
      .sType = TYPE(PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT),
      .extendedDynamicState3RasterizationSamples = VK_TRUE};
  start_drawing({VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME}, &features);
  Description description(kSample, bind_data());
  const VkDynamicState state = VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT;
  description.dynamic.dynamicStateCount = 1;
  description.dynamic.pDynamicStates = &state;
  description.bind();
  CALL(vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_4_BIT);
  render(draw, VK_SAMPLE_COUNT_4_BIT);
}

/// Each fragment covers 2x2 pixels.
void coarse() {
  VkPhysicalDeviceFragmentShadingRateFeaturesKHR features{
      TYPE(PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR), nullptr, VK_TRUE};
  start_drawing({VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME}, &features);
  Description description(kRoot, bind_data());
  const VkPipelineFragmentShadingRateStateCreateInfoKHR rate{
      TYPE(PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR), nullptr, {2, 2}};
  description.formats.pNext = &rate;
  description.bind();
  render(draw);
}

}  // namespace

Programs drawing_programs() {
  return {{"libraries", libraries},
          {"drawing-descriptor-buffer", drawing_descriptor_buffer},
          {"drawing-objects", drawing_objects},
          {"feedback", feedback},
          {"discards", discards},
          {"dynamic-samples", dynamic_samples},
          {"coarse", coarse}};
}

}  // namespace vulkan14
