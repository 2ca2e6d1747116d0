#pragma once

#include <memory>

#include "capture/layer/chain_copy.h"
#include "capture/layer/control.h"
#include "capture/layer/dispatch.h"
#include "capture/layer/gpu_buffer.h"

namespace shaderprobe::layer {

/// A device's create info with the features that probes need, where the device has them.
///
/// Vulkan forbids naming a feature twice, so structs that the chain already has are changed, in a
/// copy of it.
class ProbeFeatures {
 public:
  ProbeFeatures(const InstanceFunctions& vk, VkPhysicalDevice physical,
                const VkDeviceCreateInfo& original);
  ProbeFeatures(const ProbeFeatures&) = delete;

  const VkDeviceCreateInfo& create_info() const { return info_; }
  const DeviceReport& report() const { return report_; }
  const DeviceLimits& limits() const { return limits_; }

 private:
  bool has_extension(std::string_view name) const;
  bool is_enabled(std::string_view extension) const;
  void enable_extension(const char* name);
  static bool enable(VkBool32 supported, const VkBool32& field);
  template <class Struct>
  const Struct& chained(VkStructureType type);
  template <class Struct>
  Struct query(VkStructureType type, const char* extension) const;

  void enable_core();
  void enable_extended();
  void enable_device_scope();
  void describe();

  const InstanceFunctions& vk_;
  VkPhysicalDevice physical_;
  VkDeviceCreateInfo info_;
  ChainCopy chain_;
  DeviceReport report_;
  DeviceLimits limits_{};
  std::vector<VkExtensionProperties> available_;
  std::vector<const char*> extensions_;
  VkPhysicalDeviceFeatures core_{};
  std::vector<std::shared_ptr<void>> added_;
  bool has_int64_ = false;
};

}  // namespace shaderprobe::layer
