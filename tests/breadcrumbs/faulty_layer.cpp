// A layer that plays a faulty device on lavapipe, which allows events and fills inside a pass.

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>

#include "capture/loader_chain.h"
#include "tests/breadcrumbs/faulty.h"

namespace shaderprobe::test {
namespace {

/// One instance and one device at a time are enough.
PFN_vkGetInstanceProcAddr next_instance_function;
PFN_vkGetDeviceProcAddr next_device_function;
PFN_vkEnumerateDeviceExtensionProperties next_list;
VkInstance instance;
VkDevice device;
VkEvent reached, never;
bool has_markers, has_fault;
std::atomic<bool> probing;
std::atomic<int> allocations;

#define NEXT(name) loader::function<PFN_##name>(next_device_function, device, #name)
#define NEXT_OF_INSTANCE(name) loader::function<PFN_##name>(next_instance_function, instance, #name)

bool plays(const char* word) {
  const char* words = std::getenv(kFaultVariable);
  return words != nullptr && std::strstr(words, word) != nullptr;
}

void stop_if_fatal(VkCommandBuffer commands, uint32_t count) {
  if (count != kFatal || (plays("probed") && !probing)) return;
  NEXT(vkCmdSetEvent)(commands, reached, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  const auto wait = NEXT(vkCmdWaitEvents);
  wait(commands, 1, &never, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
       nullptr, 0, nullptr, 0, nullptr);
}

VKAPI_ATTR void VKAPI_CALL dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  stop_if_fatal(commands, z);
  NEXT(vkCmdDispatch)(commands, x, y, z);
}

VKAPI_ATTR void VKAPI_CALL draw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances,
                                uint32_t first_vertex, uint32_t first_instance) {
  stop_if_fatal(commands, instances);
  NEXT(vkCmdDraw)(commands, vertices, instances, first_vertex, first_instance);
}

VKAPI_ATTR void VKAPI_CALL bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point,
                                     VkPipelineLayout layout, uint32_t first, uint32_t count,
                                     const VkDescriptorSet* sets, uint32_t offset_count,
                                     const uint32_t* offsets) {
  constexpr uint32_t kProbeSet = 7;
  if (first == kProbeSet) probing = true;
  NEXT(vkCmdBindDescriptorSets)(commands, point, layout, first, count, sets, offset_count, offsets);
}

bool lost() {
  return plays("lose") && NEXT(vkGetEventStatus)(device, reached) == VK_EVENT_SET;
}

VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches,
                                      VkFence fence) {
  return lost() ? VK_ERROR_DEVICE_LOST : NEXT(vkQueueSubmit)(queue, count, batches, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL wait_for_fences(VkDevice, uint32_t count, const VkFence* fences,
                                               VkBool32 all, uint64_t timeout) {
  constexpr uint64_t kSlice = 2'000'000;
  for (; !lost(); timeout -= kSlice) {
    const VkResult result =
        NEXT(vkWaitForFences)(device, count, fences, all, std::min(timeout, kSlice));
    if (result != VK_TIMEOUT || timeout <= kSlice) return result;
  }
  return VK_ERROR_DEVICE_LOST;
}

VKAPI_ATTR VkResult VKAPI_CALL wait_for_queue(VkQueue queue) {
  const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkFence fence = VK_NULL_HANDLE;
  NEXT(vkCreateFence)(device, &info, nullptr, &fence);
  VkResult result = submit(queue, 0, nullptr, fence);
  if (result == VK_SUCCESS) result = wait_for_fences(device, 1, &fence, VK_TRUE, UINT64_MAX);
  if (result == VK_SUCCESS) NEXT(vkDestroyFence)(device, fence, nullptr);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL wait_for_device(VkDevice) {
  VkQueue only = VK_NULL_HANDLE;
  NEXT(vkGetDeviceQueue)(device, 0, 0, &only);
  return wait_for_queue(only);
}

/// The queue of lavapipe 25 may still be drawing, and then waits with a lock that destruction
/// needs.
#define UNLESS_LOST(name, Handle)                                               \
  loader::Intercept {                                                           \
#name, +[](VkDevice, Handle handle, const VkAllocationCallbacks* allocator) { \
      if (!lost()) NEXT(name)(device, handle, allocator);                         \
    } \
  }

VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice, const VkMemoryAllocateInfo* info,
                                        const VkAllocationCallbacks* allocator,
                                        VkDeviceMemory* memory) {
  ++allocations;
  return NEXT(vkAllocateMemory)(device, info, allocator, memory);
}

VKAPI_ATTR void VKAPI_CALL write_marker(VkCommandBuffer commands, VkPipelineStageFlagBits,
                                        VkBuffer buffer, VkDeviceSize offset, uint32_t value) {
  NEXT(vkCmdFillBuffer)(commands, buffer, offset, sizeof value, value);
}

VKAPI_ATTR VkResult VKAPI_CALL describe_fault(VkDevice, VkDeviceFaultCountsEXT* counts,
                                              VkDeviceFaultInfoEXT* info) {
  counts->addressInfoCount = counts->vendorInfoCount = 1;
  if (info == nullptr) return VK_SUCCESS;
  std::snprintf(info->description, sizeof info->description, "%s", kFaultDescription);
  info->pAddressInfos[0] = {VK_DEVICE_FAULT_ADDRESS_TYPE_WRITE_INVALID_EXT, kFaultAddress, 4096};
  info->pVendorInfos[0] = {"played unit", 1, 2};
  return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL list_extensions(VkPhysicalDevice physical, const char* layer,
                                               uint32_t* count, VkExtensionProperties* list) {
  const VkResult result = next_list(physical, layer, count, list);
  if (layer != nullptr || !plays("extensions")) return result;
  if (list != nullptr) {
    list[*count] = {VK_AMD_BUFFER_MARKER_EXTENSION_NAME, 1};
    list[*count + 1] = {VK_EXT_DEVICE_FAULT_EXTENSION_NAME, 1};
  }
  *count += 2;
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) {
  next_instance_function = loader::take_link(*info)->pfnNextGetInstanceProcAddr;
  instance = VK_NULL_HANDLE;
  const VkResult result = NEXT_OF_INSTANCE(vkCreateInstance)(info, allocator, handle);
  instance = *handle;
  next_list = NEXT_OF_INSTANCE(vkEnumerateDeviceExtensionProperties);
  return result;
}

/// Lavapipe would refuse it.
void drop_fault_feature(VkDeviceCreateInfo& info) {
  auto* item = reinterpret_cast<VkBaseOutStructure*>(&info);
  for (; item != nullptr && item->pNext != nullptr; item = item->pNext) {
    if (item->pNext->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FAULT_FEATURES_EXT) {
      item->pNext = item->pNext->pNext;
    }
  }
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* handle) {
  next_device_function = loader::take_link(*info)->pfnNextGetDeviceProcAddr;
  // The loader keeps from the driver the extensions that it lacks.
  const std::span names(info->ppEnabledExtensionNames, info->enabledExtensionCount);
  has_markers = std::ranges::count(names, std::string_view("VK_AMD_buffer_marker")) != 0;
  has_fault = std::ranges::count(names, std::string_view("VK_EXT_device_fault")) != 0;
  VkDeviceCreateInfo plain = *info;
  drop_fault_feature(plain);
  const VkResult result = NEXT_OF_INSTANCE(vkCreateDevice)(physical, &plain, allocator, handle);
  if (result != VK_SUCCESS) return result;
  device = *handle;
  const VkEventCreateInfo event{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
  NEXT(vkCreateEvent)(device, &event, nullptr, &reached);
  return NEXT(vkCreateEvent)(device, &event, nullptr, &never);
}

/// Lavapipe's queue never ends, so its device cannot be destroyed, nor its code unloaded.
void abandon_driver() {
  Dl_info driver{};
  dladdr(reinterpret_cast<void*>(NEXT(vkGetEventStatus)), &driver);
  dlopen(driver.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice, const VkAllocationCallbacks* allocator) {
  if (plays("count")) std::fprintf(stderr, "allocations: %d\n", allocations.load());
  if (lost()) return abandon_driver();
  NEXT(vkDestroyEvent)(device, reached, nullptr);
  NEXT(vkDestroyEvent)(device, never, nullptr);
  NEXT(vkDestroyDevice)(device, allocator);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_function(VkDevice handle, const char* name) {
  static const auto table = std::to_array<loader::Intercept>({
      {"vkGetDeviceProcAddr", device_function},
      {"vkDestroyDevice", destroy_device},
      {"vkAllocateMemory", allocate},
      {"vkCmdBindDescriptorSets", bind_sets},
      {"vkCmdDispatch", dispatch},
      {"vkCmdDraw", draw},
      {"vkQueueSubmit", submit},
      {"vkWaitForFences", wait_for_fences},
      {"vkQueueWaitIdle", wait_for_queue},
      {"vkDeviceWaitIdle", wait_for_device},
      UNLESS_LOST(vkFreeMemory, VkDeviceMemory),
      UNLESS_LOST(vkDestroyBuffer, VkBuffer),
      UNLESS_LOST(vkDestroyImage, VkImage),
      UNLESS_LOST(vkDestroyDescriptorPool, VkDescriptorPool),
      UNLESS_LOST(vkDestroyBufferView, VkBufferView),
      UNLESS_LOST(vkDestroyImageView, VkImageView),
      UNLESS_LOST(vkDestroyPipeline, VkPipeline),
      UNLESS_LOST(vkDestroySampler, VkSampler),
  });
  const std::string_view wanted = name;
  if (has_markers && wanted == "vkCmdWriteBufferMarkerAMD") {
    return reinterpret_cast<PFN_vkVoidFunction>(write_marker);
  }
  if (has_fault && wanted == "vkGetDeviceFaultInfoEXT") {
    return reinterpret_cast<PFN_vkVoidFunction>(describe_fault);
  }
  return loader::intercept_or(next_device_function(handle, name), table, name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_function(VkInstance handle, const char* name) {
  static const auto table = std::to_array<loader::Intercept>({
      {"vkGetInstanceProcAddr", instance_function},
      {"vkCreateInstance", create_instance},
      {"vkCreateDevice", create_device},
      {"vkEnumerateDeviceExtensionProperties", list_extensions},
  });
  if (const PFN_vkVoidFunction ours = loader::find_intercept(table, name)) return ours;
  return handle == VK_NULL_HANDLE ? nullptr : next_instance_function(handle, name);
}

}  // namespace
}  // namespace shaderprobe::test

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  using namespace shaderprobe;
  return loader::negotiate(interface, test::instance_function, test::device_function);
}
