// Each dispatch adds 1, 1, 10 and 10 to a buffer. Each program prints its buffers.

#include <array>
#include <iostream>

#include "tests/live/vulkan14/harness.h"

namespace vulkan14 {
namespace {

constexpr VkPipelineBindPoint kCompute = VK_PIPELINE_BIND_POINT_COMPUTE;
constexpr VkShaderStageFlagBits kComputeStage = VK_SHADER_STAGE_COMPUTE_BIT;

const Words kTally = {
#include "tally.comp.inc"
};

VkComputePipelineCreateInfo tally_info(VkPipelineLayout layout) {
  return {TYPE(COMPUTE_PIPELINE_CREATE_INFO), nullptr, 0, stage_of(kComputeStage, kTally), layout};
}

VkPipeline bind_tally(VkPipelineLayout layout, VkPipelineCreateFlags2 flags = 0,
                      const void* stage_chain = nullptr) {
  const VkPipelineCreateFlags2CreateInfo wide{TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO), nullptr,
                                              flags};
  VkComputePipelineCreateInfo info = tally_info(layout);
  info.pNext = flags != 0 ? &wide : nullptr;
  info.stage.pNext = stage_chain;
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device, {}, 1, &info, nullptr, &pipeline));
  vkDestroyShaderModule(device, info.stage.module, nullptr);
  vkCmdBindPipeline(commands, kCompute, pipeline);
  return pipeline;
}

void dispatch() {
  vkCmdDispatch(commands, 1, 1, 1);
  barrier();
}

/// A buffer that is bound in the usual way.
struct Usual {
  explicit Usual(VkDeviceSize range = VK_WHOLE_SIZE) {
    VkDescriptorSet set = set_of(set_layout(), buffer, range);
    vkCmdBindDescriptorSets(commands, kCompute, layout, 0, 1, &set, 0, nullptr);
  }
  void print() const {
    finish();
    std::cout << buffer.text();
  }
  Buffer buffer;
  VkDescriptorSetLayout own_set = set_layout();
  VkPipelineLayout layout = pipeline_layout({own_set});
};

/// One dispatch with two sets, and then two with the one set that `bind` gives.
void after_a_wider_bind(VkDescriptorSetLayoutCreateFlags flags,
                        const std::function<void(VkPipelineLayout, const Buffer&)>& bind) {
  start();
  const Buffer first, second;
  VkDescriptorSetLayout usual = set_layout();
  VkPipelineLayout wide = pipeline_layout({usual, usual});
  const std::array sets = {set_of(usual, first), set_of(usual, first)};
  bind_tally(wide);
  vkCmdBindDescriptorSets(commands, kCompute, wide, 0, 2, sets.data(), 0, nullptr);
  dispatch();
  VkPipelineLayout narrow = pipeline_layout({set_layout(flags)});
  bind_tally(narrow);
  bind(narrow, second);
  dispatch();
  dispatch();
  finish();
  std::cout << first.text() << second.text();
}

void bind_by_struct() {
  after_a_wider_bind(0, [](VkPipelineLayout layout, const Buffer& buffer) {
    VkDescriptorSet set = set_of(set_layout(), buffer);
    const VkBindDescriptorSetsInfo info{
        TYPE(BIND_DESCRIPTOR_SETS_INFO), nullptr, kComputeStage, layout, 0, 1, &set};
    CALL(vkCmdBindDescriptorSets2)(commands, &info);
  });
}

void push(bool by_struct) {
  after_a_wider_bind(
      VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT,
      [=](VkPipelineLayout layout, const Buffer& buffer) {
        const VkDescriptorBufferInfo whole{buffer.handle, 0, VK_WHOLE_SIZE};
        const VkWriteDescriptorSet write{.sType = TYPE(WRITE_DESCRIPTOR_SET),
                                         .descriptorCount = 1,
                                         .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                         .pBufferInfo = &whole};
        const VkPushDescriptorSetInfo info{
            TYPE(PUSH_DESCRIPTOR_SET_INFO), nullptr, kComputeStage, layout, 0, 1, &write};
        by_struct ? CALL(vkCmdPushDescriptorSet2)(commands, &info)
                  : CALL(vkCmdPushDescriptorSet)(commands, kCompute, layout, 0, 1, &write);
      });
}

/// Only two floats are bound, and the stage asks for the other writes to be dropped.
void robust() {
  VkPhysicalDeviceRobustness2FeaturesEXT features{TYPE(PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT)};
  start({VK_EXT_ROBUSTNESS_2_EXTENSION_NAME}, &features);
  const Usual usual(8);
  const VkPipelineRobustnessCreateInfo robustness{
      TYPE(PIPELINE_ROBUSTNESS_CREATE_INFO), nullptr,
      VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2};
  bind_tally(usual.layout, 0, &robustness);
  // Vulkan allows this once the pipeline is made, but a variant is made later.
  vkDestroyDescriptorSetLayout(device, usual.own_set, nullptr);
  dispatch();
  usual.print();
}

void compute_descriptor_buffer() {
  VkPhysicalDeviceDescriptorBufferFeaturesEXT features{
      TYPE(PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT), nullptr, VK_TRUE};
  start({VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME, VK_KHR_MAINTENANCE_6_EXTENSION_NAME}, &features);
  const std::vector<Buffer> buffers(2);
  VkPipelineLayout layout =
      pipeline_layout({set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT)});
  bind_tally(layout, VK_PIPELINE_CREATE_2_DESCRIPTOR_BUFFER_BIT_EXT);
  const uint32_t index = 0;
  for (const VkDeviceSize& offset : bind_descriptor_buffer(buffers)) {
    const VkSetDescriptorBufferOffsetsInfoEXT info{TYPE(SET_DESCRIPTOR_BUFFER_OFFSETS_INFO_EXT),
                                                   nullptr,
                                                   kComputeStage,
                                                   layout,
                                                   0,
                                                   1,
                                                   &index,
                                                   &offset};
    CALL(vkCmdSetDescriptorBufferOffsets2EXT)(commands, &info);
    dispatch();
  }
  dispatch();
  finish();
  std::cout << buffers[0].text() << buffers[1].text();
}

void compute_object() {
  VkPhysicalDeviceShaderObjectFeaturesEXT features{TYPE(PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT),
                                                   nullptr, VK_TRUE};
  start({VK_EXT_SHADER_OBJECT_EXTENSION_NAME}, &features);
  const Usual usual;
  bind_tally(usual.layout);
  dispatch();
  VkShaderEXT shader = shader_object(kComputeStage, kTally, set_layout());
  CALL(vkCmdBindShadersEXT)(commands, 1, &kComputeStage, &shader);
  dispatch();
  dispatch();
  usual.print();
}

/// A plain dispatch, a generated one, and a plain one.
void generated() {
  VkPhysicalDeviceDeviceGeneratedCommandsFeaturesEXT features{
      TYPE(PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT), nullptr, VK_TRUE};
  start({VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME}, &features);
  const Usual usual;
  const VkGeneratedCommandsPipelineInfoEXT pipeline{TYPE(GENERATED_COMMANDS_PIPELINE_INFO_EXT),
                                                    nullptr, bind_tally(usual.layout)};
  const Buffer groups(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  *reinterpret_cast<VkDispatchIndirectCommand*>(groups.floats) = {1, 1, 1};
  const VkIndirectCommandsLayoutTokenEXT token{TYPE(INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT), nullptr,
                                               VK_INDIRECT_COMMANDS_TOKEN_TYPE_DISPATCH_EXT};
  VkIndirectCommandsLayoutEXT tokens = create(
      CALL(vkCreateIndirectCommandsLayoutEXT),
      VkIndirectCommandsLayoutCreateInfoEXT{TYPE(INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT), nullptr,
                                            0, kComputeStage, 12, usual.layout, 1, &token});
  const VkGeneratedCommandsMemoryRequirementsInfoEXT asked{
      TYPE(GENERATED_COMMANDS_MEMORY_REQUIREMENTS_INFO_EXT),
      &pipeline,
      VK_NULL_HANDLE,
      tokens,
      1,
      1};
  VkMemoryRequirements2 needs{TYPE(MEMORY_REQUIREMENTS_2)};
  CALL(vkGetGeneratedCommandsMemoryRequirementsEXT)(device, &asked, &needs);
  const VkDeviceSize size = needs.memoryRequirements.size;
  const VkGeneratedCommandsInfoEXT info{
      .sType = TYPE(GENERATED_COMMANDS_INFO_EXT),
      .pNext = &pipeline,
      .shaderStages = kComputeStage,
      .indirectCommandsLayout = tokens,
      .indirectAddress = groups.address,
      .indirectAddressSize = 12,
      .preprocessAddress = Buffer(VK_BUFFER_USAGE_2_PREPROCESS_BUFFER_BIT_EXT, size + 4).address,
      .preprocessSize = size,
      .maxSequenceCount = 1};
  dispatch();
  CALL(vkCmdExecuteGeneratedCommandsEXT)(commands, VK_FALSE, &info);
  barrier();
  dispatch();
  usual.print();
}

/// Drivers skip a struct that they do not know. The first pipeline has one, and the second none.
void unknown_struct() {
  start();
  const Usual usual;
  const VkBaseInStructure unknown{static_cast<VkStructureType>(1000999000)};
  bind_tally(usual.layout, 0, &unknown);
  dispatch();
  bind_tally(usual.layout);
  dispatch();
  usual.print();
}

/// Tries for a pipeline from the driver's cache, and gives the module if that fails.
void identifier() {
  VkPhysicalDeviceShaderModuleIdentifierFeaturesEXT features{
      TYPE(PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT), nullptr, VK_TRUE};
  start({VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME}, &features);
  const Usual usual;
  bind_tally(usual.layout);
  VkComputePipelineCreateInfo info = tally_info(usual.layout);
  VkShaderModuleIdentifierEXT name{TYPE(SHADER_MODULE_IDENTIFIER_EXT)};
  CALL(vkGetShaderModuleIdentifierEXT)(device, info.stage.module, &name);
  const VkPipelineShaderStageModuleIdentifierCreateInfoEXT named{
      TYPE(PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT), nullptr, name.identifierSize,
      name.identifier};
  info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  info.stage.pNext = &named;
  info.stage.module = VK_NULL_HANDLE;
  VkPipeline cached = VK_NULL_HANDLE;
  if (vkCreateComputePipelines(device, {}, 1, &info, nullptr, &cached) == VK_SUCCESS)
    vkCmdBindPipeline(commands, kCompute, cached);
  dispatch();
  usual.print();
}

/// Prints the start of the key under which it would store pipeline binaries.
void binary_key() {
  VkPhysicalDevicePipelineBinaryFeaturesKHR features{
      TYPE(PHYSICAL_DEVICE_PIPELINE_BINARY_FEATURES_KHR), nullptr, VK_TRUE};
  start({VK_KHR_PIPELINE_BINARY_EXTENSION_NAME}, &features);
  VkPipelineBinaryKeyKHR key{TYPE(PIPELINE_BINARY_KEY_KHR)};
  check(CALL(vkGetPipelineKeyKHR)(device, nullptr, &key));
  finish();
  std::cout << "key";
  for (int i = 0; i < 4; ++i) std::cout << ' ' << +key.key[i];
}

}  // namespace

Programs compute_programs() {
  return {{"bind-by-struct", bind_by_struct},
          {"push", [] { push(false); }},
          {"push-by-struct", [] { push(true); }},
          {"robust", robust},
          {"compute-descriptor-buffer", compute_descriptor_buffer},
          {"compute-object", compute_object},
          {"generated", generated},
          {"unknown-struct", unknown_struct},
          {"identifier", identifier},
          {"binary-key", binary_key}};
}

}  // namespace vulkan14
