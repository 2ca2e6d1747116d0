#include "replay/launch/renderdoc_layer.h"

#include <nlohmann/json.hpp>

#include "replay/os/files.h"

namespace shaderprobe::launch {

void write_renderdoc_manifest(const std::filesystem::path& folder,
                              const std::filesystem::path& library) {
  const std::string name = kRenderDocLayer;
  nlohmann::json layer = {{"name", "VK_LAYER_SHADERPROBE_renderdoc"},
                          {"type", "GLOBAL"},
                          {"library_path", library},
                          {"api_version", "1.4.0"},
                          {"implementation_version", "1"},
                          {"description", "RenderDoc, for shaderprobe capture"}};
  for (const char* function :
       {"GetInstanceProcAddr", "GetDeviceProcAddr", "NegotiateLoaderLayerInterfaceVersion"})
    layer["functions"][std::string("vk") + function] = name + function;
  layer["pre_instance_functions"]["vkEnumerateInstanceExtensionProperties"] =
      name + "EnumerateInstanceExtensionProperties";
  const auto extension = [](const char* called, const char* version) {
    return nlohmann::json{{"name", called}, {"spec_version", version}};
  };
  layer["instance_extensions"].push_back(extension("VK_EXT_debug_utils", "1"));
  layer["device_extensions"] = {extension("VK_EXT_debug_marker", "4"),
                                extension("VK_EXT_tooling_info", "1")};
  layer["enable_environment"]["ENABLE_VULKAN_RENDERDOC_CAPTURE"] = "1";
  layer["disable_environment"]["SHADERPROBE_NO_TRIGGER"] = "1";

  const std::filesystem::path manifests = folder / "vulkan/implicit_layer.d";
  std::filesystem::create_directories(manifests);
  os::write_atomically(manifests / "renderdoc.json", [&](std::ostream& out) {
    out << nlohmann::json{{"file_format_version", "1.1.2"}, {"layer", layer}};
  });
}

}  // namespace shaderprobe::launch
