#pragma once

#include "replay/session/worker.h"
#include "replay/target/event.h"

namespace shaderprobe {

/// RenderDoc's name for the API.
inline constexpr std::string_view kVulkan = "Vulkan";

/// Throws InputError if the file is missing or is plainly no capture. Needs no worker.
void check_capture_file(const std::filesystem::path& path);

/// Has the worker load a capture, and returns its events. RenderDoc's refusals become errors that
/// name the file and say what to do.
std::vector<Event> open_capture(Worker& worker, const std::filesystem::path& path,
                                std::string* api = nullptr);

}  // namespace shaderprobe
