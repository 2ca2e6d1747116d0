#include "tests/live/vulkan14/harness.h"

#include <algorithm>
#include <iostream>
#include <stdexcept>

namespace vulkan14 {
namespace {

VkPhysicalDevice physical = VK_NULL_HANDLE;

// Constants, as some engines have them, and with a newer struct in front of those that probes need.
constexpr VkPhysicalDeviceFeatures2 kCore{
    .sType = TYPE(PHYSICAL_DEVICE_FEATURES_2),
    .features = {.sampleRateShading = VK_TRUE, .occlusionQueryPrecise = VK_TRUE}};
const VkPhysicalDeviceVulkan12Features kVulkan12{
    .sType = TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
    .pNext = const_cast<VkPhysicalDeviceFeatures2*>(&kCore),
    .bufferDeviceAddress = VK_TRUE};
const VkPhysicalDeviceVulkan13Features kVulkan13{
    .sType = TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
    .pNext = const_cast<VkPhysicalDeviceVulkan12Features*>(&kVulkan12),
    .pipelineCreationCacheControl = VK_TRUE,
    .dynamicRendering = VK_TRUE};
const VkPhysicalDeviceVulkan14Features kVulkan14{
    .sType = TYPE(PHYSICAL_DEVICE_VULKAN_1_4_FEATURES),
    .pNext = const_cast<VkPhysicalDeviceVulkan13Features*>(&kVulkan13),
    .maintenance5 = VK_TRUE,
    .maintenance6 = VK_TRUE,
    .pipelineRobustness = VK_TRUE,
    .pushDescriptor = VK_TRUE};

}  // namespace

void check(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("Vulkan result " + std::to_string(result));
}

void start(std::vector<const char*> extensions, void* features) {
  const VkApplicationInfo application{.sType = TYPE(APPLICATION_INFO),
                                      .apiVersion = VK_API_VERSION_1_4};
  const VkInstanceCreateInfo about{.sType = TYPE(INSTANCE_CREATE_INFO),
                                   .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  check(vkCreateInstance(&about, nullptr, &instance));
  uint32_t count = 1;
  vkEnumeratePhysicalDevices(instance, &count, &physical);

  VkBaseOutStructure chain{.pNext = static_cast<VkBaseOutStructure*>(features)};
  VkBaseOutStructure* last = &chain;
  while (last->pNext != nullptr) last = last->pNext;
  last->pNext = reinterpret_cast<VkBaseOutStructure*>(
      const_cast<VkPhysicalDeviceVulkan14Features*>(&kVulkan14));
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = TYPE(DEVICE_CREATE_INFO),
                                .pNext = chain.pNext,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateDevice(physical, &info, nullptr, &device));

  const VkCommandBufferAllocateInfo one{
      .sType = TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
      .commandPool =
          create(vkCreateCommandPool, VkCommandPoolCreateInfo{TYPE(COMMAND_POOL_CREATE_INFO)}),
      .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device, &one, &commands));
  const VkCommandBufferBeginInfo begin{TYPE(COMMAND_BUFFER_BEGIN_INFO)};
  check(vkBeginCommandBuffer(commands, &begin));
}

void barrier() {
  const VkMemoryBarrier all{TYPE(MEMORY_BARRIER), nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all,
                       0, nullptr, 0, nullptr);
}

void finish() {
  barrier();
  check(vkEndCommandBuffer(commands));
  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(device, 0, 0, &queue);
  const VkSubmitInfo batch{
      .sType = TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
  check(vkQueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(queue));
}

VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  const VkMemoryAllocateFlagsInfo flags{TYPE(MEMORY_ALLOCATE_FLAGS_INFO), nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) != 0 &&
        (memory.memoryTypes[type].propertyFlags & properties) == properties) {
      return create(vkAllocateMemory,
                    VkMemoryAllocateInfo{TYPE(MEMORY_ALLOCATE_INFO), &flags, needs.size, type});
    }
  }
  throw std::runtime_error("no such memory");
}

Buffer::Buffer(VkBufferUsageFlags2 usage, VkDeviceSize size) {
  const VkBufferUsageFlags2CreateInfo wide{TYPE(BUFFER_USAGE_FLAGS_2_CREATE_INFO), nullptr,
                                           usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  handle = create(vkCreateBuffer, VkBufferCreateInfo{TYPE(BUFFER_CREATE_INFO), &wide, 0, size});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, handle, &needs);
  const bool is_mapped = usage != VK_BUFFER_USAGE_2_PREPROCESS_BUFFER_BIT_EXT;
  VkDeviceMemory memory = allocate(
      needs,
      is_mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0);
  check(vkBindBufferMemory(device, handle, memory, 0));
  const VkBufferDeviceAddressInfo which{TYPE(BUFFER_DEVICE_ADDRESS_INFO), nullptr, handle};
  address = vkGetBufferDeviceAddress(device, &which);
  if (!is_mapped) return;
  check(vkMapMemory(device, memory, 0, size, 0, reinterpret_cast<void**>(&floats)));
  std::fill_n(floats, size / 4, 0.0F);
}

std::string Buffer::text() const {
  std::string text;
  for (int i = 0; i < 4; ++i) text += std::to_string(static_cast<int>(floats[i])) + " ";
  return text;
}

VkDescriptorSetLayout set_layout(VkDescriptorSetLayoutCreateFlags flags) {
  const VkDescriptorSetLayoutBinding binding{
      0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
      VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT};
  return create(vkCreateDescriptorSetLayout,
                VkDescriptorSetLayoutCreateInfo{TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), nullptr,
                                                flags, 1, &binding});
}

VkPipelineLayout pipeline_layout(const std::vector<VkDescriptorSetLayout>& sets,
                                 VkPipelineLayoutCreateFlags flags) {
  return create(vkCreatePipelineLayout,
                VkPipelineLayoutCreateInfo{TYPE(PIPELINE_LAYOUT_CREATE_INFO), nullptr, flags,
                                           static_cast<uint32_t>(sets.size()), sets.data()});
}

VkDescriptorSet set_of(VkDescriptorSetLayout layout, const Buffer& buffer, VkDeviceSize range) {
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
  const VkDescriptorPoolCreateInfo pool{TYPE(DESCRIPTOR_POOL_CREATE_INFO), nullptr, 0, 1, 1, &size};
  const VkDescriptorSetAllocateInfo one{TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), nullptr,
                                        create(vkCreateDescriptorPool, pool), 1, &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device, &one, &set));
  const VkDescriptorBufferInfo part{buffer.handle, 0, range};
  const VkWriteDescriptorSet write{.sType = TYPE(WRITE_DESCRIPTOR_SET),
                                   .dstSet = set,
                                   .descriptorCount = 1,
                                   .descriptorType = size.type,
                                   .pBufferInfo = &part};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  return set;
}

std::vector<VkDeviceSize> bind_descriptor_buffer(const std::vector<Buffer>& buffers) {
  constexpr VkDeviceSize kStride = 256;
  constexpr VkFlags kUsage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
  VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes{
      TYPE(PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT)};
  VkPhysicalDeviceProperties2 properties{TYPE(PHYSICAL_DEVICE_PROPERTIES_2), &sizes};
  vkGetPhysicalDeviceProperties2(physical, &properties);
  const Buffer descriptors(kUsage, kStride * buffers.size());
  std::vector<VkDeviceSize> offsets;
  for (const Buffer& buffer : buffers) {
    const VkDescriptorAddressInfoEXT range{TYPE(DESCRIPTOR_ADDRESS_INFO_EXT), nullptr,
                                           buffer.address, 256};
    const VkDescriptorGetInfoEXT info{TYPE(DESCRIPTOR_GET_INFO_EXT),
                                      nullptr,
                                      VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      {.pStorageBuffer = &range}};
    offsets.push_back(kStride * offsets.size());
    CALL(vkGetDescriptorEXT)
    (device, &info, sizes.storageBufferDescriptorSize, &descriptors.floats[offsets.back() / 4]);
  }
  const VkDescriptorBufferBindingInfoEXT binding{
      TYPE(DESCRIPTOR_BUFFER_BINDING_INFO_EXT), nullptr, descriptors.address,
      kUsage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  CALL(vkCmdBindDescriptorBuffersEXT)(commands, 1, &binding);
  return offsets;
}

VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage, const Words& words) {
  const VkShaderModuleCreateInfo code{TYPE(SHADER_MODULE_CREATE_INFO), nullptr, 0, words.size() * 4,
                                      words.data()};
  return {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), nullptr, 0, stage,
          create(vkCreateShaderModule, code),      "main"};
}

VkShaderEXT shader_object(VkShaderStageFlagBits stage, const Words& words,
                          VkDescriptorSetLayout set) {
  const VkShaderCreateInfoEXT info{
      .sType = TYPE(SHADER_CREATE_INFO_EXT),
      .stage = stage,
      .nextStage = stage == VK_SHADER_STAGE_VERTEX_BIT ? VkFlags{VK_SHADER_STAGE_FRAGMENT_BIT} : 0,
      .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
      .codeSize = words.size() * 4,
      .pCode = words.data(),
      .pName = "main",
      .setLayoutCount = 1,
      .pSetLayouts = &set};
  VkShaderEXT shader = VK_NULL_HANDLE;
  check(CALL(vkCreateShadersEXT)(device, 1, &info, nullptr, &shader));
  return shader;
}

}  // namespace vulkan14

int main(int argc, char** argv) try {
  vulkan14::Programs programs = vulkan14::compute_programs();
  programs.merge(vulkan14::drawing_programs());
  programs.at(argc == 2 ? argv[1] : "")();
  std::cout << std::endl;
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
