#pragma once

#include <mutex>
#include <unordered_set>

#include "capture/layer/archive.h"
#include "capture/layer/live.h"
#include "capture/layer/queries.h"
#include "capture/layer/recording.h"
#include "capture/layer/slot_descriptors.h"
#include "capture/layer/targets.h"
#include "capture/layer/variant_cache.h"
#include "capture/layer/work_call.h"
#include "capture/layer/workarounds.h"

namespace shaderprobe::layer {

/// The layer's state for one device. Callers hold `mutex`.
class Device {
 public:
  explicit Device(DeviceContext context)
      : vk(context.vk), pipelines(context.limits, lifetimes), context_(std::move(context)) {}

  std::mutex mutex;
  const DeviceFunctions vk;
  Lifetimes lifetimes;
  Pipelines pipelines;
  Targets targets;
  PushTemplates push_templates;
  OpenQueries open_queries;
  StaleViews stale_views;
  std::unordered_set<VkQueryPool> occlusion_pools;
  std::unordered_set<VkCommandBuffer> secondaries;
  /// The next layer's functions for forwarded_commands.cpp.
  std::unordered_map<size_t, PFN_vkVoidFunction> forwarded;
  /// Null beneath RenderDoc.
  std::unique_ptr<Live> live;
  /// It is a running program's, but was created after the live run had ended. `live` is null.
  bool missed_live_run = false;

  bool is_beneath_renderdoc() const { return !live && !missed_live_run; }
  const DeviceContext& context() const { return context_; }
  RecordBuffer& buffer();
  SlotDescriptors& slot_descriptors();

  // The control interface. All throw std::runtime_error.
  const DeviceReport& describe() const { return context_.report; }
  void arm(ReplayPlan plan);
  ReplayReport collect();
  Words read(const std::vector<Range>& ranges) { return buffer().read(ranges); }
  Words run(const Job& job);
  /// Answers one of the calls that a replay and a live run have in common.
  void answer(Call call, Decoder& request, Encoder& reply);

  /// RenderDoc announces each part of a replay with a queue label.
  void see_label(std::string_view label);
  void begin_recording(VkCommandBuffer commands, const VkCommandBufferBeginInfo& info);
  void forget(VkCommandBuffer commands);
  /// Beneath RenderDoc, null unless the plan's phase was under way when it began.
  Recording* recording(VkCommandBuffer commands);
  void submitted(VkCommandBuffer commands);

  /// Records a draw, a dispatch or a launch, with a variant bound if the plan says so.
  void record(VkCommandBuffer commands, const WorkCall& call);
  /// No pipeline can be bound during transform feedback, so a variant is bound for all of it.
  /// Call these before it begins and after it ends.
  void begin_feedback(VkCommandBuffer commands);
  void end_feedback(VkCommandBuffer commands);

  /// Destroys the layer's own objects.
  void release();

 private:
  /// Null if the plan has no probe for the next command, or the session will hear why it failed.
  const BuiltVariant* planned_variant(const Recording& recording, const PipelinePointer& original);

  double spin(const Words& shader);

  DeviceContext context_;
  std::optional<RecordBuffer> buffer_;
  std::optional<SlotDescriptors> slot_descriptors_;
  std::optional<OwnPipeline> spinner_;
  VariantCache variants_{*this};

  std::optional<ReplayPlan> plan_;
  std::optional<Queries> queries_;
  std::unordered_map<uint32_t, const Probe*> probes_;
  std::unordered_map<VkCommandBuffer, Recording> recordings_;
  std::map<uint64_t, std::shared_ptr<const PipelineReport>> used_;
  bool in_phase_ = false;
  uint32_t recorded_ = 0;
  ReplayReport report_;
  std::string error_;
};

}  // namespace shaderprobe::layer
