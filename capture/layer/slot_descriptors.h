#pragma once

#include "capture/layer/record_buffer.h"

namespace shaderprobe::layer {

/// A descriptor buffer with a set for each slot of a live run. A pipeline that reads descriptor
/// buffers can have no ordinary set.
class SlotDescriptors {
 public:
  SlotDescriptors(const DeviceContext& device, const RecordBuffer& records);

  VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
  VkDescriptorSetLayout empty_layout() const { return empty_layout_.get(); }
  VkDescriptorBufferBindingInfoEXT binding() const;
  /// Writes the descriptor of the slot at that offset in the records, and returns its own offset.
  VkDeviceSize offset_of(uint32_t slot);

 private:
  const DeviceContext& device_;
  const RecordBuffer& records_;
  Owned<VkDescriptorSetLayout> set_layout_, empty_layout_;
  VkDeviceSize stride_ = 0, binding_offset_ = 0;
  GpuBuffer buffer_;
  std::vector<bool> is_written_;
};

}  // namespace shaderprobe::layer
