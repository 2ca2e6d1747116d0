#include <algorithm>
#include <cstring>

#include "capture/breadcrumbs/report.h"

namespace shaderprobe::breadcrumbs {
namespace {

constexpr std::array<std::string_view, 4> kTags = {"[finished]    ", "[IN FLIGHT]   ",
                                                   "[not started] ", "[unknown]     "};
/// The tree shows the rest.
constexpr size_t kHeadlines = 5;

std::string counted(uint64_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string quoted_name(const std::string& name) {
  return "\"" + name + "\"";
}

class TextWriter {
 public:
  explicit TextWriter(const Report& report) : report_(report), options_(report.options) {}

  std::string write() {
    line(report_.summary);
    headlines();
    if (report_.fault) fault(*report_.fault);
    if (options_.device_detail != Detail::kNone) device(report_.gpu);
    line(std::string("Markers: ") +
         (report_.gpu.buffer_markers ? "VK_AMD_buffer_marker" : "core Vulkan"));
    line("Precision: " + std::string(precision(report_.gpu)));
    if (report_.dropped_submissions > 0) {
      line("Dropped from long frames: " + counted(report_.dropped_submissions, "submission"));
    }
    line("");
    if (report_.frames.empty()) line("Nothing was submitted.");
    for (const Node& frame : report_.frames) tree(frame, 0);
    if (!pipelines_.empty()) line("");
    for (const Object* pipeline : pipelines_) describe(*pipeline);
    return std::move(text_);
  }

 private:
  void line(const std::string& text) { text_ += escape_controls(text) + "\n"; }

  void row(State state, size_t depth, const std::string& text) {
    line(std::string(kTags[static_cast<size_t>(state)]) + std::string(2 * depth, ' ') + text);
  }

  void headlines() {
    const std::vector<Path> paths = innermost_in_flight(report_.frames);
    if (paths.empty() && report_.reason <= Reason::kDeviceLost) {
      line("The markers show no command in flight.");
    }
    for (size_t i = 0; i < std::min(paths.size(), kHeadlines); ++i) {
      std::string text;
      for (const Node* node : paths[i]) text += (text.empty() ? "" : " > ") + title(*node);
      line("In flight: " + text + pipeline_of(*paths[i].back()));
    }
    if (paths.size() > kHeadlines) {
      line("In flight: " + std::to_string(paths.size() - kHeadlines) + " more");
    }
  }

  void fault(const Fault& fault) {
    line("Fault: " + fault.description);
    for (const VkDeviceFaultAddressInfoEXT& address : fault.addresses) {
      line("  " + std::string(address_kind(address.addressType)) + " at " +
           hex(address.reportedAddress) + ", to within " +
           counted(address.addressPrecision, "byte"));
    }
    for (const VkDeviceFaultVendorInfoEXT& info : fault.vendor) {
      line("  " +
           std::string(info.description, strnlen(info.description, sizeof info.description)) +
           ": code " + hex(info.vendorFaultCode) + ", data " + hex(info.vendorFaultData));
    }
  }

  void device(const Gpu& gpu) {
    const VkPhysicalDeviceProperties& properties = gpu.properties;
    line(std::string("Device: ") + properties.deviceName + ", Vulkan " +
         version_text(properties.apiVersion) + (gpu.driver.empty() ? "" : ", " + gpu.driver));
    if (options_.device_detail != Detail::kFull) return;
    line("  vendor " + hex(properties.vendorID) + ", device " + hex(properties.deviceID) +
         ", driver version " + hex(properties.driverVersion));
    for (size_t i = 0; i < gpu.families.size(); ++i) {
      line("  queue family " + std::to_string(i) + ": " +
           counted(gpu.families[i].queueCount, "queue") + ", " +
           queue_abilities(gpu.families[i].queueFlags));
    }
    for (uint32_t i = 0; i < gpu.memory.memoryHeapCount; ++i) {
      const VkMemoryHeap& heap = gpu.memory.memoryHeaps[i];
      line("  heap " + std::to_string(i) + ": " + std::to_string(heap.size >> 20) + " MiB" +
           ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0 ? ", device-local" : ""));
    }
    for (const std::string& extension : gpu.extensions) line("  enabled: " + extension);
  }

  std::string name_of(const Object& object) const {
    const std::string name = report_.objects.name(object);
    if (!name.empty()) return quoted_name(name);
    return object.handle != 0 ? hex(object.handle) : "unnamed";
  }

  std::string pipeline_of(const Node& node) {
    if (!node.pipeline || options_.pipeline_detail == Detail::kNone) return {};
    if (std::ranges::count(pipelines_, node.pipeline.get()) == 0) {
      pipelines_.push_back(node.pipeline.get());
    }
    return ", pipeline " + name_of(*node.pipeline);
  }

  void describe(const Object& pipeline) {
    const bool full = options_.pipeline_detail == Detail::kFull;
    line("Pipeline " + name_of(pipeline));
    for (const Stage& stage : pipeline.stages) {
      std::string text = "  " + std::string(stage_name(stage.stage)) + " " + name_of(*stage.shader);
      if (full && !stage.entry.empty()) text += ", entry point " + stage.entry;
      if (full && stage.shader->code_bytes > 0) {
        text += ", " + counted(stage.shader->code_bytes, "byte") + ", FNV-1a " +
                hex(stage.shader->code_hash);
      }
      line(text);
    }
  }

  void tree(const Node& node, size_t depth) {
    std::string text = title(node) + pipeline_of(node);
    if (!node.note.empty()) text += ", after " + quoted_name(node.note);
    if (node.submission != nullptr) {
      for (const auto& label : node.submission->open_labels) text += ", in " + quoted_name(label);
      if (const auto& label = node.submission->last_label) text += ", after " + quoted_name(*label);
    }
    const bool expanded = options_.expands(node.state);
    if (!expanded && !node.is_command() && node.commands > 0) {
      text += " (" + counted(node.commands, "command") + ")";
    }
    row(node.state, depth, text);
    if (expanded) children(node.children, depth + 1);
  }

  /// Of a long stretch in a state that is not expanded, the two ends say enough.
  void children(const std::vector<Node>& nodes, size_t depth) {
    for (auto first = nodes.begin(); first != nodes.end();) {
      const State state = first->state;
      const auto end =
          std::find_if(first, nodes.end(), [&](const Node& node) { return node.state != state; });
      if (end - first > 4 && !options_.expands(state)) {
        tree(*first, depth);
        row(state, depth, "... " + std::to_string(end - first - 2) + " more");
        first = end - 1;
      }
      for (; first != end; ++first) tree(*first, depth);
    }
  }

  const Report& report_;
  const Options& options_;
  std::string text_;
  std::vector<const Object*> pipelines_;
};

}  // namespace

std::string Report::text() const {
  return TextWriter(*this).write();
}

}  // namespace shaderprobe::breadcrumbs
