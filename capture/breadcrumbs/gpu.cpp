#include "capture/breadcrumbs/gpu.h"

#include <algorithm>
#include <cstring>

#include "capture/loader_chain.h"

namespace shaderprobe::breadcrumbs {
namespace {

std::string driver_of(const DeviceAccess& access) {
  if (access.get_properties2 == nullptr ||
      std::ranges::count(available_extensions(access), VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME) ==
          0) {
    return {};
  }
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
  access.get_properties2(access.physical, &all);
  return std::string(driver.driverName) + " " + driver.driverInfo;
}

}  // namespace

InstanceFunctions::InstanceFunctions(PFN_vkGetInstanceProcAddr get, VkInstance instance) {
  loader::load(list_extensions, get, instance, "vkEnumerateDeviceExtensionProperties");
  loader::load(get_properties, get, instance, "vkGetPhysicalDeviceProperties");
  loader::load(get_memory, get, instance, "vkGetPhysicalDeviceMemoryProperties");
  loader::load(list_families, get, instance, "vkGetPhysicalDeviceQueueFamilyProperties");
}

Gpu::Gpu(DeviceAccess access) : DeviceAccess(std::move(access)), driver(driver_of(*this)) {
#define SHADERPROBE_LOAD(name) loader::load(name, get_device_function, device, "vk" #name);
  SHADERPROBE_BREADCRUMB_FUNCTIONS(SHADERPROBE_LOAD)
#undef SHADERPROBE_LOAD
  buffer_markers = buffer_markers && CmdWriteBufferMarkerAMD != nullptr;
  device_fault = device_fault && GetDeviceFaultInfoEXT != nullptr;

  instance.get_properties(physical, &properties);
  instance.get_memory(physical, &memory);
  uint32_t count = 0;
  instance.list_families(physical, &count, nullptr);
  families.resize(count);
  instance.list_families(physical, &count, families.data());
}

bool Gpu::can_mark(uint32_t family) const {
  constexpr VkQueueFlags kCopying =
      VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
  // Decoding and encoding, inside whose scopes nothing may be copied. Older headers lack the names.
  constexpr VkQueueFlags kVideo = 0x20 | 0x40;
  const VkQueueFlags flags = family < families.size() ? families[family].queueFlags : 0;
  return (flags & kCopying) != 0 && (flags & kVideo) == 0;
}

std::vector<std::string> available_extensions(const DeviceAccess& access) {
  const auto list = access.instance.list_extensions;
  uint32_t count = 0;
  if (list(access.physical, nullptr, &count, nullptr) < 0) return {};
  std::vector<VkExtensionProperties> all(count);
  if (list(access.physical, nullptr, &count, all.data()) < 0) return {};
  std::vector<std::string> names;
  names.reserve(count);
  for (uint32_t i = 0; i < count; ++i) names.emplace_back(all[i].extensionName);
  return names;
}

bool query_fault(const Gpu& gpu, Fault& fault) {
  VkDeviceFaultCountsEXT counts{VK_STRUCTURE_TYPE_DEVICE_FAULT_COUNTS_EXT};
  if (!gpu.device_fault || gpu.GetDeviceFaultInfoEXT(gpu.device, &counts, nullptr) < 0) {
    return false;
  }
  fault.addresses.resize(counts.addressInfoCount);
  fault.vendor.resize(counts.vendorInfoCount);
  counts.vendorBinarySize = 0;
  VkDeviceFaultInfoEXT info{.sType = VK_STRUCTURE_TYPE_DEVICE_FAULT_INFO_EXT,
                            .pAddressInfos = fault.addresses.data(),
                            .pVendorInfos = fault.vendor.data()};
  if (gpu.GetDeviceFaultInfoEXT(gpu.device, &counts, &info) < 0) return false;
  fault.addresses.resize(counts.addressInfoCount);
  fault.vendor.resize(counts.vendorInfoCount);
  fault.description.assign(info.description, strnlen(info.description, sizeof info.description));
  return true;
}

}  // namespace shaderprobe::breadcrumbs
