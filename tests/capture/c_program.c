/* Uses the hook from C, and prints each status with its reason.
 * Usage: capture-test-c absent|no-device|device PATH */

#include <shaderprobe/capture.h>
#include <stdio.h>
#include <string.h>
#include <volk.h>

static void show(const char* call, ShaderprobeStatus status) {
  printf("%s %d %s\n", call, (int)status, shaderprobe_last_error());
}

static void on_written(const char* path, void* user_data) {
  printf("%s %s\n", (const char*)user_data, path);
}

static VkResult create_device(VkInstance* instance, VkDevice* device) {
  const VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo device_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                          .queueCreateInfoCount = 1,
                                          .pQueueCreateInfos = &queue};
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  uint32_t count = 1;
  if (volkInitialize() != VK_SUCCESS ||
      vkCreateInstance(&instance_info, NULL, instance) != VK_SUCCESS) {
    return VK_ERROR_INITIALIZATION_FAILED;
  }
  volkLoadInstance(*instance);
  vkEnumeratePhysicalDevices(*instance, &count, &physical);
  return vkCreateDevice(physical, &device_info, NULL, device);
}

int main(int argc, char** argv) {
  ShaderprobeCaptureOptions options = SHADERPROBE_CAPTURE_OPTIONS_INIT;
  VkInstance instance = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  if (argc != 3) return 2;
  options.path = argv[2];
  options.comments = "from C";
  options.on_written = on_written;
  options.user_data = "wrote";

  show("load", shaderprobe_load_renderdoc(strcmp(argv[1], "absent") == 0 ? "/none/x.so" : NULL));
  if (strcmp(argv[1], "device") == 0 && create_device(&instance, &device) != VK_SUCCESS) return 1;
  show("begin", shaderprobe_begin_capture(&options));
  show("end", shaderprobe_end_capture());
  show("frame", shaderprobe_end_frame());
  if (device != VK_NULL_HANDLE) {
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
  }
  return 0;
}
