#pragma once

#include "captures/gpu/buffer.h"
#include "captures/gpu/image.h"

namespace shaderprobe::gpu {

/// One binding of a set; its number is its place in the list. Several resources make an array.
struct Binding {
  VkDescriptorType type;
  std::vector<Buffer> buffers;
  std::vector<Image> images;
  /// For a combined sampler, which clamps to the edge.
  VkFilter filter = VK_FILTER_NEAREST;
  VkAccelerationStructureKHR scene = VK_NULL_HANDLE;

  uint32_t count() const { return scene != VK_NULL_HANDLE ? 1 : buffers.size() + images.size(); }
};

Binding uniform_buffer(const Buffer& buffer);
Binding storage_buffer(const Buffer& buffer);
Binding sampled_image(const Image& image, VkFilter filter = VK_FILTER_NEAREST);
Binding storage_image(const Image& image);
Binding uniform_buffers(std::vector<Buffer> buffers);
Binding storage_buffers(std::vector<Buffer> buffers);
Binding sampled_images(std::vector<Image> images, VkFilter filter = VK_FILTER_NEAREST);
Binding storage_images(std::vector<Image> images);

VkDescriptorSetLayout create_set_layout(Device& device, const std::vector<Binding>& bindings);
/// Null if there are no bindings.
VkDescriptorSet create_set(Device& device, VkDescriptorSetLayout layout,
                           const std::vector<Binding>& bindings);

}  // namespace shaderprobe::gpu
