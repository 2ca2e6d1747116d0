#include "capture/layer/dispatch.h"

#include "capture/layer/archive.h"
#include "capture/loader_chain.h"

namespace shaderprobe::layer {

InstanceFunctions::InstanceFunctions(VkInstance instance, PFN_vkGetInstanceProcAddr get)
    : handle(instance), GetInstanceProcAddr(get) {
#define SHADERPROBE_LOAD(name) loader::load(name, get, instance, "vk" #name);
  SHADERPROBE_INSTANCE_FUNCTIONS(SHADERPROBE_LOAD)
#undef SHADERPROBE_LOAD
}

DeviceFunctions::DeviceFunctions(VkDevice device, PFN_vkGetDeviceProcAddr get)
    : handle(device), GetDeviceProcAddr(get) {
  // An extension's name comes first: drivers also hand out core names of versions not in use.
  const auto any_name = [get](VkDevice of, const char* name) {
    for (const char* suffix : {"KHR", "EXT", "AMD"}) {
      if (const auto function = get(of, (std::string(name) + suffix).c_str())) return function;
    }
    return get(of, name);
  };
#define SHADERPROBE_LOAD(name) loader::load(name, any_name, device, "vk" #name);
  SHADERPROBE_DEVICE_FUNCTIONS(SHADERPROBE_LOAD)
#undef SHADERPROBE_LOAD
}

void check(VkResult result, const char* action) {
  if (result >= 0) return;
  std::string why = "Vulkan error " + std::to_string(result);
  if (result == VK_ERROR_DEVICE_LOST) why = "the device was lost";
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY) why = "the device is out of memory";
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY) why = "the host is out of memory";
  throw CallFailed(std::string("cannot ") + action + ": " + why, result == VK_ERROR_DEVICE_LOST);
}

}  // namespace shaderprobe::layer
