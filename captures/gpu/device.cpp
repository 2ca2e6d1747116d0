#include "captures/gpu/device.h"

#include <algorithm>
#include <stdexcept>

#include "captures/gpu/commands.h"

namespace shaderprobe::gpu {
namespace {

int preference(VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(device, &properties);
  if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return 2;
  return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? 0 : 1;
}

uint32_t general_queue_family(VkPhysicalDevice device) {
  constexpr VkQueueFlags kWanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  for (uint32_t family = 0; family < count; ++family) {
    if ((families[family].queueFlags & kWanted) == kWanted) return family;
  }
  throw std::runtime_error("the Vulkan device has no queue for both graphics and compute");
}

}  // namespace

void check(VkResult result, const char* action) {
  if (result >= VK_SUCCESS) return;
  throw std::runtime_error(std::string("Vulkan could not ") + action + " (VkResult " +
                           std::to_string(result) + ")");
}

void Cleanups::unwind_to(size_t size) {
  for (; stack_.size() > size; stack_.pop_back()) stack_.back()();
}

Device::Device(const DeviceOptions& options) {
  create_instance(options.bare);
  choose_physical_device();
  const uint32_t family = general_queue_family(physical_);
  create_device(options, family);
  vkGetDeviceQueue(device_, family, 0, &queue_);
  pool_ = make(vkCreateCommandPool, vkDestroyCommandPool,
               {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family});
}

void Device::create_instance(bool bare) {
  static const VkResult loaded = volkInitialize();
  check(loaded, "find its loader, libvulkan.so.1");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "shaderprobe",
                                      .apiVersion = bare ? VK_API_VERSION_1_0 : VK_API_VERSION_1_3};
  // The loader itself provides this extension.
  const char* const debug_utils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &debug_utils};
  check(vkCreateInstance(&info, nullptr, &instance_), "create an instance; is a driver installed?");
  // Not volkLoadDevice: these functions dispatch on their handle, so they serve every device.
  volkLoadInstance(instance_);
  cleanups_.add([instance = instance_] { vkDestroyInstance(instance, nullptr); });
}

void Device::choose_physical_device() {
  uint32_t count = 0;
  check(vkEnumeratePhysicalDevices(instance_, &count, nullptr), "list its devices");
  if (count == 0) throw std::runtime_error("there is no Vulkan device");
  std::vector<VkPhysicalDevice> all(count);
  check(vkEnumeratePhysicalDevices(instance_, &count, all.data()), "list its devices");
  physical_ = *std::max_element(all.begin(), all.end(),
                                [](auto a, auto b) { return preference(a) < preference(b); });
  vkGetPhysicalDeviceProperties(physical_, &properties_);
}

void Device::create_device(const DeviceOptions& options, uint32_t family) {
  void* chain = options.feature_chain;
  if (!options.bare) chain = choose_features(physical_, features_, chain);
  std::vector<const char*>& extensions = features_.extensions;
  extensions.insert(extensions.end(), options.extensions.begin(), options.extensions.end());
  if (options.mesh_shaders) chain = add_mesh_shaders(physical_, features_, chain);
  if (options.ray_tracing) chain = add_ray_tracing(physical_, features_, chain);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = chain,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data(),
                                .pEnabledFeatures = &features_.core};
  check(vkCreateDevice(physical_, &info, nullptr, &device_), "create a device");
  cleanups_.add([device = device_] { vkDestroyDevice(device, nullptr); });
}

VkCommandBuffer Device::record(VkCommandBufferLevel level, const VkCommandBufferBeginInfo& begin,
                               const Commands& commands) {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_,
                                         .level = level,
                                         .commandBufferCount = 1};
  VkCommandBuffer cmd = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(device_, &info, &cmd), "allocate a command buffer");
  check(vkBeginCommandBuffer(cmd, &begin), "begin a command buffer");
  commands(cmd);
  check(vkEndCommandBuffer(cmd), "end a command buffer");
  return cmd;
}

VkCommandBuffer Device::record(const Commands& commands) {
  return record(VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                 .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT},
                [&](VkCommandBuffer cmd) {
                  commands(cmd);
                  barrier(cmd);
                });
}

VkCommandBuffer Device::record_secondary(const Commands& commands) {
  const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  return record(VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                 .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                 .pInheritanceInfo = &nothing},
                commands);
}

void Device::submit(const std::vector<VkCommandBuffer>& buffers) {
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = static_cast<uint32_t>(buffers.size()),
                          .pCommandBuffers = buffers.data()};
  check(vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "submit");
  check(vkQueueWaitIdle(queue_), "finish the submitted work");
}

void Device::submit(const Commands& commands) {
  VkCommandBuffer cmd = record(commands);
  submit(std::vector{cmd});
  vkFreeCommandBuffers(device_, pool_, 1, &cmd);
}

VkDeviceMemory Device::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties,
                                const void* chain) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical_, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) == 0) continue;
    if ((memory.memoryTypes[type].propertyFlags & properties) != properties) continue;
    return make(vkAllocateMemory, vkFreeMemory,
                {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, chain, needs.size, type});
  }
  throw std::runtime_error("the Vulkan device has no memory of the kind needed");
}

void Device::set_name(VkObjectType type, uint64_t object, const std::string& text) const {
  if (text.empty()) return;
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                           nullptr, type, object, text.c_str()};
  check(vkSetDebugUtilsObjectNameEXT(device_, &info), "name an object");
}

}  // namespace shaderprobe::gpu
