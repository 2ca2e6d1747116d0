#pragma once

#include <filesystem>

namespace shaderprobe::launch {

/// The name under which RenderDoc registers itself with the Vulkan loader.
inline constexpr const char* kRenderDocLayer = "VK_LAYER_RENDERDOC_Capture";

/// Writes a manifest for the Vulkan layer in `library`, under a folder that can go in
/// XDG_CONFIG_DIRS. The layer has a name of our own, because loaders differ on which of several
/// with one name they take. The caller must turn off the one that is registered.
void write_renderdoc_manifest(const std::filesystem::path& folder,
                              const std::filesystem::path& library);

}  // namespace shaderprobe::launch
