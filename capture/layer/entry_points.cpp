// The loader's way into the layer: instances, devices and function lookup.

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "capture/layer/features.h"
#include "capture/layer/identity.h"
#include "capture/layer/intercepts.h"

namespace shaderprobe::layer {
namespace {

// Never destroyed: by the time that static objects are, the driver may be gone.
auto& instances = *new loader::DispatchMap<InstanceFunctions>;
auto& devices = *new loader::DispatchMap<Device>;
std::atomic<Device*> newest;

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* original,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* instance) {
  const VkLayerInstanceLink* link = loader::take_link(*original);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetInstanceProcAddr get = link->pfnNextGetInstanceProcAddr;
  // Probes use storage buffers and subgroups as Vulkan 1.1 has them.
  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  if (original->pApplicationInfo != nullptr) application = *original->pApplicationInfo;
  application.apiVersion = std::max(application.apiVersion, VK_API_VERSION_1_1);
  VkInstanceCreateInfo info = *original;
  info.pApplicationInfo = &application;

  const VkResult result = loader::create_next_instance(*link, &info, allocator, instance);
  if (result == VK_SUCCESS)
    instances.add(*instance, std::make_unique<InstanceFunctions>(*instance, get));
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance instance,
                                            const VkAllocationCallbacks* allocator) {
  if (const auto vk = instances.take(instance)) vk->DestroyInstance(instance, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL enumerate_devices(VkInstance instance, uint32_t* count,
                                                 VkPhysicalDevice* found) {
  const InstanceFunctions& vk = *instances.find(instance);
  const char* wanted = std::getenv(kDeviceVariable);
  if (wanted == nullptr) return vk.EnumeratePhysicalDevices(instance, count, found);
  uint32_t all = 0;
  vk.EnumeratePhysicalDevices(instance, &all, nullptr);
  std::vector<VkPhysicalDevice> list(all);
  vk.EnumeratePhysicalDevices(instance, &all, list.data());
  const auto chosen = std::ranges::find(list, std::string(wanted), [&](VkPhysicalDevice device) {
    return device_identity(device, vk.GetPhysicalDeviceProperties2);
  });
  const bool exists = chosen != list.end();
  if (found != nullptr && exists && *count == 0) return VK_INCOMPLETE;
  if (found != nullptr && exists) *found = *chosen;
  *count = exists ? 1 : 0;
  return VK_SUCCESS;
}

std::vector<uint32_t> queue_families(const InstanceFunctions& vk, VkPhysicalDevice physical,
                                     const VkDeviceCreateInfo& info) {
  uint32_t count = 0;
  vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
  std::vector<VkQueueFamilyProperties> all(count);
  vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, all.data());
  std::vector<uint32_t> used;
  for (const auto& queue : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    if (std::ranges::count(used, queue.queueFamilyIndex) == 0)
      used.push_back(queue.queueFamilyIndex);
  }
  std::stable_partition(used.begin(), used.end(), [&](uint32_t family) {
    return (all[family].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  });
  return used;
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* device) {
  const VkLayerDeviceLink* link = loader::take_link(*info);
  const InstanceFunctions* vk = instances.find(physical);
  if (link == nullptr || vk == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const ProbeFeatures features(*vk, physical, *info);
  const VkResult result = loader::create_next_device(*link, vk->handle, physical,
                                                     &features.create_info(), allocator, device);
  if (result != VK_SUCCESS) return result;

  DeviceContext context{{*device, link->pfnNextGetDeviceProcAddr},
                        features.report(),
                        features.limits(),
                        {},
                        queue_families(*vk, physical, *info),
                        loader::loader_data_setter(*info)};
  vk->GetPhysicalDeviceMemoryProperties(physical, &context.memory);
  Device& state = devices.add(*device, std::make_unique<Device>(std::move(context)));
  newest = &state;
  if (const char* address = std::getenv(kLiveVariable)) start_live(state, address);
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (Device* known = devices.find(handle)) end_live(*known);
  const std::unique_ptr<Device> device = devices.take(handle);
  if (!device) return;
  Device* expected = device.get();
  newest.compare_exchange_strong(expected, nullptr);
  device->release();
  device->vk.DestroyDevice(handle, allocator);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice device, const char* name);

/// One intercept serves a core function and the extensions' functions that it came from.
PFN_vkVoidFunction device_intercept_or(PFN_vkVoidFunction next, std::string_view name) {
  static const std::vector<loader::Intercept> own = {{"vkGetDeviceProcAddr", &get_device_function},
                                                     {"vkDestroyDevice", &destroy_device}};
  // What the layers beneath lack stays null, since programs test for functions that way.
  if (next == nullptr) return nullptr;
  const bool has_suffix = name.ends_with("KHR") || name.ends_with("EXT") || name.ends_with("AMD");
  for (const auto table :
       {std::span(own), object_intercepts(), pipeline_intercepts(), command_intercepts(),
        descriptor_intercepts(), work_intercepts(), queue_intercepts()}) {
    if (const auto ours =
            loader::find_intercept(table, name.substr(0, name.size() - (has_suffix ? 3 : 0))))
      return ours;
  }
  const PFN_vkVoidFunction forwarder = forwarded_command(name);
  return forwarder != nullptr ? forwarder : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice device, const char* name) {
  return device_intercept_or(device_of(device).vk.GetDeviceProcAddr(device, name), name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance instance,
                                                               const char* name) {
  static const std::vector<loader::Intercept> own = {
      {"vkGetInstanceProcAddr", &get_instance_function},
      {"vkCreateInstance", &create_instance},
      {"vkDestroyInstance", &destroy_instance},
      {"vkEnumeratePhysicalDevices", &enumerate_devices},
      {"vkCreateDevice", &create_device}};
  if (const PFN_vkVoidFunction ours = loader::find_intercept(own, name)) return ours;
  const InstanceFunctions* vk = instances.find(instance);
  return vk == nullptr ? nullptr
                       : device_intercept_or(vk->GetInstanceProcAddr(instance, name), name);
}

}  // namespace

Device& device_of(const void* handle) {
  return *devices.find(handle);
}

Device* newest_device() {
  return newest;
}

}  // namespace shaderprobe::layer

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  using namespace shaderprobe;
  return loader::negotiate(pVersionStruct, &layer::get_instance_function,
                           &layer::get_device_function);
}
