#pragma once

// What the layers share that make a driver play another one. One instance and one device at a time
// are enough for a replay.

#include <array>
#include <map>
#include <span>
#include <string>

#include "capture/loader_chain.h"

namespace shaderprobe::mock {

/// Each layer defines these: what it takes over, of both the instance's and the device's functions.
std::span<const loader::Intercept> intercepts();
/// The create info that the driver gets.
VkDeviceCreateInfo adjusted(const VkDeviceCreateInfo& info);

inline PFN_vkGetInstanceProcAddr next_instance_function;
inline PFN_vkGetDeviceProcAddr next_device_function;
inline VkInstance instance;
inline VkDevice device;
/// Looked up at once: later, the loader would answer with the top of the chain.
inline std::map<std::string_view, PFN_vkVoidFunction> instance_functions;

template <class Function>
Function next(const char* name) {
  return loader::function<Function>(next_device_function, device, name);
}

template <class Function>
Function next_of_instance(const char* name) {
  return reinterpret_cast<Function>(instance_functions.at(name));
}

inline VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                                      const VkAllocationCallbacks* allocator,
                                                      VkInstance* handle) {
  next_instance_function = loader::take_link(*info)->pfnNextGetInstanceProcAddr;
  const VkResult result = loader::function<PFN_vkCreateInstance>(
      next_instance_function, VkInstance{}, "vkCreateInstance")(info, allocator, handle);
  instance = *handle;
  for (const loader::Intercept& own : intercepts())
    instance_functions[own.name] = next_instance_function(instance, std::string(own.name).c_str());
  return result;
}

inline VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                                    const VkDeviceCreateInfo* info,
                                                    const VkAllocationCallbacks* allocator,
                                                    VkDevice* handle) {
  next_device_function = loader::take_link(*info)->pfnNextGetDeviceProcAddr;
  const VkDeviceCreateInfo own = adjusted(*info);
  const VkResult result = loader::function<PFN_vkCreateDevice>(
      next_instance_function, instance, "vkCreateDevice")(physical, &own, allocator, handle);
  device = *handle;
  return result;
}

inline VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_function(VkDevice handle, const char* name) {
  if (std::string_view(name) == "vkGetDeviceProcAddr")
    return reinterpret_cast<PFN_vkVoidFunction>(device_function);
  const PFN_vkVoidFunction own = loader::find_intercept(intercepts(), name);
  return own != nullptr ? own : next_device_function(handle, name);
}

inline VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_function(VkInstance handle,
                                                                  const char* name) {
  static const std::array<loader::Intercept, 3> table{{{"vkGetInstanceProcAddr", instance_function},
                                                       {"vkCreateInstance", create_instance},
                                                       {"vkCreateDevice", create_device}}};
  for (const std::span<const loader::Intercept> some :
       {std::span<const loader::Intercept>(table), intercepts()}) {
    if (const PFN_vkVoidFunction own = loader::find_intercept(some, name)) return own;
  }
  return handle == VK_NULL_HANDLE ? nullptr : next_instance_function(handle, name);
}

}  // namespace shaderprobe::mock
