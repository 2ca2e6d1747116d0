#pragma once

#include <string>
#include <vector>

namespace shaderprobe {

struct DeviceInfo {
  struct Feature {
    std::string key;
    bool present = false;
    /// What the user loses without it.
    std::string without;
  };

  std::string name;
  std::string type;
  std::string api_version;
  std::string driver;  ///< Empty if it cannot be queried.
  std::string identity;
  /// Why it cannot be used, or nothing.
  std::string problem;
  std::vector<Feature> features;
};

struct VulkanInfo {
  /// Why there are no devices, or nothing.
  std::string problem;
  std::string loader_version;  ///< Empty if there is no loader.
  bool has_renderdoc_layer = false;
  std::vector<DeviceInfo> devices;
};

/// Asks the Vulkan loader. Never throws for what it finds.
VulkanInfo query_vulkan();

/// The identity of the device with this number in query_vulkan()'s list, or with this in its
/// name. Throws InputError unless there is exactly one.
std::string find_device(const std::string& number_or_name);

}  // namespace shaderprobe
