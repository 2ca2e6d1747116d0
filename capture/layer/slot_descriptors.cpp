#include "capture/layer/slot_descriptors.h"

#include "capture/layer/live_control.h"

namespace shaderprobe::layer {
namespace {

constexpr VkBufferUsageFlags kDescriptorUsage =
    VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;

}  // namespace

SlotDescriptors::SlotDescriptors(const DeviceContext& device, const RecordBuffer& records)
    : device_(device), records_(records), is_written_(kLiveSlots) {
  const DeviceFunctions& vk = device.vk;
  constexpr VkFlags kFlags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
  set_layout_ = create_set_layout(device, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kFlags);
  empty_layout_ = create_set_layout(device, std::nullopt, kFlags);
  vk.GetDescriptorSetLayoutSizeEXT(vk.handle, set_layout(), &stride_);
  vk.GetDescriptorSetLayoutBindingOffsetEXT(vk.handle, set_layout(), 0, &binding_offset_);
  stride_ = round_up(stride_, device.limits.descriptor_buffers.descriptorBufferOffsetAlignment);
  buffer_ = {device, stride_ * kLiveSlots, kDescriptorUsage, Placement::Upload};
}

VkDescriptorBufferBindingInfoEXT SlotDescriptors::binding() const {
  return {VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr, buffer_.address,
          kDescriptorUsage};
}

VkDeviceSize SlotDescriptors::offset_of(uint32_t slot) {
  const uint32_t index = slot / kHeaderWords;
  if (is_written_[index]) return index * stride_;
  is_written_[index] = true;
  const VkDescriptorAddressInfoEXT range{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr,
                                         records_.address() + VkDeviceSize{slot} * 4,
                                         records_.range()};
  const VkDescriptorGetInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT,
                                    nullptr,
                                    VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                    {.pStorageBuffer = &range}};
  const auto& sizes = device_.limits.descriptor_buffers;
  device_.vk.GetDescriptorEXT(
      device_.vk.handle, &info,
      device_.limits.has_robust_buffers ? sizes.robustStorageBufferDescriptorSize
                                        : sizes.storageBufferDescriptorSize,
      static_cast<char*>(buffer_.mapped) + index * stride_ + binding_offset_);
  return index * stride_;
}

}  // namespace shaderprobe::layer
