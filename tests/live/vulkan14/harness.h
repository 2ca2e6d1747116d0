// A small Vulkan 1.4 program's device. It is built with Khronos's own headers, so it also checks
// the layer's declarations. Its objects last until it ends.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#define TYPE(name) VK_STRUCTURE_TYPE_##name
/// A function that the loader may be too old to export.
#define CALL(name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(vulkan14::device, #name))

namespace vulkan14 {

using Words = std::vector<uint32_t>;
using Programs = std::map<std::string, std::function<void()>>;

inline VkDevice device = VK_NULL_HANDLE;
inline VkCommandBuffer commands = VK_NULL_HANDLE;

Programs compute_programs();
Programs drawing_programs();

void check(VkResult result);
/// Makes the device and begins `commands`. `features` is a chain for the extensions.
void start(std::vector<const char*> extensions = {}, void* features = nullptr);
void barrier();
/// Submits `commands`, and waits.
void finish();

template <class Info, class Handle>
Handle create(VkResult (*function)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              const Info& info) {
  Handle handle = VK_NULL_HANDLE;
  check(function(device, &info, nullptr, &handle));
  return handle;
}

VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties);

/// Mapped, and zero at first.
struct Buffer {
  explicit Buffer(VkBufferUsageFlags2 usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                  VkDeviceSize size = 256);
  /// Its first four floats.
  std::string text() const;

  VkBuffer handle;
  float* floats = nullptr;
  VkDeviceAddress address;
};

/// With one storage buffer, for compute and fragment shaders.
VkDescriptorSetLayout set_layout(VkDescriptorSetLayoutCreateFlags flags = 0);
VkPipelineLayout pipeline_layout(const std::vector<VkDescriptorSetLayout>& sets,
                                 VkPipelineLayoutCreateFlags flags = 0);
VkDescriptorSet set_of(VkDescriptorSetLayout layout, const Buffer& buffer,
                       VkDeviceSize range = VK_WHOLE_SIZE);
/// Binds a descriptor buffer with a set for each of the buffers, and returns their offsets.
std::vector<VkDeviceSize> bind_descriptor_buffer(const std::vector<Buffer>& buffers);
VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage, const Words& words);
VkShaderEXT shader_object(VkShaderStageFlagBits stage, const Words& words,
                          VkDescriptorSetLayout set);

}  // namespace vulkan14
