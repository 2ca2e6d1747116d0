// Pipelines and bindings that a probed variant has to be made from, or has to leave as they were.

#include <gmock/gmock.h>

#include "tests/replay/tiles.h"

namespace shaderprobe::test {
namespace {

VkPipelineShaderStageCreateInfo stage_for(gpu::Device& device, VkShaderStageFlagBits stage,
                                          const Words& words) {
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      words.size() * 4, words.data()};
  return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          nullptr,
          0,
          stage,
          device.make(vkCreateShaderModule, vkDestroyShaderModule, info),
          "main"};
}

VkPipelineLayout layout_for(gpu::Device& device, const std::vector<VkDescriptorSetLayout>& sets) {
  const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0,
                                        static_cast<uint32_t>(sets.size()), sets.data()};
  return device.make(vkCreatePipelineLayout, vkDestroyPipelineLayout, info);
}

template <class Create, class Info>
VkPipeline pipeline_for(gpu::Device& device, Create create, const Info& info) {
  VkPipeline pipeline = VK_NULL_HANDLE;
  gpu::check(create(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
             "create a pipeline");
  return device.own(pipeline, vkDestroyPipeline);
}

TEST(Pipelines, ASetThatIsBoundForALaterPipelineSurvivesAProbedOne) {
  CapturingDevice device;
  const std::vector<gpu::Binding> first = {gpu::storage_buffer(gpu::Buffer(device, {.size = 4}))};
  const std::vector<gpu::Binding> second = {
      gpu::storage_buffer(gpu::Buffer::holding<uint32_t>(device, {5}))};
  VkDescriptorSetLayout set_layout = gpu::create_set_layout(device, first);
  const std::array sets = {gpu::create_set(device, set_layout, first),
                           gpu::create_set(device, set_layout, second)};
  VkPipelineLayout both = layout_for(device, {set_layout, set_layout});
  const auto compute = [&](VkPipelineLayout layout, const std::string& body) {
    const Words words = compile_glsl(
        "a.comp", "#version 450\nlayout(binding = 0) buffer A { uint sum; };\n" + body);
    return pipeline_for(
        device, vkCreateComputePipelines,
        VkComputePipelineCreateInfo{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                    .stage = stage_for(device, VK_SHADER_STAGE_COMPUTE_BIT, words),
                                    .layout = layout});
  };
  const std::array pipelines = {
      compute(layout_for(device, {set_layout}), "void main() { sum = 1; }"),
      compute(both, R"(layout(set = 1, binding = 0) buffer B { uint count; };
        void add() { sum += 1; }
        void main() { for (uint i = 0; i < min(count, 99); i++) add(); })")};
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, both, 0, 2, sets.data(), 0,
                            nullptr);
    for (VkPipeline pipeline : pipelines) {
      vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      vkCmdDispatch(cmd, 1, 1, 1);
      gpu::barrier(cmd);
    }
  }));
  const HeatmapRun run = heatmap(capture.path, {"--metric", "invocations", "--function", "add"});
  EXPECT_THAT(run.cells.values, testing::ElementsAre(5));
  EXPECT_EQ(run.json["fidelity"]["identical"], true);
}

TEST(Pipelines, DescriptorsThatArePushedAfterAWiderBindSurviveAProbedDispatch) {
  CapturingDevice device({.extensions = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME}});
  const std::vector<gpu::Binding> stale = {
      gpu::storage_buffer(gpu::Buffer::holding<uint32_t>(device, {2}))};
  VkDescriptorSetLayout set_layout = gpu::create_set_layout(device, stale);
  VkDescriptorSet set = gpu::create_set(device, set_layout, stale);
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                             VK_SHADER_STAGE_ALL};
  VkPipelineLayout pushing = layout_for(
      device,
      {device.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                   VkDescriptorSetLayoutCreateInfo{
                       VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                       VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 1, &binding})});
  const Words words = compile_glsl("a.comp", R"(#version 450
    layout(binding = 0) buffer A { uint count; };
    void add() { count += 1; }
    void main() { for (uint i = min(count, 99); i > 0; i--) add(); })");
  VkPipeline pipeline = pipeline_for(
      device, vkCreateComputePipelines,
      VkComputePipelineCreateInfo{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                  .stage = stage_for(device, VK_SHADER_STAGE_COMPUTE_BIT, words),
                                  .layout = pushing});
  const VkDescriptorBufferInfo pushed{gpu::Buffer::holding<uint32_t>(device, {5}).handle(), 0, 4};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                   .pBufferInfo = &pushed};
  const auto push = reinterpret_cast<PFN_vkCmdPushDescriptorSetKHR>(
      vkGetDeviceProcAddr(device.handle(), "vkCmdPushDescriptorSetKHR"));
  VkPipelineLayout wide = layout_for(device, {set_layout, set_layout});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, wide, 0, 2,
                            std::array{set, set}.data(), 0, nullptr);
    vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    push(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pushing, 0, 1, &write);
    for (int i = 0; i < 2; ++i) {
      vkCmdDispatch(cmd, 1, 1, 1);
      gpu::barrier(cmd);
    }
  }));
  // The count doubles in each dispatch.
  const HeatmapRun run = heatmap(capture.path, {"--metric", "invocations", "--function", "add"});
  EXPECT_THAT(run.cells.values, testing::ElementsAre(5 + 10));
  EXPECT_EQ(run.json["fidelity"]["identical"], true);
}

TEST(Pipelines, ADrawInsideAnOpenQuery) {
  CapturingDevice device;
  const gpu::Pass pass = Tiles::pass(device);
  const gpu::Pipeline pipeline(pass, Tiles::description());
  VkQueryPool pool = device.make(vkCreateQueryPool, vkDestroyQueryPool,
                                 VkQueryPoolCreateInfo{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                       nullptr, 0, VK_QUERY_TYPE_OCCLUSION, 1});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    vkCmdResetQueryPool(cmd, pool, 0, 1);
    pass.run(cmd, [&] {
      pipeline.bind(cmd);
      vkCmdBeginQuery(cmd, pool, 0, 0);
      Tiles::draw(cmd, 35);
      vkCmdEndQuery(cmd, pool, 0);
    });
  }));
  EXPECT_EQ(capture.profile({"--stage", "fragment"})["invocations"], Tiles::area(35));
}

TEST(Pipelines, MultisampledColourAndDepthCanBeReadAgainAndAgain) {
  CapturingDevice device;
  const gpu::Image depth(
      device, {VK_FORMAT_D32_SFLOAT, Tiles::kSide, Tiles::kSide, 1, VK_SAMPLE_COUNT_4_BIT});
  const gpu::Pass pass = Tiles::pass(device, {.depth = depth}, VK_SAMPLE_COUNT_4_BIT);
  gpu::GraphicsDescription description = Tiles::description();
  description.depth_test = true;
  const gpu::Pipeline pipeline(pass, description);
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      pipeline.bind(cmd);
      Tiles::draw(cmd, 35);
    });
  }));
  // Freed memory is overwritten, so that a read of it crashes each time.
  const test::Run run = shaderprobe(capture.on("trace", 0, {"--pixel", "3,0", "--json"}),
                                    {{"MALLOC_PERTURB_", "165"}});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.json()["fidelity"]["identical"], true);
}

/// Links a pipeline for Tiles from a library with both shaders and a library with all the rest.
VkPipeline link_libraries(gpu::Device& device, const gpu::Pass& pass) {
  const gpu::GraphicsDescription tiles = Tiles::description();
  const std::array stages = {stage_for(device, VK_SHADER_STAGE_VERTEX_BIT, tiles.vertex.words),
                             stage_for(device, VK_SHADER_STAGE_FRAGMENT_BIT, tiles.fragment.words)};
  const VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = tiles.topology};
  const VkViewport viewport{0, 0, Tiles::kSide, Tiles::kSide, 0, 1};
  const VkRect2D scissor{{}, {Tiles::kSide, Tiles::kSide}};
  const VkPipelineViewportStateCreateInfo view{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineDepthStencilStateCreateInfo depth{
      VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
  const VkPipelineColorBlendAttachmentState writes{.colorWriteMask = 0xF};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &writes};
  VkPipelineLayout layout = layout_for(device, {});

  const auto library = [&](VkGraphicsPipelineLibraryFlagsEXT parts,
                           VkGraphicsPipelineCreateInfo info) {
    const VkGraphicsPipelineLibraryCreateInfoEXT which{
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr, parts};
    info.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
    info.pNext = &which;
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    info.pMultisampleState = &samples;
    info.renderPass = pass.handle();
    return pipeline_for(device, vkCreateGraphicsPipelines, info);
  };
  const std::array libraries = {
      library(VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                  VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
              {.stageCount = 2,
               .pStages = stages.data(),
               .pViewportState = &view,
               .pRasterizationState = &raster,
               .pDepthStencilState = &depth,
               .layout = layout}),
      library(VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                  VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
              {.pVertexInputState = &input,
               .pInputAssemblyState = &assembly,
               .pColorBlendState = &blend})};
  const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                              nullptr, 2, libraries.data()};
  return pipeline_for(
      device, vkCreateGraphicsPipelines,
      VkGraphicsPipelineCreateInfo{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                   .pNext = &linked,
                                   .layout = layout});
}

TEST(Pipelines, OneThatIsLinkedFromLibraries) {
  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, nullptr, VK_TRUE};
  CapturingDevice device({.extensions = {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
                                         VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME},
                          .feature_chain = &feature});
  const gpu::Pass pass = Tiles::pass(device);
  VkPipeline pipeline = link_libraries(device, pass);
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
      Tiles::draw(cmd, 50);
    });
  }));
  const Json traced = capture.trace({"--pixel", "1,1"});
  EXPECT_EQ(traced["invocations"].at(0)["outputs"][0]["value"], Json({50.0, 0.0, 0.0, 1.0}));
  EXPECT_EQ(traced["fidelity"]["identical"], true);
  EXPECT_EQ(capture.profile()["invocations"], Tiles::area(50));
}

}  // namespace
}  // namespace shaderprobe::test
