#pragma once

#include "capture/layer/device.h"
#include "capture/loader_chain.h"

namespace shaderprobe::layer {

/// The state of the device that a device, queue or command buffer belongs to.
Device& device_of(const void* handle);
/// The one that RenderDoc replays on, or null.
Device* newest_device();

/// Lets `note` see the command buffer's recording, if it is followed, and returns the next layer.
template <class Note>
const DeviceFunctions& follow(VkCommandBuffer commands, const Note& note) {
  Device& device = device_of(commands);
  const std::lock_guard lock(device.mutex);
  if (Recording* recording = device.recording(commands)) note(device, *recording);
  return device.vk;
}

/// The functions that follow objects, pipelines, a command buffer's state, its descriptors, its
/// work, and queues.
std::span<const loader::Intercept> object_intercepts();
std::span<const loader::Intercept> pipeline_intercepts();
std::span<const loader::Intercept> command_intercepts();
std::span<const loader::Intercept> descriptor_intercepts();
std::span<const loader::Intercept> work_intercepts();
std::span<const loader::Intercept> queue_intercepts();

/// For a command that none of those tables has: a stand-in if its name says that it bears on
/// probes, or else null.
PFN_vkVoidFunction forwarded_command(std::string_view name);

}  // namespace shaderprobe::layer
