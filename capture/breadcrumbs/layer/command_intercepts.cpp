// What is recorded into command buffers.

#include <atomic>

#include "capture/breadcrumbs/layer/device.h"

namespace shaderprobe::breadcrumbs {
namespace {

struct Target {
  VkCommandBuffer handle = VK_NULL_HANDLE;
  uint64_t generation = 0;
  Device* device = nullptr;
  CommandBuffer* buffer = nullptr;

  const Next& next() const { return device->next; }
  MarkedRecording& recording() const { return *buffer->recording; }
};

std::atomic<uint64_t> generation;

/// Threads that record side by side would otherwise fight over two locks for every command.
Target target_of(VkCommandBuffer handle) {
  thread_local Target cached;
  const uint64_t now = generation.load(std::memory_order_relaxed);
  if (cached.handle != handle || cached.generation != now) {
    Device& device = device_of(handle);
    cached = {handle, now, &device, device.tracker->find(handle)};
  }
  return cached;
}

VKAPI_ATTR VkResult VKAPI_CALL begin_commands(VkCommandBuffer handle,
                                              const VkCommandBufferBeginInfo* info) {
  const Target target = target_of(handle);
  const bool in_pass = target.buffer->secondary &&
                       (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0;
  target.device->tracker->begin(*target.buffer, in_pass ? Place::kInsidePass : Place::kOutside);
  return target.next().BeginCommandBuffer(handle, info);
}

VKAPI_ATTR VkResult VKAPI_CALL end_commands(VkCommandBuffer handle) {
  const Target target = target_of(handle);
  target.recording().seal();
  return target.next().EndCommandBuffer(handle);
}

template <auto kNext, Name kName, Kind kKind, class... Arguments>
VKAPI_ATTR void VKAPI_CALL marked(VkCommandBuffer handle, Arguments... arguments) {
  const Target target = target_of(handle);
  if (kKind <= Kind::kTraceRays && target.device->dry_run) return;
  if constexpr ((std::is_integral_v<Arguments> && ...)) {
    const std::array numbers{static_cast<uint32_t>(arguments)...};
    target.recording().begin_command(kName.text.data(), kKind, numbers);
  } else {
    target.recording().begin_command(kName.text.data(), kKind);
  }
  (target.next().*kNext)(handle, arguments...);
  target.recording().end_command();
}

// The place after each command that begins a pass or a subpass.

Place place_after(VkSubpassContents contents) {
  return contents == VK_SUBPASS_CONTENTS_INLINE ? Place::kInsidePass : Place::kAmongSecondaries;
}

Place place_after(const VkRenderPassBeginInfo*, VkSubpassContents contents) {
  return place_after(contents);
}

Place place_after(const VkRenderPassBeginInfo*, const VkSubpassBeginInfo* subpass) {
  return place_after(subpass->contents);
}

Place place_after(const VkSubpassBeginInfo* subpass, const VkSubpassEndInfo*) {
  return place_after(subpass->contents);
}

Place place_after(const VkRenderingInfo* info) {
  return place_in_rendering(info->flags);
}

template <class... Arguments>
VkRenderingFlags rendering_flags(Arguments...) {
  return 0;
}

VkRenderingFlags rendering_flags(const VkRenderingInfo* info) {
  return info->flags;
}

template <auto kNext, Name kName, class... Arguments>
VKAPI_ATTR void VKAPI_CALL begin_subpass(VkCommandBuffer handle, Arguments... arguments) {
  const Target target = target_of(handle);
  target.recording().begin_command(kName.text.data(), Kind::kOther);
  (target.next().*kNext)(handle, arguments...);
  target.recording().move_to(place_after(arguments...));
  target.recording().end_command();
}

template <auto kNext, Name kName, class... Arguments>
VKAPI_ATTR void VKAPI_CALL begin_pass(VkCommandBuffer handle, Arguments... arguments) {
  MarkedRecording& recording = target_of(handle).recording();
  recording.approach_pass(rendering_flags(arguments...));
  recording.open(Kind::kPass, nullptr, false);
  begin_subpass<kNext, kName>(handle, arguments...);
}

template <auto kNext, Name kName, class... Arguments>
VKAPI_ATTR void VKAPI_CALL end_pass(VkCommandBuffer handle, Arguments... arguments) {
  const Target target = target_of(handle);
  MarkedRecording& recording = target.recording();
  recording.begin_command(kName.text.data(), Kind::kOther);
  (target.next().*kNext)(handle, arguments...);
  recording.leave_pass();
  recording.end_command();
  recording.close(Kind::kPass, false);
}

VKAPI_ATTR void VKAPI_CALL execute(VkCommandBuffer handle, uint32_t count,
                                   const VkCommandBuffer* secondaries) {
  const Target target = target_of(handle);
  target.device->tracker->execute(target.recording(), {secondaries, count});
}

VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                                         VkPipeline pipeline) {
  const Target target = target_of(handle);
  Kind kind = Kind::kOther;
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) kind = Kind::kDraw;
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) kind = Kind::kDispatch;
  if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) kind = Kind::kTraceRays;
  const Objects& objects = target.device->tracker->objects();
  target.recording().bind(kind, objects.find(VK_OBJECT_TYPE_PIPELINE, number_of(pipeline)));
  target.next().CmdBindPipeline(handle, point, pipeline);
}

/// Shader objects take the place of the pipeline, which must then no longer be named.
VKAPI_ATTR void VKAPI_CALL bind_shaders(VkCommandBuffer handle, uint32_t count,
                                        const VkShaderStageFlagBits* stages, const void* shaders) {
  const Target target = target_of(handle);
  for (const VkShaderStageFlagBits stage : std::span(stages, count)) {
    target.recording().bind(stage == VK_SHADER_STAGE_COMPUTE_BIT ? Kind::kDispatch : Kind::kDraw,
                            {});
  }
  target.next().CmdBindShadersEXT(handle, count, stages, shaders);
}

VKAPI_ATTR void VKAPI_CALL begin_label(VkCommandBuffer handle, const VkDebugUtilsLabelEXT* label) {
  const Target target = target_of(handle);
  target.recording().open(Kind::kLabel, label->pLabelName, false);
  if (const auto next = target.next().CmdBeginDebugUtilsLabelEXT) next(handle, label);
}

VKAPI_ATTR void VKAPI_CALL end_label(VkCommandBuffer handle) {
  const Target target = target_of(handle);
  target.recording().close(Kind::kLabel, false);
  if (const auto next = target.next().CmdEndDebugUtilsLabelEXT) next(handle);
}

VKAPI_ATTR void VKAPI_CALL insert_label(VkCommandBuffer handle, const VkDebugUtilsLabelEXT* label) {
  const Target target = target_of(handle);
  target.recording().note(label->pLabelName);
  if (const auto next = target.next().CmdInsertDebugUtilsLabelEXT) next(handle, label);
}

}  // namespace

void forget_cached_command_buffers() {
  generation.fetch_add(1, std::memory_order_relaxed);
}

std::span<const loader::Intercept> command_intercepts() {
#define SHADERPROBE_MARKED(name, kind) SHADERPROBE_INTERCEPT(Cmd##name, marked, Kind::k##kind),
  static const auto table = std::to_array<loader::Intercept>(
      {{"vkBeginCommandBuffer", begin_commands},
       {"vkEndCommandBuffer", end_commands},
       {"vkCmdExecuteCommands", execute},
       {"vkCmdBindPipeline", bind_pipeline},
       {"vkCmdBindShadersEXT", bind_shaders},
       {"vkCmdBeginDebugUtilsLabelEXT", begin_label},
       {"vkCmdEndDebugUtilsLabelEXT", end_label},
       {"vkCmdInsertDebugUtilsLabelEXT", insert_label},
       SHADERPROBE_INTERCEPT(CmdBeginRenderPass, begin_pass),
       SHADERPROBE_INTERCEPT(CmdBeginRenderPass2, begin_pass),
       SHADERPROBE_INTERCEPT(CmdBeginRenderPass2KHR, begin_pass),
       SHADERPROBE_INTERCEPT(CmdBeginRendering, begin_pass),
       SHADERPROBE_INTERCEPT(CmdBeginRenderingKHR, begin_pass),
       SHADERPROBE_INTERCEPT(CmdNextSubpass, begin_subpass),
       SHADERPROBE_INTERCEPT(CmdNextSubpass2, begin_subpass),
       SHADERPROBE_INTERCEPT(CmdNextSubpass2KHR, begin_subpass),
       SHADERPROBE_INTERCEPT(CmdEndRenderPass, end_pass),
       SHADERPROBE_INTERCEPT(CmdEndRenderPass2, end_pass),
       SHADERPROBE_INTERCEPT(CmdEndRenderPass2KHR, end_pass),
       SHADERPROBE_INTERCEPT(CmdEndRendering, end_pass),
       SHADERPROBE_INTERCEPT(CmdEndRenderingKHR, end_pass),
       SHADERPROBE_INTERCEPT(CmdEndRendering2EXT, end_pass),
       SHADERPROBE_INTERCEPT(CmdEndRendering2KHR, end_pass),
       SHADERPROBE_INTERCEPT(CmdExecuteGeneratedCommandsEXT, marked, Kind::kOther),
       SHADERPROBE_MARKED_COMMANDS(SHADERPROBE_MARKED)});
#undef SHADERPROBE_MARKED
  return table;
}

}  // namespace shaderprobe::breadcrumbs
