#pragma once

#include <functional>

#include "capture/layer/control.h"
#include "capture/layer/dispatch.h"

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

  /// Runs commands of our own when the device is idle, and waits for them.
  void submit(const std::function<void(VkCommandBuffer)>& record);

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
  void create_commands();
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
