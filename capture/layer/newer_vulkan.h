// The parts of Vulkan that the layer needs and that Debian 12's headers, 1.3.239, lack. The layer
// uses these with any headers, so that every build understands the same programs.
#pragma once

#include <vulkan/vulkan.h>

#include <array>
#include <cstdint>

namespace shaderprobe::layer {
namespace newer {

/// An int, since the values lie outside older headers' enumerations.
enum StructureType : int32_t {
  kPipelineFlags2 = 1000470005,
  kPipelineBinaryInfo = 1000483002,
  kPipelineIndirectBufferInfo = 1000428001,
  kShaderCreateInfo = 1000482002,
  kPushDataInfo = 1000135004,
  kBindingMapping = 1000135005,
  kBindingMappingInfo = 1000135006,
  kAttachmentLocationInfo = 1000232001,
  kInputAttachmentIndexInfo = 1000232002,
  kDepthBiasRepresentationInfo = 1000283002,
  kClusterAccelerationStructureInfo = 1000569007,
  kDepthClampControlInfo = 1000582001,
  kDensityMapLayeredInfo = 1000611002,
  kCustomResolveInfo = 1000628002,
};

// Vulkan 1.4, or VK_KHR_maintenance5 and VK_KHR_maintenance6.

/// Takes the place of a pipeline create info's own flags.
struct PipelineFlags2 {
  int32_t sType = kPipelineFlags2;
  const void* pNext = nullptr;
  uint64_t flags = 0;
};
inline constexpr uint64_t kPipelineCaptureData = 1ULL << 31;
inline constexpr uint64_t kPipelineDescriptorHeap = 1ULL << 36;
inline constexpr uint64_t kPipelineIndirectBindable = 1ULL << 38;

/// How the structs of all commands of VK_KHR_maintenance6 that bind to sets begin.
struct SetCommandInfo {
  int32_t sType;
  const void* pNext;
  VkShaderStageFlags stageFlags;
  VkPipelineLayout layout;
  uint32_t firstSet;
  /// Of sets, or of writes. Embedded samplers have none.
  uint32_t count;
};

struct BindDescriptorSetsInfo : SetCommandInfo {
  const VkDescriptorSet* pDescriptorSets;
  uint32_t dynamicOffsetCount;
  const uint32_t* pDynamicOffsets;
};

struct PushDescriptorSetInfo : SetCommandInfo {
  const VkWriteDescriptorSet* pDescriptorWrites;
};

struct SetDescriptorBufferOffsetsInfo : SetCommandInfo {
  const uint32_t* pBufferIndices;
  const VkDeviceSize* pOffsets;
};

struct PushDescriptorSetWithTemplateInfo {
  int32_t sType;
  const void* pNext;
  VkDescriptorUpdateTemplate descriptorUpdateTemplate;
  VkPipelineLayout layout;
  uint32_t set;
  const void* pData;
};

// Vulkan 1.4, or VK_KHR_dynamic_rendering_local_read.

struct AttachmentLocationInfo {
  int32_t sType;
  const void* pNext;
  uint32_t colorAttachmentCount;
  const uint32_t* pColorAttachmentLocations;
};

struct InputAttachmentIndexInfo {
  int32_t sType;
  const void* pNext;
  uint32_t colorAttachmentCount;
  const uint32_t* pColorAttachmentInputIndices;
  const uint32_t* pDepthInputAttachmentIndex;
  const uint32_t* pStencilInputAttachmentIndex;
};

// VK_EXT_shader_object.

using Shader = struct ShaderObject*;
inline constexpr VkFlags kShaderLinkStage = 0x1;
inline constexpr VkFlags kShaderIndirectBindable = 0x80;
inline constexpr VkFlags kShaderDescriptorHeap = 0x400;
inline constexpr int32_t kShaderCodeSpirv = 1;

struct ShaderCreateInfo {
  int32_t sType;
  const void* pNext;
  VkFlags flags;
  VkShaderStageFlagBits stage;
  VkShaderStageFlags nextStage;
  int32_t codeType;
  size_t codeSize;
  const void* pCode;
  const char* pName;
  uint32_t setLayoutCount;
  const VkDescriptorSetLayout* pSetLayouts;
  uint32_t pushConstantRangeCount;
  const VkPushConstantRange* pPushConstantRanges;
  const VkSpecializationInfo* pSpecializationInfo;
};

// VK_EXT_descriptor_heap.

struct PushDataInfo {
  int32_t sType = kPushDataInfo;
  const void* pNext = nullptr;
  uint32_t offset = 0;
  const void* address = nullptr;
  size_t size = 0;
};

enum MappingSource : int32_t {
  kHeapWithConstantOffset = 0,
  kHeapWithPushIndex = 1,
  kHeapWithIndirectIndex = 2,
  kHeapWithIndirectIndexArray = 3,
  kPushAddress = 6,
  kHeapWithShaderRecordIndex = 8,
  kShaderRecordAddress = 10,
};

/// Says where a shader's set and binding are found.
struct BindingMapping {
  int32_t sType = kBindingMapping;
  const void* pNext = nullptr;
  uint32_t descriptorSet = 0;
  uint32_t firstBinding = 0;
  uint32_t bindingCount = 1;
  VkFlags resourceMask = 0x7FFFFFFF;
  int32_t source = kPushAddress;
  /// Of the structs in this union we need only the embedded sampler, whose place varies.
  union {
    uint32_t pushAddressOffset;
    std::array<const VkSamplerCreateInfo*, 7> pointers;
  } sourceData{};
};

struct BindingMappingInfo {
  int32_t sType = kBindingMappingInfo;
  const void* pNext = nullptr;
  uint32_t mappingCount = 0;
  const BindingMapping* pMappings = nullptr;
};

// VK_EXT_device_generated_commands. This is only the start of the struct.

struct GeneratedCommandsInfo {
  int32_t sType;
  const void* pNext;
  VkShaderStageFlags shaderStages;
};

// VK_KHR_pipeline_binary.

inline constexpr int32_t kPipelineBinaryMissing = 1000483000;

struct PipelineBinaryKey {
  int32_t sType;
  void* pNext;
  uint32_t keySize;
  std::array<uint8_t, 32> key;
};

struct PipelineBinaryCreateInfo {
  int32_t sType;
  const void* pNext;
  const void* pKeysAndDataInfo;
  VkPipeline pipeline;
  const void* pPipelineCreateInfo;
};

// Other structs that extend a pipeline's create info.

/// Any that holds no more than two numbers. One with a single number is padded to this size.
struct TwoNumbers {
  int32_t sType;
  const void* pNext;
  std::array<uint32_t, 2> numbers;
};

inline constexpr int32_t kDynamicDepthClampRange = 1000582000;

struct DepthClampControlInfo {
  int32_t sType;
  const void* pNext;
  int32_t usesOwnRange;
  const std::array<float, 2>* pDepthClampRange;
};

struct CustomResolveInfo {
  int32_t sType;
  const void* pNext;
  VkBool32 customResolve;
  uint32_t colorAttachmentCount;
  const VkFormat* pColorAttachmentFormats;
  VkFormat depthAttachmentFormat;
  VkFormat stencilAttachmentFormat;
};

}  // namespace newer

// Within the layer, these hide the declarations of newer headers.
using PFN_vkCmdBindDescriptorBufferEmbeddedSamplers2EXT = void (*)(VkCommandBuffer,
                                                                   const newer::SetCommandInfo*);
using PFN_vkCmdBindDescriptorSets2 = void (*)(VkCommandBuffer,
                                              const newer::BindDescriptorSetsInfo*);
using PFN_vkCmdBindShadersEXT = void (*)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits*,
                                         const newer::Shader*);
using PFN_vkCmdExecuteGeneratedCommandsEXT = void (*)(VkCommandBuffer, VkBool32,
                                                      const newer::GeneratedCommandsInfo*);
using PFN_vkCmdPushDataEXT = void (*)(VkCommandBuffer, const newer::PushDataInfo*);
using PFN_vkCmdPushDescriptorSet = PFN_vkCmdPushDescriptorSetKHR;
using PFN_vkCmdPushDescriptorSet2 = void (*)(VkCommandBuffer, const newer::PushDescriptorSetInfo*);
using PFN_vkCmdPushDescriptorSetWithTemplate = PFN_vkCmdPushDescriptorSetWithTemplateKHR;
using PFN_vkCmdPushDescriptorSetWithTemplate2 =
    void (*)(VkCommandBuffer, const newer::PushDescriptorSetWithTemplateInfo*);
using PFN_vkCmdSetDescriptorBufferOffsets2EXT =
    void (*)(VkCommandBuffer, const newer::SetDescriptorBufferOffsetsInfo*);
using PFN_vkCreatePipelineBinariesKHR = int32_t (*)(VkDevice,
                                                    const newer::PipelineBinaryCreateInfo*,
                                                    const VkAllocationCallbacks*, void*);
using PFN_vkCreateShadersEXT = VkResult (*)(VkDevice, uint32_t, const newer::ShaderCreateInfo*,
                                            const VkAllocationCallbacks*, newer::Shader*);
using PFN_vkDestroyShaderEXT = void (*)(VkDevice, newer::Shader, const VkAllocationCallbacks*);
using PFN_vkGetPipelineKeyKHR = VkResult (*)(VkDevice, const void*, newer::PipelineBinaryKey*);

}  // namespace shaderprobe::layer
