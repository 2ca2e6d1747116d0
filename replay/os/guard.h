#pragma once

#include <filesystem>

#include "replay/os/process.h"

namespace shaderprobe::os {

/// Preloads capture/guard/, so that any RenderDoc in the child opens no port, and keeps its
/// settings and its cache under `home`.
void guard_renderdoc(Launch& launch, const std::filesystem::path& home);

}  // namespace shaderprobe::os
