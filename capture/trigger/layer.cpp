// The Vulkan plumbing of the trigger layer. It sits between the program and RenderDoc's layer.

#include <dlfcn.h>

#include <array>
#include <cstring>

#include "capture/loader_chain.h"
#include "capture/trigger/trigger.h"

namespace shaderprobe::trigger {
namespace {

struct Instance {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr get_function;
  PFN_vkDestroyInstance destroy;
  bool renderdoc_beneath;
};

struct Device {
  PFN_vkGetDeviceProcAddr get_function;
  PFN_vkDestroyDevice destroy;
  PFN_vkQueueSubmit submit;
  PFN_vkQueueSubmit2 submit2;
  PFN_vkQueueSubmit2KHR submit2_khr;
  PFN_vkQueuePresentKHR present;
  /// Null if there is nothing to capture with.
  Trigger* trigger;
  Timeline timeline;
};

// Never destroyed, since programs release Vulkan from their own static destructors.
auto& instances = *new loader::DispatchMap<Instance>;
auto& devices = *new loader::DispatchMap<Device>;

bool leads_to_renderdoc(const VkLayerInstanceLink* link) {
  for (; link != nullptr; link = link->pNext) {
    Dl_info library{};
    if (dladdr(reinterpret_cast<void*>(link->pfnNextGetInstanceProcAddr), &library) != 0 &&
        std::strstr(library.dli_fname, "librenderdoc") != nullptr) {
      return true;
    }
  }
  return false;
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) {
  const VkLayerInstanceLink* link = loader::take_link(*info);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  auto instance = std::make_unique<Instance>();
  instance->get_function = link->pfnNextGetInstanceProcAddr;
  instance->renderdoc_beneath = leads_to_renderdoc(link);
  if (Trigger* trigger = Trigger::get()) trigger->instance_created(instance->renderdoc_beneath);
  const VkResult result = loader::create_next_instance(*link, info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  instance->handle = *handle;
  loader::load(instance->destroy, instance->get_function, *handle, "vkDestroyInstance");
  instances.add(*handle, std::move(instance));
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle,
                                            const VkAllocationCallbacks* allocator) {
  if (const auto instance = instances.take(handle)) instance->destroy(handle, allocator);
}

void load_functions(Device& device, VkDevice handle) {
  loader::load(device.destroy, device.get_function, handle, "vkDestroyDevice");
  loader::load(device.submit, device.get_function, handle, "vkQueueSubmit");
  loader::load(device.submit2, device.get_function, handle, "vkQueueSubmit2");
  loader::load(device.submit2_khr, device.get_function, handle, "vkQueueSubmit2KHR");
  loader::load(device.present, device.get_function, handle, "vkQueuePresentKHR");
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* handle) {
  const Instance* instance = instances.find(physical);
  const VkLayerDeviceLink* link = loader::take_link(*info);
  if (instance == nullptr || link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  auto device = std::make_unique<Device>();
  device->get_function = link->pfnNextGetDeviceProcAddr;
  device->trigger = instance->renderdoc_beneath ? Trigger::get() : nullptr;
  device->timeline = {.instance = instance->handle,
                      .can_present = loader::enables(*info, VK_KHR_SWAPCHAIN_EXTENSION_NAME)};
  const VkResult result =
      loader::create_next_device(*link, instance->handle, physical, info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  load_functions(*device, *handle);
  devices.add(*handle, std::move(device));
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  const std::unique_ptr<Device> device = devices.take(handle);
  if (!device) return;
  if (device->trigger != nullptr) device->trigger->before_destruction(device->timeline);
  device->destroy(handle, allocator);
}

template <auto kNext, typename Batch>
VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const Batch* batches,
                                      VkFence fence) {
  Device& device = *devices.find(queue);
  // An empty submission only signals a fence.
  Trigger* trigger = count > 0 ? device.trigger : nullptr;
  if (trigger != nullptr) trigger->before_work(device.timeline);
  const VkResult result = (device.*kNext)(queue, count, batches, fence);
  if (trigger != nullptr) trigger->after_submission(device.timeline);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR* info) {
  Device& device = *devices.find(queue);
  if (device.trigger != nullptr) device.trigger->before_work(device.timeline);
  const VkResult result = device.present(queue, info);
  if (device.trigger != nullptr) device.trigger->after_present(device.timeline);
  return result;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char* name);

std::span<const loader::Intercept> device_intercepts() {
  static const std::array<loader::Intercept, 6> table{{
      {"vkGetDeviceProcAddr", get_device_function},
      {"vkDestroyDevice", destroy_device},
      {"vkQueueSubmit", submit<&Device::submit, VkSubmitInfo>},
      {"vkQueueSubmit2", submit<&Device::submit2, VkSubmitInfo2>},
      {"vkQueueSubmit2KHR", submit<&Device::submit2_khr, VkSubmitInfo2>},
      {"vkQueuePresentKHR", present},
  }};
  return table;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char* name) {
  const Device* device = devices.find(handle);
  if (device == nullptr) return nullptr;
  return loader::intercept_or(device->get_function(handle, name), device_intercepts(), name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle,
                                                               const char* name) {
  static const std::array<loader::Intercept, 4> table{{
      {"vkGetInstanceProcAddr", get_instance_function},
      {"vkCreateInstance", create_instance},
      {"vkDestroyInstance", destroy_instance},
      {"vkCreateDevice", create_device},
  }};
  if (const PFN_vkVoidFunction ours = loader::find_intercept(table, name)) return ours;
  const Instance* instance = instances.find(handle);
  if (instance == nullptr) return nullptr;
  return loader::intercept_or(instance->get_function(handle, name), device_intercepts(), name);
}

}  // namespace
}  // namespace shaderprobe::trigger

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  using namespace shaderprobe;
  return loader::negotiate(interface, trigger::get_instance_function, trigger::get_device_function);
}
