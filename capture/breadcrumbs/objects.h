#pragma once

#include <vulkan/vulkan_core.h>

#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <vector>

namespace shaderprobe::breadcrumbs {

struct Object;
using ObjectRef = std::shared_ptr<const Object>;

struct Stage {
  VkShaderStageFlagBits stage;
  std::string entry;
  /// Never null.
  ObjectRef shader;
};

/// What a report says of a pipeline, shader, queue or command buffer. It outlives its handle.
struct Object {
  uint64_t handle = 0;
  /// Programs may change it at any time, so read it through Objects::name.
  std::string name;
  /// Of a pipeline.
  std::vector<Stage> stages;
  /// Of a shader's SPIR-V; 0 if we have not seen it.
  uint64_t code_bytes = 0;
  uint64_t code_hash = 0;
};

template <class Handle>
uint64_t number_of(Handle handle) {
  return reinterpret_cast<uint64_t>(handle);
}

/// The live objects of a device, by handle. Thread-safe.
class Objects {
 public:
  void add(VkObjectType type, Object object);
  void remove(VkObjectType type, uint64_t handle);
  /// Null if it is unknown.
  ObjectRef find(VkObjectType type, uint64_t handle) const;

  /// Adds the object if it is unknown.
  void rename(VkObjectType type, uint64_t handle, const char* name);
  std::string name(const Object& object) const;
  std::string name(VkObjectType type, uint64_t handle) const;

 private:
  mutable std::shared_mutex mutex_;
  std::map<std::pair<uint64_t, VkObjectType>, std::shared_ptr<Object>> live_;
};

}  // namespace shaderprobe::breadcrumbs
