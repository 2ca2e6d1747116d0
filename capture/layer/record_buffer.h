#pragma once

#include <functional>
#include <optional>
#include "capture/layer/gpu_buffer.h"

namespace shaderprobe::layer {

/// With one descriptor of that type at binding 0, or with none.
Owned<VkDescriptorSetLayout> create_set_layout(const DeviceContext& device,
                                               std::optional<VkDescriptorType> type,
                                               VkDescriptorSetLayoutCreateFlags flags = 0);
Owned<VkCommandPool> create_command_pool(const DeviceFunctions& vk, uint32_t family);
/// A primary command buffer of the layer's own.
VkCommandBuffer allocate_commands(const DeviceContext& device, VkCommandPool pool);

/// The buffer that probes write to, with its descriptor set and a queue to fill and read it.
/// It lies in device memory unless it is asked not to: probes that write across the bus are many
/// times slower.
class RecordBuffer {
 public:
  explicit RecordBuffer(const DeviceContext& device);

  /// Makes each slot up to `last_slot` reach `words`, and fills the buffer.
  void prepare(uint32_t words, uint32_t last_slot, const std::vector<Upload>& uploads,
               bool on_host = false);
  Words read(const std::vector<Range>& ranges);

  /// Makes all that comes after wait for all that came before.
  void barrier(VkCommandBuffer commands) const;
  /// Has `record` fill a command buffer, between two barriers.
  void fill(VkCommandBuffer commands, const std::function<void(VkCommandBuffer)>& record) const;
  /// Runs commands of our own and waits for them.
  void submit(const std::function<void(VkCommandBuffer)>& record);

  /// From now on our own commands go to this queue, which nobody else may use meanwhile.
  void use_queue(VkQueue queue, uint32_t family);
  VkBuffer handle() const { return records_.buffer.get(); }
  VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
  VkDescriptorSetLayout empty_layout() const { return empty_layout_.get(); }
  const VkDescriptorSet& set() const { return set_; }
  VkDeviceAddress address() const { return records_.address; }
  /// How many bytes each slot reaches.
  VkDeviceSize range() const { return VkDeviceSize{words_} * 4; }

 private:
  Words read_mapped(const std::vector<Range>& ranges);
  void create_set();
  void reserve(GpuBuffer& buffer, VkDeviceSize size, bool on_host);

  const DeviceContext& device_;
  const DeviceFunctions& vk_;
  Owned<VkDescriptorSetLayout> set_layout_, empty_layout_;
  Owned<VkDescriptorPool> descriptor_pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  Owned<VkCommandPool> command_pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  GpuBuffer records_, staging_;
  uint32_t words_ = 0;
};

}  // namespace shaderprobe::layer
