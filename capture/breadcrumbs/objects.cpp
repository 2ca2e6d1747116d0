#include "capture/breadcrumbs/objects.h"

#include <mutex>

namespace shaderprobe::breadcrumbs {

void Objects::add(VkObjectType type, Object object) {
  auto added = std::make_shared<Object>(std::move(object));
  const std::unique_lock lock(mutex_);
  live_[{added->handle, type}] = added;
}

void Objects::remove(VkObjectType type, uint64_t handle) {
  const std::unique_lock lock(mutex_);
  live_.erase({handle, type});
}

ObjectRef Objects::find(VkObjectType type, uint64_t handle) const {
  const std::shared_lock lock(mutex_);
  const auto found = live_.find({handle, type});
  return found != live_.end() ? found->second : nullptr;
}

void Objects::rename(VkObjectType type, uint64_t handle, const char* name) {
  const std::unique_lock lock(mutex_);
  std::shared_ptr<Object>& object = live_[{handle, type}];
  if (!object) object = std::make_shared<Object>(Object{.handle = handle});
  object->name = name != nullptr ? name : "";
}

std::string Objects::name(const Object& object) const {
  const std::shared_lock lock(mutex_);
  return object.name;
}

std::string Objects::name(VkObjectType type, uint64_t handle) const {
  const ObjectRef object = find(type, handle);
  return object ? name(*object) : std::string();
}

}  // namespace shaderprobe::breadcrumbs
