#pragma once

#include "capture/layer/device.h"
#include "capture/loader_chain.h"

namespace shaderprobe::layer {

/// The state of the device that a device, queue or command buffer belongs to.
Device& device_of(const void* handle);
/// The one that RenderDoc replays on, or null.
Device* newest_device();

/// The functions that follow objects, a command buffer's state, its work, and queues.
std::span<const loader::Intercept> object_intercepts();
std::span<const loader::Intercept> command_intercepts();
std::span<const loader::Intercept> work_intercepts();
std::span<const loader::Intercept> queue_intercepts();

}  // namespace shaderprobe::layer
