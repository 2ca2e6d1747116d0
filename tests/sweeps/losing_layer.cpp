// A layer that plays a lost device. Once work has been submitted after the first pipeline with a
// record buffer was bound, and has run, every wait, submission and mapping fails.

#include <array>
#include <atomic>

#include "capture/loader_chain.h"

namespace {

using namespace shaderprobe;

/// One instance and one device at a time are enough for a replay.
PFN_vkGetInstanceProcAddr next_instance_function;
PFN_vkGetDeviceProcAddr next_device_function;
VkInstance instance;
VkDevice device;
std::atomic<bool> probing, lost;

template <class Function>
Function next(const char* name) {
  return loader::function<Function>(next_device_function, device, name);
}

VKAPI_ATTR void VKAPI_CALL bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point,
                                     VkPipelineLayout layout, uint32_t first, uint32_t count,
                                     const VkDescriptorSet* sets, uint32_t offset_count,
                                     const uint32_t* offsets) {
  if (first == 7) probing = true;
  next<PFN_vkCmdBindDescriptorSets>("vkCmdBindDescriptorSets")(commands, point, layout, first,
                                                               count, sets, offset_count, offsets);
}

VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches,
                                      VkFence fence) {
  if (lost) return VK_ERROR_DEVICE_LOST;
  const VkResult result = next<PFN_vkQueueSubmit>("vkQueueSubmit")(queue, count, batches, fence);
  if (probing) next<PFN_vkQueueWaitIdle>("vkQueueWaitIdle")(queue);
  lost = probing.load();
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL wait_for_device(VkDevice handle) {
  return lost ? VK_ERROR_DEVICE_LOST : next<PFN_vkDeviceWaitIdle>("vkDeviceWaitIdle")(handle);
}

VKAPI_ATTR VkResult VKAPI_CALL wait_for_queue(VkQueue queue) {
  return lost ? VK_ERROR_DEVICE_LOST : next<PFN_vkQueueWaitIdle>("vkQueueWaitIdle")(queue);
}

VKAPI_ATTR VkResult VKAPI_CALL map(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset,
                                   VkDeviceSize size, VkMemoryMapFlags flags, void** data) {
  return lost ? VK_ERROR_MEMORY_MAP_FAILED
              : next<PFN_vkMapMemory>("vkMapMemory")(handle, memory, offset, size, flags, data);
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) {
  next_instance_function = loader::take_link(*info)->pfnNextGetInstanceProcAddr;
  const VkResult result = loader::function<PFN_vkCreateInstance>(
      next_instance_function, VkInstance{}, "vkCreateInstance")(info, allocator, handle);
  instance = *handle;
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* handle) {
  next_device_function = loader::take_link(*info)->pfnNextGetDeviceProcAddr;
  const VkResult result = loader::function<PFN_vkCreateDevice>(
      next_instance_function, instance, "vkCreateDevice")(physical, info, allocator, handle);
  device = *handle;
  return result;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_function(VkDevice handle, const char* name) {
  static const std::array<loader::Intercept, 6> table{{{"vkGetDeviceProcAddr", device_function},
                                                       {"vkCmdBindDescriptorSets", bind_sets},
                                                       {"vkQueueSubmit", submit},
                                                       {"vkDeviceWaitIdle", wait_for_device},
                                                       {"vkQueueWaitIdle", wait_for_queue},
                                                       {"vkMapMemory", map}}};
  return loader::intercept_or(next_device_function(handle, name), table, name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_function(VkInstance handle, const char* name) {
  const std::string_view wanted = name;
  if (wanted == "vkGetInstanceProcAddr")
    return reinterpret_cast<PFN_vkVoidFunction>(instance_function);
  if (wanted == "vkCreateInstance") return reinterpret_cast<PFN_vkVoidFunction>(create_instance);
  if (wanted == "vkCreateDevice") return reinterpret_cast<PFN_vkVoidFunction>(create_device);
  return handle == VK_NULL_HANDLE ? nullptr : next_instance_function(handle, name);
}

}  // namespace

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  return loader::negotiate(interface, instance_function, device_function);
}
