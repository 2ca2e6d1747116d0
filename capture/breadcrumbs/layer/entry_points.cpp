// The layer's place in the loader's chain, and the making of its instances and devices.

#include <unistd.h>

#include <set>

#include "capture/breadcrumbs/layer/device.h"
#include "capture/breadcrumbs/layer/settings.h"

namespace shaderprobe::breadcrumbs {
namespace {

using loader::enables;

struct Instance {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr get_function;
  InstanceFunctions functions;
  PFN_vkDestroyInstance destroy;
  PFN_vkGetPhysicalDeviceProperties2 get_properties2;
};

/// Stops the watchdogs of devices that the program never destroys, before the driver's own exit
/// handlers can take the markers' memory away.
class ExitGuard {
 public:
  static ExitGuard& get() {
    static auto* const guard = [] {
      std::atexit([] { get().stop_all(); });
      return new ExitGuard;
    }();
    return *guard;
  }

  void add(Tracker* tracker) {
    const std::lock_guard lock(mutex_);
    trackers_.insert(tracker);
  }

  void remove(Tracker* tracker) {
    const std::lock_guard lock(mutex_);
    trackers_.erase(tracker);
  }

 private:
  void stop_all() {
    // A forked child has none of the threads.
    if (getpid() != process_) return;
    const std::lock_guard lock(mutex_);
    for (Tracker* tracker : trackers_) tracker->stop();
  }

  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::set<Tracker*> trackers_;
};

// Never destroyed, since programs release Vulkan from their own static destructors.
auto& instances = *new loader::DispatchMap<Instance>;
auto& devices = *new loader::DispatchMap<Device>;

/// A device's create info with our extensions, where the device has them.
class ExtendedInfo {
 public:
  /// Notes in `access` what may be used.
  ExtendedInfo(const VkDeviceCreateInfo& original, DeviceAccess& access)
      : info_(original),
        available_(available_extensions(access)),
        names_(original.ppEnabledExtensionNames,
               original.ppEnabledExtensionNames + original.enabledExtensionCount) {
    access.draws_per_end_marker = settings().every_draw ? 1 : 16;
    access.buffer_markers = !settings().core_only && enable(VK_AMD_BUFFER_MARKER_EXTENSION_NAME);
    if (access.get_properties2 != nullptr) {
      access.device_fault =
          enable(VK_EXT_DEVICE_FAULT_EXTENSION_NAME, fault_, &decltype(fault_)::deviceFault);
      access.coherent_memory = enable(VK_AMD_DEVICE_COHERENT_MEMORY_EXTENSION_NAME, coherent_,
                                      &decltype(coherent_)::deviceCoherentMemory);
    }
    info_.ppEnabledExtensionNames = names_.data();
    info_.enabledExtensionCount = names_.size();
    access.extensions.assign(names_.begin(), names_.end());
  }
  ExtendedInfo(const ExtendedInfo&) = delete;

  const VkDeviceCreateInfo* get() const { return &info_; }

 private:
  bool enable(const char* name) {
    if (std::ranges::count(available_, name) == 0) return false;
    if (!enables(info_, name)) names_.push_back(name);
    return true;
  }

  /// Vulkan forbids a second copy of a feature's struct, so the program's own choice stands.
  template <class Features>
  bool enable(const char* name, Features& own, VkBool32 Features::*feature) {
    const auto* chosen = layer::find_in_chain<Features>(info_.pNext, own.sType);
    if ((chosen != nullptr && chosen->*feature == VK_FALSE) || !enable(name)) return false;
    if (chosen == nullptr) own.pNext = const_cast<void*>(std::exchange(info_.pNext, &own));
    return true;
  }

  VkDeviceCreateInfo info_;
  std::vector<std::string> available_;
  std::vector<const char*> names_;
  VkPhysicalDeviceFaultFeaturesEXT fault_{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FAULT_FEATURES_EXT, .deviceFault = VK_TRUE};
  VkPhysicalDeviceCoherentMemoryFeaturesAMD coherent_{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COHERENT_MEMORY_FEATURES_AMD,
      .deviceCoherentMemory = VK_TRUE};
};

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) {
  const VkLayerInstanceLink* link = loader::take_link(*info);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetInstanceProcAddr get = link->pfnNextGetInstanceProcAddr;
  const VkResult result = loader::create_next_instance(*link, info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  Instance& instance =
      instances.add(*handle, std::make_unique<Instance>(Instance{*handle, get, {get, *handle}}));
  loader::load(instance.destroy, get, *handle, "vkDestroyInstance");
  if (enables(*info, VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME)) {
    loader::load(instance.get_properties2, get, *handle, "vkGetPhysicalDeviceProperties2KHR");
  } else if (info->pApplicationInfo != nullptr &&
             info->pApplicationInfo->apiVersion >= VK_API_VERSION_1_1) {
    loader::load(instance.get_properties2, get, *handle, "vkGetPhysicalDeviceProperties2");
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle,
                                            const VkAllocationCallbacks* allocator) {
  if (const auto instance = instances.take(handle)) instance->destroy(handle, allocator);
}

Next load_functions(PFN_vkGetDeviceProcAddr get, VkDevice handle) {
  Next next;
#define SHADERPROBE_LOAD(name) loader::load(next.name, get, handle, "vk" #name);
#define SHADERPROBE_LOAD_COMMAND(name, kind) SHADERPROBE_LOAD(Cmd##name)
  SHADERPROBE_MARKED_COMMANDS(SHADERPROBE_LOAD_COMMAND)
  SHADERPROBE_OBSERVED_FUNCTIONS(SHADERPROBE_LOAD)
  SHADERPROBE_OTHER_FUNCTIONS(SHADERPROBE_LOAD)
#undef SHADERPROBE_LOAD_COMMAND
#undef SHADERPROBE_LOAD
  return next;
}

void start_tracking(Device& device, DeviceAccess access, const VkDeviceCreateInfo& info) {
  device.dry_run = settings().dry_run;
  Options options = settings().options;
  options.submissions_are_frames |= !enables(info, VK_KHR_SWAPCHAIN_EXTENSION_NAME);
  device.tracker = std::make_unique<Tracker>(std::move(access), options, publish);
  ExitGuard::get().add(device.tracker.get());
  announce_device();
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* handle) {
  const Instance* instance = instances.find(physical);
  const VkLayerDeviceLink* link = loader::take_link(*info);
  if (instance == nullptr || link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  DeviceAccess access{.physical = physical,
                      .instance = instance->functions,
                      .get_device_function = link->pfnNextGetDeviceProcAddr,
                      .get_properties2 = instance->get_properties2,
                      .set_loader_data = loader::loader_data_setter(*info)};
  const auto create = [&](const VkDeviceCreateInfo* wanted) {
    return loader::create_next_device(*link, instance->handle, physical, wanted, allocator, handle);
  };
  const VkResult result =
      settings().enabled ? create(ExtendedInfo(*info, access).get()) : create(info);
  if (result != VK_SUCCESS) return result;
  access.device = *handle;
  Device& device = devices.add(*handle, std::make_unique<Device>());
  device.get_function = access.get_device_function;
  device.next = load_functions(device.get_function, *handle);
  if (settings().enabled) start_tracking(device, std::move(access), *info);
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  const std::unique_ptr<Device> device = devices.take(handle);
  if (!device) return;
  if (device->tracker) ExitGuard::get().remove(device->tracker.get());
  forget_cached_command_buffers();
  device->tracker.reset();
  device->next.DestroyDevice(handle, allocator);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char* name);

PFN_vkVoidFunction intercept(PFN_vkVoidFunction next, std::string_view name) {
  static const std::array<loader::Intercept, 2> always{
      {{"vkGetDeviceProcAddr", get_device_function}, {"vkDestroyDevice", destroy_device}}};
  next = loader::intercept_or(next, always, name);
  if (!settings().enabled) return next;
  for (const auto table : {command_intercepts(), object_intercepts(), queue_intercepts()}) {
    next = loader::intercept_or(next, table, name);
  }
  return next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char* name) {
  const Device* device = devices.find(handle);
  return device != nullptr ? intercept(device->get_function(handle, name), name) : nullptr;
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
  return instance != nullptr ? intercept(instance->get_function(handle, name), name) : nullptr;
}

}  // namespace

Device& device_of(const void* handle) {
  return *devices.find(handle);
}

}  // namespace shaderprobe::breadcrumbs

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  using namespace shaderprobe;
  return loader::negotiate(interface, breadcrumbs::get_instance_function,
                           breadcrumbs::get_device_function);
}
