#pragma once

#include <memory>

#include "capture/layer/control.h"
#include "capture/layer/dispatch.h"

namespace shaderprobe::layer {

/// A device's create info with the features that probes need, where the device has them.
///
/// Vulkan forbids naming a feature twice, so structs that the chain already has are changed in
/// place. They are put back when this object dies.
class ProbeFeatures {
 public:
  ProbeFeatures(const InstanceFunctions& vk, VkPhysicalDevice physical,
                const VkDeviceCreateInfo& original);
  ProbeFeatures(const ProbeFeatures&) = delete;
  ~ProbeFeatures();

  const VkDeviceCreateInfo& create_info() const { return info_; }
  const DeviceReport& report() const { return report_; }
  const VkPhysicalDeviceLimits& limits() const { return limits_; }

 private:
  bool has_extension(std::string_view name) const;
  bool is_enabled(std::string_view extension) const;
  void enable_extension(const char* name);
  bool enable(VkBool32 supported, const VkBool32& field);
  template <class Struct>
  const Struct& chained(VkStructureType type);
  template <class Struct>
  Struct query(VkStructureType type, const char* extension) const;

  void copy_known_structs();
  void enable_core();
  void enable_extended();
  void describe();

  const InstanceFunctions& vk_;
  VkPhysicalDevice physical_;
  VkDeviceCreateInfo info_;
  DeviceReport report_;
  VkPhysicalDeviceLimits limits_{};
  std::vector<VkExtensionProperties> available_;
  std::vector<const char*> extensions_;
  VkPhysicalDeviceFeatures core_{};
  std::vector<std::shared_ptr<void>> added_;
  std::vector<VkBool32*> switched_on_;
  bool has_int64_ = false;
};

}  // namespace shaderprobe::layer
