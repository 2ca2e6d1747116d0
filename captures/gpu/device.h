#pragma once

#include <volk.h>

#include <functional>
#include <string>
#include <vector>

#include "captures/gpu/features.h"

namespace shaderprobe::gpu {

using Commands = std::function<void(VkCommandBuffer)>;

/// Throws unless `result` is a success.
void check(VkResult result, const char* action);

struct DeviceOptions {
  /// Vulkan 1.0 with no features, in place of 1.3 with many.
  bool bare = false;
  std::vector<const char*> extensions;
  /// A chain of further feature structs. It may not overlap with those in Features.
  void* feature_chain = nullptr;
  bool mesh_shaders = false;
  bool ray_tracing = false;
};

/// Runs clean-ups in reverse order when it dies.
class Cleanups {
 public:
  Cleanups() = default;
  Cleanups(const Cleanups&) = delete;
  Cleanups& operator=(const Cleanups&) = delete;
  ~Cleanups() { unwind_to(0); }

  void add(std::function<void()> cleanup) { stack_.push_back(std::move(cleanup)); }
  size_t size() const { return stack_.size(); }
  void unwind_to(size_t size);

 private:
  std::vector<std::function<void()>> stack_;
};

/// An instance, its best device and one queue. Several may exist at once, on one thread.
class Device {
 public:
  explicit Device(const DeviceOptions& options = {});

  VkInstance instance() const { return instance_; }
  VkPhysicalDevice physical() const { return physical_; }
  VkDevice handle() const { return device_; }
  VkQueue queue() const { return queue_; }
  const VkPhysicalDeviceProperties& properties() const { return properties_; }
  const Features& features() const { return features_; }

  /// Records, submits and waits. All writes are then visible to the host and to later work.
  void submit(const Commands& commands);
  /// Submits in one batch, and waits.
  void submit(const std::vector<VkCommandBuffer>& buffers);
  /// A primary command buffer, ending in a barrier, that may be submitted any number of times.
  VkCommandBuffer record(const Commands& commands);
  /// A secondary command buffer for use outside a pass; see also Pass::record_secondary.
  VkCommandBuffer record_secondary(const Commands& commands);
  VkCommandBuffer record(VkCommandBufferLevel level, const VkCommandBufferBeginInfo& begin,
                         const Commands& commands);

  /// Does nothing if `text` is empty.
  template <typename Handle>
  void name(VkObjectType type, Handle object, const std::string& text) const {
    set_name(type, reinterpret_cast<uint64_t>(object), text);
  }

  /// Makes an object that the device will destroy: `make(vkCreateFence, vkDestroyFence, info)`.
  template <typename Info, typename Handle, typename Destroy>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              Destroy destroy, const Info& info) {
    Handle object = VK_NULL_HANDLE;
    check(create(device_, &info, nullptr, &object), "create an object");
    return own(object, destroy);
  }

  template <typename Handle, typename Destroy>
  Handle own(Handle object, Destroy destroy) {
    cleanups_.add([device = device_, object, destroy] { destroy(device, object, nullptr); });
    return object;
  }

  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties,
                          const void* chain = nullptr);

  /// Destroys, when it dies, all that was made on the device during its life.
  class Scope {
   public:
    explicit Scope(Device& device) : cleanups_(device.cleanups_), size_(cleanups_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { cleanups_.unwind_to(size_); }

   private:
    Cleanups& cleanups_;
    size_t size_;
  };

 private:
  void create_instance(bool bare);
  void choose_physical_device();
  void create_device(const DeviceOptions& options, uint32_t family);
  void set_name(VkObjectType type, uint64_t object, const std::string& text) const;

  VkInstance instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties_{};
  Features features_;
  Cleanups cleanups_;
};

}  // namespace shaderprobe::gpu
