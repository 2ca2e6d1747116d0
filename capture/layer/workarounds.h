// Steers around faults of RenderDoc and of the driver beneath it. A running program needs none.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "capture/layer/dispatch.h"

namespace shaderprobe::layer {

/// RenderDoc cuts a command buffer off at the chosen event, and leaves any query there open. That
/// is invalid, and lavapipe then writes to freed memory. So we end those queries.
class OpenQueries {
 public:
  struct Query {
    VkQueryPool pool;
    uint32_t number;
    /// Set if it was begun by vkCmdBeginQueryIndexedEXT.
    std::optional<uint32_t> stream;
    bool is_in_pass = false;
  };

  void begin_buffer(VkCommandBuffer commands) { buffers_.erase(commands); }
  void begin_pass(VkCommandBuffer commands) { buffers_[commands].is_in_pass = true; }
  void begin(VkCommandBuffer commands, Query query);
  void end(VkCommandBuffer commands, VkQueryPool pool, uint32_t number);
  /// A query must end in the subpass in which it began.
  void end_pass(const DeviceFunctions& vk, VkCommandBuffer commands);
  void end_buffer(const DeviceFunctions& vk, VkCommandBuffer commands);

 private:
  struct Buffer {
    bool is_in_pass = false;
    std::vector<Query> queries;
  };

  void end_all(const DeviceFunctions& vk, VkCommandBuffer commands, bool only_in_pass);

  std::map<VkCommandBuffer, Buffer> buffers_;
};

/// RenderDoc copies multisampled images with one descriptor set, and leaves destroyed views in the
/// bindings that the next copy does not use. Vulkan allows that, but lavapipe 22.3 reads all of a
/// set that is bound. So such a view lives on for as long as a descriptor names it.
class StaleViews {
 public:
  void add(VkImage image, const VkImageCreateInfo& info);
  void add(VkImageView view, const VkImageViewCreateInfo& info);
  void write(const DeviceFunctions& vk, std::span<const VkWriteDescriptorSet> writes);
  /// Whether the view must not be destroyed yet.
  bool keeps(VkImageView view);
  void remove(const DeviceFunctions& vk, VkImage image);
  void release(const DeviceFunctions& vk);

 private:
  using Descriptor = std::tuple<VkDescriptorSet, uint32_t, uint32_t>;

  bool is_named(VkImageView view) const;
  void destroy_unnamed(const DeviceFunctions& vk);

  std::set<VkImage> multisampled_;
  std::map<VkImageView, VkImage> views_;
  std::map<Descriptor, VkImageView> descriptors_;
  std::set<VkImageView> kept_;
};

}  // namespace shaderprobe::layer
