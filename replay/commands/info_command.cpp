#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/session/devices.h"
#include "replay/session/opengl_info.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct InfoCommand {};

void declare(OptionKit& kit, InfoCommand&) {
  kit.add_worker_options();
}

Json device_to_json(const DeviceInfo& device, size_t index) {
  Json json = {{"index", index},
               {"name", device.name},
               {"type", device.type},
               {"api_version", device.api_version}};
  if (!device.driver.empty()) json["driver"] = device.driver;
  if (!device.problem.empty()) json["problem"] = device.problem;
  for (const DeviceInfo::Feature& feature : device.features) json[feature.key] = feature.present;
  return json;
}

/// Starts a worker, as a replay would, to see what it finds.
void add_worker(Json& json, const Common& common) {
  Json& renderdoc = json["renderdoc"];
  Json& layer = json["layer"];
  layer = {{"path", layer_library()}, {"loads", false}};
  try {
    Common without_device = common;
    without_device.device.clear();
    Worker worker(session_options(without_device).worker);
    const RenderDocHost& host = worker.host();
    renderdoc.update({{"version", host.version},
                      {"module", host.module},
                      {"library", host.library},
                      {"host", host.program},
                      {"python", host.python},
                      {"in_qrenderdoc", host.is_qrenderdoc}});
    worker.call("load_layer", {}, "loading the layer");
    layer["loads"] = true;
  } catch (const ReplayError& error) {
    const bool has_worker = renderdoc.contains("version");
    (has_worker ? layer : renderdoc)["problem"] = error.what();
    if (!has_worker) layer["problem"] = "not tried, as there is no RenderDoc to load it";
  }
  // As in capturing_library, but without a second worker.
  const auto release = library_in_release(chosen_renderdoc(common.renderdoc));
  const std::string library = release ? release->string() : renderdoc.value("library", "");
  if (!library.empty()) renderdoc["captures_with"] = library;
}

Json opengl_to_json(const OpenGlInfo& info) {
  if (!info.problem.empty()) return {{"api", info.api}, {"problem", info.problem}};
  return {{"api", info.api},
          {"renderer", info.renderer},
          {"version", info.version},
          {"clock", info.has_clock}};
}

void line(const std::string& label, const std::string& text) {
  std::cout << fmt::format("{:<11}{}\n", label, printable(text));
}

void write_text(const Json& json, const VulkanInfo& vulkan, const std::string& chosen) {
  const Json& renderdoc = json["renderdoc"];
  const auto text = [&](const char* key) { return renderdoc.value(key, ""); };
  std::cout << "shaderprobe " SHADERPROBE_VERSION "\n";
  line("Replaying",
       renderdoc.value("problem", fmt::format("RenderDoc {}, in {} (Python {})", text("version"),
                                              text("host"), text("python"))));
  line("Capturing",
       renderdoc.value("captures_with", vulkan.has_renderdoc_layer
                                            ? "the RenderDoc whose Vulkan layer is registered"
                                            : "not possible: no RenderDoc was found"));
  line("Our layer", json["layer"].value("problem", layer_library().string()));
  if (!vulkan.loader_version.empty()) line("Vulkan", "loader " + vulkan.loader_version);
  if (!vulkan.problem.empty()) line("Vulkan", vulkan.problem);
  for (const Json& each : json["opengl"]) {
    line(each["api"],
         each.value(
             "problem",
             fmt::format("{}, {}{}", each.value("renderer", ""), each.value("version", ""),
                         each.value("clock", false) ? "" : "; no clock, so costs are counts")));
  }
  for (size_t index = 0; index < vulkan.devices.size(); ++index) {
    const DeviceInfo& device = vulkan.devices[index];
    if (!chosen.empty() && device.identity != chosen) continue;
    std::cout << '\n';
    line(fmt::format("Device {}", index),
         fmt::format("{} ({}), Vulkan {}", device.name, device.type, device.api_version));
    if (!device.driver.empty()) line("", device.driver);
    if (!device.problem.empty()) line("", "cannot be used: " + device.problem);
    if (device.type == "cpu")
      line("", "its counts are exact, but its times say nothing about a GPU");
    for (const DeviceInfo::Feature& feature : device.features) {
      std::string name = feature.key;
      std::ranges::replace(name, '_', ' ');
      line("", fmt::format("{:<17}{}", name, feature.present ? "yes" : "no: " + feature.without));
    }
  }
}

int execute(Context& context, const InfoCommand&) {
  const Common& common = context.common;
  const std::string chosen = common.device.empty() ? "" : find_device(common.device);
  const VulkanInfo vulkan = query_vulkan();
  Json json = {{"format", kJsonFormat}, {"version", SHADERPROBE_VERSION}};
  json["renderdoc"] = {{"capture_layer", vulkan.has_renderdoc_layer}};
  json["layer"] = json["vulkan"] = Json::object();
  json["devices"] = Json::array();
  add_worker(json, common);
  for (const OpenGlInfo& each : query_opengl()) json["opengl"].push_back(opengl_to_json(each));
  if (!vulkan.loader_version.empty()) json["vulkan"]["loader_version"] = vulkan.loader_version;
  if (!vulkan.problem.empty()) json["vulkan"]["problem"] = vulkan.problem;
  for (size_t index = 0; index < vulkan.devices.size(); ++index) {
    if (chosen.empty() || vulkan.devices[index].identity == chosen) {
      json["devices"].push_back(device_to_json(vulkan.devices[index], index));
    }
  }
  if (common.json) {
    print_json(json);
  } else {
    write_text(json, vulkan, chosen);
  }
  return kSuccess;
}

const Registered kInfoCommand(
    10, {.name = "info",
         .help = "Show what works on this machine, and why not",
         .serving = Serving::InChild,
         .result = R"({"version": "string", "renderdoc": "object", "layer": "object",
      "vulkan": "object", "devices": ["object"], "opengl": ["object"]})",
         .declare = declared<InfoCommand>});

}  // namespace
}  // namespace shaderprobe::cli
