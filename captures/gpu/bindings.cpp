#include "captures/gpu/bindings.h"

namespace shaderprobe::gpu {
namespace {

VkSampler create_sampler(Device& device, const Binding& binding) {
  if (binding.type != VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) return VK_NULL_HANDLE;
  return device.make(vkCreateSampler, vkDestroySampler,
                     {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                      .magFilter = binding.filter,
                      .minFilter = binding.filter,
                      .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                      .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                      .addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE});
}

void write(Device& device, VkDescriptorSet set, uint32_t number, const Binding& binding) {
  std::vector<VkDescriptorBufferInfo> buffers;
  buffers.reserve(binding.buffers.size());
  for (const Buffer& buffer : binding.buffers)
    buffers.push_back({buffer.handle(), 0, buffer.size()});
  VkSampler sampler = create_sampler(device, binding);
  std::vector<VkDescriptorImageInfo> images;
  images.reserve(binding.images.size());
  for (const Image& image : binding.images) {
    images.push_back({sampler, image.shader_view(), VK_IMAGE_LAYOUT_GENERAL});
  }
  const VkWriteDescriptorSetAccelerationStructureKHR scene{
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1,
      &binding.scene};
  const VkWriteDescriptorSet update{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                    .pNext = binding.scene != VK_NULL_HANDLE ? &scene : nullptr,
                                    .dstSet = set,
                                    .dstBinding = number,
                                    .descriptorCount = binding.count(),
                                    .descriptorType = binding.type,
                                    .pImageInfo = images.data(),
                                    .pBufferInfo = buffers.data()};
  vkUpdateDescriptorSets(device.handle(), 1, &update, 0, nullptr);
}

VkDescriptorPool create_pool(Device& device, const std::vector<Binding>& bindings) {
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(bindings.size());
  for (const Binding& binding : bindings) sizes.push_back({binding.type, binding.count()});
  return device.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                     {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                      .maxSets = 1,
                      .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                      .pPoolSizes = sizes.data()});
}

}  // namespace

Binding uniform_buffer(const Buffer& buffer) {
  return uniform_buffers({buffer});
}

Binding storage_buffer(const Buffer& buffer) {
  return storage_buffers({buffer});
}

Binding sampled_image(const Image& image, VkFilter filter) {
  return sampled_images({image}, filter);
}

Binding storage_image(const Image& image) {
  return storage_images({image});
}

Binding uniform_buffers(std::vector<Buffer> buffers) {
  return {.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, .buffers = std::move(buffers)};
}

Binding storage_buffers(std::vector<Buffer> buffers) {
  return {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .buffers = std::move(buffers)};
}

Binding sampled_images(std::vector<Image> images, VkFilter filter) {
  return {.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
          .images = std::move(images),
          .filter = filter};
}

Binding storage_images(std::vector<Image> images) {
  return {.type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .images = std::move(images)};
}

VkDescriptorSetLayout create_set_layout(Device& device, const std::vector<Binding>& bindings) {
  std::vector<VkDescriptorSetLayoutBinding> entries(bindings.size());
  for (uint32_t number = 0; number < bindings.size(); ++number) {
    entries[number] = {number, bindings[number].type, bindings[number].count(),
                       VK_SHADER_STAGE_ALL};
  }
  return device.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                     {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                      .bindingCount = static_cast<uint32_t>(entries.size()),
                      .pBindings = entries.data()});
}

VkDescriptorSet create_set(Device& device, VkDescriptorSetLayout layout,
                           const std::vector<Binding>& bindings) {
  if (bindings.empty()) return VK_NULL_HANDLE;
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = create_pool(device, bindings),
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device.handle(), &info, &set), "allocate a descriptor set");
  for (uint32_t number = 0; number < bindings.size(); ++number) {
    write(device, set, number, bindings[number]);
  }
  return set;
}

}  // namespace shaderprobe::gpu
