#include "replay/session/devices.h"

#include <fmt/format.h>
#include <volk.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "capture/layer/identity.h"
#include "replay/error.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

template <class Item, class Call, class... Argument>
std::vector<Item> enumerate(Call call, Argument... argument) {
  uint32_t count = 0;
  call(argument..., &count, nullptr);
  std::vector<Item> items(count);
  call(argument..., &count, items.data());
  items.resize(count);
  return items;
}

std::string version_text(uint32_t version) {
  return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                     VK_API_VERSION_PATCH(version));
}

class DeviceQuery {
 public:
  explicit DeviceQuery(VkPhysicalDevice device)
      : device_(device),
        extensions_(enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, device,
                                                     nullptr)) {}

  DeviceInfo describe() const {
    constexpr std::array<const char*, 5> kTypes = {"other", "integrated", "discrete", "virtual",
                                                   "cpu"};
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device_, &properties);
    DeviceInfo info{properties.deviceName,
                    kTypes[static_cast<size_t>(properties.deviceType) % kTypes.size()],
                    version_text(properties.apiVersion)};
    if (properties.apiVersion < VK_API_VERSION_1_1) {
      info.problem = "probes need Vulkan 1.1";
      return info;
    }
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 more{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    if (has(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
      vkGetPhysicalDeviceProperties2(device_, &more);
      info.driver = fmt::format("{} {}", driver.driverName, driver.driverInfo);
    }
    info.identity = layer::device_identity(device_, vkGetPhysicalDeviceProperties2);
    info.features = features(properties.limits);
    return info;
  }

 private:
  bool has(std::string_view extension) const {
    return std::ranges::any_of(extensions_,
                               [&](auto& known) { return extension == known.extensionName; });
  }

  template <class Features>
  Features query(VkStructureType type, const char* extension) const {
    Features features{type};
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features};
    if (has(extension)) vkGetPhysicalDeviceFeatures2(device_, &all);
    return features;
  }

  std::vector<DeviceInfo::Feature> features(const VkPhysicalDeviceLimits& limits) const {
    VkPhysicalDeviceFeatures core;
    vkGetPhysicalDeviceFeatures(device_, &core);
    const auto clocks = query<VkPhysicalDeviceShaderClockFeaturesKHR>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR,
        VK_KHR_SHADER_CLOCK_EXTENSION_NAME);
    const auto addresses = query<VkPhysicalDeviceBufferDeviceAddressFeatures>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
        VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    return {
        {"fragment_stores", core.fragmentStoresAndAtomics != 0,
         "fragment shaders cannot be probed"},
        {"vertex_stores", core.vertexPipelineStoresAndAtomics != 0,
         "vertex, tessellation and geometry shaders cannot be probed"},
        {"subgroup_clock", clocks.shaderSubgroupClock != 0, "no times in cycles"},
        {"device_clock", clocks.shaderDeviceClock != 0, "no times on the device's clock"},
        {"timestamps", limits.timestampComputeAndGraphics != 0,
         "no GPU time for events, and no overhead"},
        {"addresses", addresses.bufferDeviceAddress != 0,
         "pipelines that use every descriptor set cannot be probed"},
        {"address_replay", addresses.bufferDeviceAddressCaptureReplay != 0,
         "RenderDoc cannot capture or replay programs that use buffer addresses"},
        {"mesh_shaders", has(VK_EXT_MESH_SHADER_EXTENSION_NAME),
         "task and mesh shaders cannot run"},
        {"ray_tracing", has(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME),
         "ray tracing pipelines cannot run"},
        {"buffer_markers", has(VK_AMD_BUFFER_MARKER_EXTENSION_NAME),
         "the GPU cannot mark each command as it finishes"},
    };
  }

  VkPhysicalDevice device_;
  std::vector<VkExtensionProperties> extensions_;
};

}  // namespace

VulkanInfo query_vulkan() {
  // A program with the in-app hook leaves this set for its children. RenderDoc's layer would load
  // into our own process, listen on its port, and empty the workers' LD_LIBRARY_PATH.
  unsetenv("ENABLE_VULKAN_RENDERDOC_CAPTURE");
  if (volkInitialize() != VK_SUCCESS) return {"there is no Vulkan loader; install libvulkan1"};
  VulkanInfo info{.loader_version = version_text(volkGetInstanceVersion())};
  for (const auto& layer : enumerate<VkLayerProperties>(vkEnumerateInstanceLayerProperties)) {
    info.has_renderdoc_layer |= std::string_view(layer.layerName) == "VK_LAYER_RENDERDOC_Capture";
  }
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo create{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  if (vkCreateInstance(&create, nullptr, &instance) == VK_SUCCESS) {
    volkLoadInstance(instance);
    for (VkPhysicalDevice device :
         enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) {
      info.devices.push_back(DeviceQuery(device).describe());
    }
    vkDestroyInstance(instance, nullptr);
  }
  if (info.devices.empty()) {
    info.problem = "there is no Vulkan 1.1 driver; without a GPU, install mesa-vulkan-drivers";
  }
  return info;
}

std::string find_device(const std::string& number_or_name) {
  const VulkanInfo info = query_vulkan();
  if (!info.problem.empty()) throw ReplayError(info.problem);
  const bool is_number = number_or_name.size() <= 2 &&
                         number_or_name.find_first_not_of("0123456789") == std::string::npos;
  std::vector<const DeviceInfo*> matches;
  std::string all;
  for (size_t index = 0; index < info.devices.size(); ++index) {
    const DeviceInfo& device = info.devices[index];
    all += fmt::format("{}{}: {}", index == 0 ? "" : "; ", index, device.name);
    const std::string text = lower_case(device.name + " " + device.driver);
    if (is_number ? number_or_name == std::to_string(index)
                  : text.find(lower_case(number_or_name)) != std::string::npos) {
      matches.push_back(&device);
    }
  }
  if (matches.size() != 1) {
    throw InputError(fmt::format("--device {} matches {}; the devices are {}", number_or_name,
                                 matches.empty() ? "no device" : "several devices", all));
  }
  if (!matches[0]->problem.empty())
    throw ReplayError(matches[0]->name + ": " + matches[0]->problem);
  return matches[0]->identity;
}

}  // namespace shaderprobe
