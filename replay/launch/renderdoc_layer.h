#pragma once

#include <filesystem>

namespace shaderprobe::launch {

/// Writes a manifest for the Vulkan layer in `library`, under a folder that can go in
/// XDG_CONFIG_DIRS. Of several layers with one name the loader takes the first that it finds, so
/// this one hides any RenderDoc that is registered.
void write_renderdoc_manifest(const std::filesystem::path& folder,
                              const std::filesystem::path& library);

}  // namespace shaderprobe::launch
