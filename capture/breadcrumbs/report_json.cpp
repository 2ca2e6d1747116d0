#include <cstring>
#include <nlohmann/json.hpp>

#include "capture/breadcrumbs/report.h"

namespace shaderprobe::breadcrumbs {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;
constexpr std::array<std::string_view, 4> kReasonNames = {"timeout", "device-lost", "frame",
                                                          "request"};

std::string dump(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Json device_json(const Gpu& gpu, Detail detail) {
  const VkPhysicalDeviceProperties& properties = gpu.properties;
  Json json = {{"name", std::string(properties.deviceName)},
               {"vulkan", version_text(properties.apiVersion)}};
  if (!gpu.driver.empty()) json["driver"] = gpu.driver;
  if (detail != Detail::kFull) return json;
  json["vendor_id"] = properties.vendorID;
  json["device_id"] = properties.deviceID;
  json["driver_version"] = properties.driverVersion;
  for (const VkQueueFamilyProperties& family : gpu.families) {
    json["queue_families"].push_back(
        {{"queues", family.queueCount}, {"abilities", queue_abilities(family.queueFlags)}});
  }
  for (const VkMemoryHeap& heap : std::span(gpu.memory.memoryHeaps, gpu.memory.memoryHeapCount)) {
    json["heaps"].push_back(
        {{"bytes", heap.size},
         {"device_local", (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0}});
  }
  if (!gpu.extensions.empty()) json["extensions"] = gpu.extensions;
  return json;
}

Json fault_json(const Fault& fault) {
  Json json = {
      {"description", fault.description}, {"addresses", Json::array()}, {"vendor", Json::array()}};
  for (const VkDeviceFaultAddressInfoEXT& address : fault.addresses) {
    json["addresses"].push_back({{"kind", address_kind(address.addressType)},
                                 {"address", hex(address.reportedAddress)},
                                 {"precision", address.addressPrecision}});
  }
  for (const VkDeviceFaultVendorInfoEXT& info : fault.vendor) {
    const std::string text(info.description, strnlen(info.description, sizeof info.description));
    json["vendor"].push_back({{"description", text},
                              {"code", hex(info.vendorFaultCode)},
                              {"data", hex(info.vendorFaultData)}});
  }
  return json;
}

void add_labels(Json& json, const Submission& submission) {
  json["open_labels"] = submission.open_labels;
  json["inserted_labels"] = submission.inserted_labels;
  json["last_label"] = submission.last_label ? Json(*submission.last_label) : Json();
}

class JsonWriter {
 public:
  explicit JsonWriter(const Report& report) : report_(report), options_(report.options) {}

  Json write() {
    Json json = {{"format", kFormat},
                 {"reason", kReasonNames[static_cast<size_t>(report_.reason)]},
                 {"summary", report_.summary},
                 {"markers", report_.gpu.buffer_markers ? "buffer-marker" : "core"},
                 {"precision", precision(report_.gpu)}};
    if (options_.device_detail != Detail::kNone) {
      json["device"] = device_json(report_.gpu, options_.device_detail);
    }
    if (report_.fault) json["fault"] = fault_json(*report_.fault);
    json["dropped_submissions"] = report_.dropped_submissions;
    json["in_flight"] = Json::array();
    for (const Path& path : innermost_in_flight(report_.frames)) {
      json["in_flight"].push_back(located(path));
    }
    json["frames"] = trees(report_.frames);
    json["pipelines"] = std::move(pipelines_);
    return json;
  }

 private:
  Json fields(const Node& node) {
    Json json = {{"kind", kKindNames[static_cast<size_t>(node.kind)]},
                 {"state", kStateNames[static_cast<size_t>(node.state)]}};
    if (node.number) json["number"] = *node.number;
    if (!node.name.empty()) json["name"] = node.name;
    if (node.handle != 0) json["handle"] = hex(node.handle);
    if (!node.arguments.empty()) json["arguments"] = node.arguments;
    if (!node.note.empty()) json["after_label"] = node.note;
    if (node.ordinals > 0 && node.is_command()) json["ordinal"] = node.first_ordinal;
    if (node.ordinals > 0 && !node.is_command()) {
      json["ordinals"] = {node.first_ordinal, node.first_ordinal + node.ordinals - 1};
    }
    if (!node.is_command()) json["commands"] = node.commands;
    if (node.pipeline && options_.pipeline_detail != Detail::kNone) {
      json["pipeline"] = index_of(*node.pipeline);
    }
    if (node.submission != nullptr) add_labels(json, *node.submission);
    return json;
  }

  Json trees(const std::vector<Node>& nodes) {
    Json list = Json::array();
    for (const Node& node : nodes) {
      Json json = fields(node);
      if (!node.is_command() && options_.expands(node.state)) {
        json["children"] = trees(node.children);
      }
      list.push_back(std::move(json));
    }
    return list;
  }

  Json located(const Path& path) {
    Json json = fields(*path.back());
    Json titles = Json::array();
    for (const Node* node : path) {
      if (node->number)
        json[std::string(kKindNames[static_cast<size_t>(node->kind)])] = *node->number;
      if (node->submission != nullptr) add_labels(json, *node->submission);
      titles.push_back(title(*node));
    }
    json["path"] = std::move(titles);
    return json;
  }

  Json named(const Object& object) const {
    Json json = Json::object();
    if (std::string name = report_.objects.name(object); !name.empty()) json["name"] = name;
    if (object.handle != 0) json["handle"] = hex(object.handle);
    return json;
  }

  Json shader(const Stage& stage) const {
    Json json = named(*stage.shader);
    json["stage"] = stage_name(stage.stage);
    if (options_.pipeline_detail != Detail::kFull) return json;
    if (!stage.entry.empty()) json["entry"] = stage.entry;
    if (stage.shader->code_bytes > 0) {
      json["bytes"] = stage.shader->code_bytes;
      json["fnv1a"] = hex(stage.shader->code_hash);
    }
    return json;
  }

  size_t index_of(const Object& pipeline) {
    const auto [found, added] = indices_.try_emplace(&pipeline, indices_.size());
    if (added) {
      Json json = named(pipeline);
      json["shaders"] = Json::array();
      for (const Stage& stage : pipeline.stages) json["shaders"].push_back(shader(stage));
      pipelines_.push_back(std::move(json));
    }
    return found->second;
  }

  const Report& report_;
  const Options& options_;
  Json pipelines_ = Json::array();
  std::unordered_map<const Object*, size_t> indices_;
};

}  // namespace

std::string Report::json() const {
  return dump(JsonWriter(*this).write());
}

std::string json_string(std::string_view text) {
  return dump(Json(text));
}

}  // namespace shaderprobe::breadcrumbs
