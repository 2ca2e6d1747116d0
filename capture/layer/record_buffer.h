#pragma once

#include <functional>

#include "capture/layer/pipelines.h"

namespace shaderprobe::layer {

/// What the layer's own work needs to know about the device.
struct DeviceContext {
  DeviceFunctions vk;
  DeviceReport report;
  VkPhysicalDeviceLimits limits;
  VkPhysicalDeviceMemoryProperties memory;
  /// The queue families in use. The first can run compute work.
  std::vector<uint32_t> families;
  PFN_vkSetDeviceLoaderData set_loader_data;
};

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

  /// Has `record` fill a command buffer, between two barriers.
  void fill(VkCommandBuffer commands, const std::function<void(VkCommandBuffer)>& record) const;
  /// Runs commands of our own and waits for them.
  void submit(const std::function<void(VkCommandBuffer)>& record);

  /// From now on our own commands go to this queue, which nobody else may use meanwhile.
  void use_queue(VkQueue queue, uint32_t family);
  /// `layout` with our set at `free_set`, so that the program's sets and constants stay bound.
  Owned<VkPipelineLayout> pad_layout(LayoutRecord layout, uint32_t free_set) const;

  VkBuffer handle() const { return records_.buffer.get(); }
  VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
  VkDescriptorSetLayout empty_layout() const { return empty_layout_.get(); }
  const VkDescriptorSet& set() const { return set_; }
  VkDeviceAddress address() const { return address_; }

 private:
  struct Buffer {
    Owned<VkDeviceMemory> memory;
    Owned<VkBuffer> buffer;
    VkDeviceSize size = 0;
    void* mapped = nullptr;
  };

  Words read_mapped(const std::vector<Range>& ranges);
  void create_set();
  void reserve(Buffer& buffer, VkDeviceSize size, bool on_host);
  uint32_t memory_type(uint32_t allowed, bool on_host) const;
  void barrier(VkCommandBuffer commands) const;

  const DeviceContext& device_;
  const DeviceFunctions& vk_;
  Owned<VkDescriptorSetLayout> set_layout_, empty_layout_;
  Owned<VkDescriptorPool> descriptor_pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  Owned<VkCommandPool> command_pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  Buffer records_, staging_;
  uint32_t words_ = 0;
  VkDeviceAddress address_ = 0;
};

}  // namespace shaderprobe::layer
