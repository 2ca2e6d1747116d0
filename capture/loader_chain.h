#pragma once

// What every Vulkan layer needs to take its place between the loader and the next layer.

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <string_view>
#include <unordered_map>

namespace shaderprobe::loader {

/// The loader's struct of kind `function` in a create info's chain, or null. The loader expects
/// layers to advance it in place, hence the cast.
template <typename Info>
Info* find_loader_info(const void* chain, VkStructureType type, VkLayerFunction function) {
  for (auto* item = static_cast<const VkBaseInStructure*>(chain); item; item = item->pNext) {
    auto* info = reinterpret_cast<const Info*>(item);
    if (item->sType == type && info->function == function) return const_cast<Info*>(info);
  }
  return nullptr;
}

/// Our link to the next layer, or null. Advances the chain, so call it once, before calling down.
inline const VkLayerInstanceLink* take_link(const VkInstanceCreateInfo& create) {
  auto* info = find_loader_info<VkLayerInstanceCreateInfo>(
      create.pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  if (info == nullptr || info->u.pLayerInfo == nullptr) return nullptr;
  const VkLayerInstanceLink* link = info->u.pLayerInfo;
  info->u.pLayerInfo = link->pNext;
  return link;
}

inline const VkLayerDeviceLink* take_link(const VkDeviceCreateInfo& create) {
  auto* info = find_loader_info<VkLayerDeviceCreateInfo>(
      create.pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LAYER_LINK_INFO);
  if (info == nullptr || info->u.pLayerInfo == nullptr) return nullptr;
  const VkLayerDeviceLink* link = info->u.pLayerInfo;
  info->u.pLayerInfo = link->pNext;
  return link;
}

/// The function that must see each queue or command buffer that a layer gets for its own use.
inline PFN_vkSetDeviceLoaderData loader_data_setter(const VkDeviceCreateInfo& create) {
  const auto* info = find_loader_info<VkLayerDeviceCreateInfo>(
      create.pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LOADER_DATA_CALLBACK);
  return info != nullptr ? info->u.pfnSetDeviceLoaderData : nullptr;
}

/// Sets `function` to what the next layer's vkGet...ProcAddr gives for `name`.
template <typename Function, typename Getter, typename Handle>
void load(Function& function, Getter getter, Handle handle, const char* name) {
  function = reinterpret_cast<Function>(getter(handle, name));
}

template <typename Function, typename Getter, typename Handle>
Function function(Getter getter, Handle handle, const char* name) {
  return reinterpret_cast<Function>(getter(handle, name));
}

/// Has the next layer create the instance.
inline VkResult create_next_instance(const VkLayerInstanceLink& link,
                                     const VkInstanceCreateInfo* info,
                                     const VkAllocationCallbacks* allocator, VkInstance* instance) {
  const auto create = function<PFN_vkCreateInstance>(link.pfnNextGetInstanceProcAddr, VkInstance{},
                                                     "vkCreateInstance");
  return create(info, allocator, instance);
}

inline VkResult create_next_device(const VkLayerDeviceLink& link, VkInstance instance,
                                   VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                   const VkAllocationCallbacks* allocator, VkDevice* device) {
  const auto create =
      function<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr, instance, "vkCreateDevice");
  return create(physical, info, allocator, device);
}

/// Whether an instance's or a device's create info lists the extension.
template <typename Info>
bool enables(const Info& info, std::string_view extension) {
  return std::ranges::count(std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount),
                            extension) != 0;
}

/// An instance shares its key with its physical devices; a device, with its queues and command
/// buffers.
inline void* dispatch_key(const void* handle) {
  return *static_cast<void* const*>(handle);
}

/// A layer's state for each instance or device, found from any handle with the same key.
template <typename State>
class DispatchMap {
 public:
  State& add(const void* handle, std::unique_ptr<State> state) {
    const std::unique_lock lock(mutex_);
    return *(states_[dispatch_key(handle)] = std::move(state));
  }

  /// Null if unknown. Vulkan forbids destroying a handle in use, so the result outlives the lock.
  State* find(const void* handle) const {
    if (handle == nullptr) return nullptr;
    const std::shared_lock lock(mutex_);
    const auto found = states_.find(dispatch_key(handle));
    return found != states_.end() ? found->second.get() : nullptr;
  }

  /// Call this before destroying the handle, which holds the key.
  std::unique_ptr<State> take(const void* handle) {
    if (handle == nullptr) return nullptr;
    const std::unique_lock lock(mutex_);
    auto node = states_.extract(dispatch_key(handle));
    return node ? std::move(node.mapped()) : nullptr;
  }

 private:
  mutable std::shared_mutex mutex_;
  std::unordered_map<void*, std::unique_ptr<State>> states_;
};

/// A Vulkan function that a layer replaces.
struct Intercept {
  template <typename Function>
  Intercept(std::string_view vulkan_name, Function* replacement)
      : name(vulkan_name), function(reinterpret_cast<PFN_vkVoidFunction>(replacement)) {}

  std::string_view name;
  PFN_vkVoidFunction function;
};

inline PFN_vkVoidFunction find_intercept(std::span<const Intercept> table, std::string_view name) {
  for (const Intercept& intercept : table) {
    if (intercept.name == name) return intercept.function;
  }
  return nullptr;
}

/// Our replacement for `next`, or else `next`. What the layers beneath lack stays null, since
/// programs test for functions that way.
inline PFN_vkVoidFunction intercept_or(PFN_vkVoidFunction next, std::span<const Intercept> table,
                                       std::string_view name) {
  const PFN_vkVoidFunction ours = next != nullptr ? find_intercept(table, name) : nullptr;
  return ours != nullptr ? ours : next;
}

/// The body of vkNegotiateLoaderLayerInterfaceVersion.
inline VkResult negotiate(VkNegotiateLayerInterface* interface,
                          PFN_vkGetInstanceProcAddr get_instance_function,
                          PFN_vkGetDeviceProcAddr get_device_function) {
  constexpr uint32_t kVersion = 2;
  if (interface == nullptr || interface->sType != LAYER_NEGOTIATE_INTERFACE_STRUCT ||
      interface->loaderLayerInterfaceVersion < kVersion) {
    return VK_ERROR_INITIALIZATION_FAILED;
  }
  interface->loaderLayerInterfaceVersion = kVersion;
  interface->pfnGetInstanceProcAddr = get_instance_function;
  interface->pfnGetDeviceProcAddr = get_device_function;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}

}  // namespace shaderprobe::loader
