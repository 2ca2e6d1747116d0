// The C functions: they check arguments, and keep exceptions from reaching the caller.

#include <shaderprobe/breadcrumbs.h>

#include <cstdio>

#include "capture/breadcrumbs/tracker.h"
#include "capture/loader_chain.h"

struct ShaderprobeBreadcrumbs : shaderprobe::breadcrumbs::Tracker {
  using Tracker::Tracker;
};

namespace shaderprobe::breadcrumbs {
namespace {

using GivenOptions = ShaderprobeBreadcrumbsOptions;

thread_local std::array<char, 256> last_error;

void require(bool condition, const char* complaint) {
  if (!condition) throw std::invalid_argument(complaint);
}

template <class Action>
ShaderprobeStatus guarded(const Action& action) {
  try {
    action();
    return SHADERPROBE_OK;
  } catch (const std::exception& error) {
    std::snprintf(last_error.data(), last_error.size(), "%s", error.what());
    const bool misuse = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
    return misuse ? SHADERPROBE_INVALID_ARGUMENT : SHADERPROBE_INTERNAL_ERROR;
  }
}

template <class Action>
ShaderprobeStatus with_tracker(Tracker* tracker, const Action& action) {
  return guarded([&] {
    require(tracker != nullptr, "the breadcrumbs are null");
    action();
  });
}

template <class Action>
ShaderprobeStatus with_buffer(Tracker* tracker, VkCommandBuffer handle, const Action& action) {
  return with_tracker(tracker, [&] {
    CommandBuffer* buffer = tracker->find(handle);
    require(buffer != nullptr && buffer->recording && !buffer->recording->sealed(),
            "the command buffer is not registered, or has been ended");
    action(*buffer, *buffer->recording);
  });
}

template <class Batch>
VkResult submit(Tracker* tracker, VkQueue queue, std::span<const Batch> batches, VkFence fence) {
  VkResult result = VK_ERROR_UNKNOWN;
  with_tracker(tracker, [&] { result = tracker->submit(queue, batches, fence); });
  return result;
}

void close_innermost(CommandBuffer& buffer, Kind kind) {
  require(!buffer.open.empty(), "no marker or pass is open");
  require(buffer.open.back() == kind, kind == Kind::kPass
                                          ? "a marker is open, and must end before the pass"
                                          : "a pass is open, and must end before the marker");
  buffer.open.pop_back();
  if (kind == Kind::kPass) buffer.recording->leave_pass();
  buffer.recording->close(kind, true);
}

DeviceAccess access_of(const GivenOptions& given) {
  require(given.instance != nullptr && given.physical_device != nullptr &&
              given.device != nullptr && given.get_instance_proc_addr != nullptr,
          "the options need an instance, a physical device, a device and vkGetInstanceProcAddr");
  const PFN_vkGetInstanceProcAddr get = given.get_instance_proc_addr;
  DeviceAccess access{.physical = given.physical_device,
                      .device = given.device,
                      .instance = {get, given.instance},
                      .buffer_markers = (given.abilities & SHADERPROBE_HAS_BUFFER_MARKER) != 0,
                      .device_fault = (given.abilities & SHADERPROBE_HAS_DEVICE_FAULT) != 0};
  loader::load(access.get_device_function, get, given.instance, "vkGetDeviceProcAddr");
  if ((given.abilities & SHADERPROBE_HAS_VULKAN_1_1) != 0) {
    loader::load(access.get_properties2, get, given.instance, "vkGetPhysicalDeviceProperties2");
  }
  return access;
}

Options options_of(const GivenOptions& given) {
  require(given.history > 0, "the history must be at least 1 frame");
  require(given.device_detail <= SHADERPROBE_DETAIL_FULL &&
              given.pipeline_detail <= SHADERPROBE_DETAIL_FULL,
          "a detail must be one of SHADERPROBE_DETAIL_NONE, _BRIEF and _FULL");
  require(given.timeout_seconds >= 0, "the time-out must be 0 or more seconds");
  return {.history = given.history,
          .expanded = given.expand,
          .device_detail = static_cast<Detail>(given.device_detail),
          .pipeline_detail = static_cast<Detail>(given.pipeline_detail),
          .timeout = std::chrono::duration<double>(given.timeout_seconds)};
}

Reporter reporter_of(ShaderprobeReportFunction function, void* user_data) {
  return [function, user_data](const Report& report) {
    if (function == nullptr) {
      std::fputs(report.text().c_str(), stderr);
    } else {
      function(report.text().c_str(), report.json().c_str(), user_data);
    }
  };
}

std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

}  // namespace
}  // namespace shaderprobe::breadcrumbs

using namespace shaderprobe::breadcrumbs;

ShaderprobeStatus shaderprobe_breadcrumbs_create(const ShaderprobeBreadcrumbsOptions* options,
                                                 ShaderprobeBreadcrumbs** crumbs) {
  return guarded([&] {
    require(crumbs != nullptr, "there is nowhere to put the result");
    *crumbs = nullptr;
    require(options != nullptr && options->size >= sizeof *options,
            "the options must start from SHADERPROBE_BREADCRUMBS_OPTIONS_INIT");
    *crumbs = new ShaderprobeBreadcrumbs(access_of(*options), options_of(*options),
                                         reporter_of(options->on_report, options->user_data));
  });
}

void shaderprobe_breadcrumbs_destroy(ShaderprobeBreadcrumbs* crumbs) {
  delete crumbs;
}

ShaderprobeStatus shaderprobe_breadcrumbs_register_pipeline(ShaderprobeBreadcrumbs* crumbs,
                                                            VkPipeline pipeline, const char* name,
                                                            uint32_t shader_count,
                                                            const ShaderprobeShaderName* shaders) {
  return with_tracker(crumbs, [&] {
    require(pipeline != VK_NULL_HANDLE, "the pipeline is null");
    require(shader_count == 0 || shaders != nullptr, "the list of shaders is null");
    Object object{.handle = number_of(pipeline), .name = text_of(name)};
    for (const ShaderprobeShaderName& shader : std::span(shaders, shader_count)) {
      object.stages.push_back({shader.stage, text_of(shader.entry_point),
                               std::make_shared<Object>(Object{.name = text_of(shader.name)})});
    }
    crumbs->objects().add(VK_OBJECT_TYPE_PIPELINE, std::move(object));
  });
}

ShaderprobeStatus shaderprobe_breadcrumbs_unregister_pipeline(ShaderprobeBreadcrumbs* crumbs,
                                                              VkPipeline pipeline) {
  return with_tracker(
      crumbs, [&] { crumbs->objects().remove(VK_OBJECT_TYPE_PIPELINE, number_of(pipeline)); });
}

ShaderprobeStatus shaderprobe_breadcrumbs_name_queue(ShaderprobeBreadcrumbs* crumbs, VkQueue queue,
                                                     const char* name) {
  return with_tracker(
      crumbs, [&] { crumbs->objects().rename(VK_OBJECT_TYPE_QUEUE, number_of(queue), name); });
}

ShaderprobeStatus shaderprobe_breadcrumbs_register_commands(ShaderprobeBreadcrumbs* crumbs,
                                                            VkCommandBuffer commands,
                                                            uint32_t queue_family, const char* name,
                                                            uint32_t flags) {
  return with_tracker(crumbs, [&] {
    require(commands != VK_NULL_HANDLE, "the command buffer is null");
    require(queue_family < crumbs->gpu().families.size(), "the device has no such queue family");
    Place place = Place::kOutside;
    if ((flags & SHADERPROBE_COMMANDS_CONTINUE_PASS) != 0) place = Place::kInsidePass;
    if ((flags & SHADERPROBE_COMMANDS_RESUME_PASS) != 0) place = Place::kSuspended;
    crumbs->objects().rename(VK_OBJECT_TYPE_COMMAND_BUFFER, number_of(commands), name);
    CommandBuffer& buffer = crumbs->add({.handle = commands, .family = queue_family});
    crumbs->begin(buffer, place).open(Kind::kCommandBuffer, nullptr, true);
  });
}

ShaderprobeStatus shaderprobe_breadcrumbs_end_commands(ShaderprobeBreadcrumbs* crumbs,
                                                       VkCommandBuffer commands) {
  return with_buffer(crumbs, commands, [](CommandBuffer& buffer, MarkedRecording& recording) {
    while (!buffer.open.empty()) close_innermost(buffer, buffer.open.back());
    recording.seal();
  });
}

ShaderprobeStatus shaderprobe_breadcrumbs_unregister_commands(ShaderprobeBreadcrumbs* crumbs,
                                                              VkCommandBuffer commands) {
  return with_tracker(crumbs, [&] { crumbs->remove(commands); });
}

ShaderprobeStatus shaderprobe_breadcrumbs_begin_marker(ShaderprobeBreadcrumbs* crumbs,
                                                       VkCommandBuffer commands, const char* name,
                                                       VkPipeline pipeline) {
  return with_buffer(crumbs, commands, [&](CommandBuffer& buffer, MarkedRecording& recording) {
    const ObjectRef known = crumbs->objects().find(VK_OBJECT_TYPE_PIPELINE, number_of(pipeline));
    require(known || pipeline == VK_NULL_HANDLE, "the pipeline is not registered");
    const std::string number = name == nullptr ? std::to_string(++buffer.numbered_markers) : "";
    recording.open(Kind::kMarker, name != nullptr ? name : number.c_str(), true, known);
    buffer.open.push_back(Kind::kMarker);
  });
}

ShaderprobeStatus shaderprobe_breadcrumbs_end_marker(ShaderprobeBreadcrumbs* crumbs,
                                                     VkCommandBuffer commands) {
  return with_buffer(crumbs, commands, [](CommandBuffer& buffer, MarkedRecording&) {
    close_innermost(buffer, Kind::kMarker);
  });
}

ShaderprobeStatus shaderprobe_breadcrumbs_begin_pass(ShaderprobeBreadcrumbs* crumbs,
                                                     VkCommandBuffer commands, const char* name,
                                                     VkRenderingFlags flags) {
  return with_buffer(crumbs, commands, [&](CommandBuffer& buffer, MarkedRecording& recording) {
    require(recording.place() == Place::kOutside || recording.place() == Place::kSuspended,
            "a pass is already open");
    recording.approach_pass(flags);
    recording.open(Kind::kPass, name, true);
    recording.move_to(place_in_rendering(flags));
    buffer.open.push_back(Kind::kPass);
  });
}

ShaderprobeStatus shaderprobe_breadcrumbs_end_pass(ShaderprobeBreadcrumbs* crumbs,
                                                   VkCommandBuffer commands) {
  return with_buffer(crumbs, commands, [](CommandBuffer& buffer, MarkedRecording&) {
    close_innermost(buffer, Kind::kPass);
  });
}

ShaderprobeStatus shaderprobe_breadcrumbs_execute_commands(ShaderprobeBreadcrumbs* crumbs,
                                                           VkCommandBuffer commands, uint32_t count,
                                                           const VkCommandBuffer* secondaries) {
  return with_buffer(crumbs, commands, [&](CommandBuffer&, MarkedRecording& recording) {
    require(count == 0 || secondaries != nullptr, "the list of secondaries is null");
    crumbs->execute(recording, {secondaries, count});
  });
}

VkResult shaderprobe_breadcrumbs_submit(ShaderprobeBreadcrumbs* crumbs, VkQueue queue,
                                        uint32_t count, const VkSubmitInfo* batches,
                                        VkFence fence) {
  return submit(crumbs, queue, std::span(batches, count), fence);
}

VkResult shaderprobe_breadcrumbs_submit2(ShaderprobeBreadcrumbs* crumbs, VkQueue queue,
                                         uint32_t count, const VkSubmitInfo2* batches,
                                         VkFence fence) {
  return submit(crumbs, queue, std::span(batches, count), fence);
}

ShaderprobeStatus shaderprobe_breadcrumbs_end_frame(ShaderprobeBreadcrumbs* crumbs) {
  return with_tracker(crumbs, [&] { crumbs->timeline().end_frame(); });
}

VkResult shaderprobe_breadcrumbs_check(ShaderprobeBreadcrumbs* crumbs, VkResult result) {
  with_tracker(crumbs, [&] { crumbs->observe(result, "a call of the program's"); });
  return result;
}

ShaderprobeStatus shaderprobe_breadcrumbs_report(ShaderprobeBreadcrumbs* crumbs,
                                                 ShaderprobeReportFunction on_report,
                                                 void* user_data) {
  return with_tracker(crumbs, [&] { crumbs->report_now(reporter_of(on_report, user_data)); });
}

const char* shaderprobe_breadcrumbs_last_error() {
  return last_error.data();
}
