// Lets qrenderdoc run without a GPU.
//
// RenderDoc's texture viewer never writes two of its descriptors, which it does not use. Vulkan
// allows that, but lavapipe 22.3 reads every descriptor that a stage could use, and crashes. This
// layer hides the two from all stages. It does nothing on other drivers, or to other layouts.

#include <array>
#include <vector>

#include "capture/loader_chain.h"

namespace shaderprobe::lavapipe {
namespace {

struct Instance {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr get_function;
  PFN_vkGetPhysicalDeviceProperties get_properties;
};

struct Device {
  PFN_vkGetDeviceProcAddr get_function;
  PFN_vkCreateDescriptorSetLayout create_layout;
  bool is_lavapipe;
};

// An entry stays until another instance or device takes its key.
auto& instances = *new loader::DispatchMap<Instance>;
auto& devices = *new loader::DispatchMap<Device>;

using Bindings = std::vector<VkDescriptorSetLayoutBinding>;

bool is_texture_viewer(const Bindings& bindings) {
  return bindings.size() == 19 && bindings[17].binding == 50 && bindings[18].binding == 51 &&
         bindings[18].descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER;
}

VKAPI_ATTR VkResult VKAPI_CALL create_layout(VkDevice handle,
                                             const VkDescriptorSetLayoutCreateInfo* original,
                                             const VkAllocationCallbacks* allocator,
                                             VkDescriptorSetLayout* layout) {
  const Device& device = *devices.find(handle);
  Bindings bindings(original->pBindings, original->pBindings + original->bindingCount);
  if (device.is_lavapipe && is_texture_viewer(bindings)) {
    for (VkDescriptorSetLayoutBinding& binding : bindings) {
      if (binding.binding == 15 || binding.binding == 20) binding.stageFlags = 0;
    }
  }
  VkDescriptorSetLayoutCreateInfo info = *original;
  info.pBindings = bindings.data();
  return device.create_layout(handle, &info, allocator, layout);
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) {
  const VkLayerInstanceLink* link = loader::take_link(*info);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetInstanceProcAddr get = link->pfnNextGetInstanceProcAddr;
  const VkResult result = loader::create_next_instance(*link, info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  Instance& instance = instances.add(*handle, std::make_unique<Instance>(Instance{*handle, get}));
  loader::load(instance.get_properties, get, *handle, "vkGetPhysicalDeviceProperties");
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* handle) {
  const VkLayerDeviceLink* link = loader::take_link(*info);
  const Instance* instance = instances.find(physical);
  if (link == nullptr || instance == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetDeviceProcAddr get = link->pfnNextGetDeviceProcAddr;
  const VkResult result =
      loader::create_next_device(*link, instance->handle, physical, info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  VkPhysicalDeviceProperties properties{};
  instance->get_properties(physical, &properties);
  Device& device = devices.add(*handle, std::make_unique<Device>(Device{get}));
  device.is_lavapipe = properties.vendorID == VK_VENDOR_ID_MESA;
  loader::load(device.create_layout, get, *handle, "vkCreateDescriptorSetLayout");
  return result;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char* name) {
  static const std::array<loader::Intercept, 2> table{
      {{"vkGetDeviceProcAddr", get_device_function},
       {"vkCreateDescriptorSetLayout", create_layout}}};
  return loader::intercept_or(devices.find(handle)->get_function(handle, name), table, name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle,
                                                               const char* name) {
  static const std::array<loader::Intercept, 3> table{
      {{"vkGetInstanceProcAddr", get_instance_function},
       {"vkCreateInstance", create_instance},
       {"vkCreateDevice", create_device}}};
  const PFN_vkVoidFunction ours = loader::find_intercept(table, name);
  const Instance* instance = instances.find(handle);
  return ours != nullptr || instance == nullptr ? ours : instance->get_function(handle, name);
}

}  // namespace
}  // namespace shaderprobe::lavapipe

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  using namespace shaderprobe::lavapipe;
  return shaderprobe::loader::negotiate(interface, get_instance_function, get_device_function);
}
