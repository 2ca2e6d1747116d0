#pragma once

#include <mutex>

#include "capture/layer/archive.h"
#include "capture/layer/live.h"
#include "capture/layer/queries.h"
#include "capture/layer/recording.h"
#include "capture/layer/targets.h"
#include "capture/layer/variants.h"
#include "capture/layer/workarounds.h"

namespace shaderprobe::layer {

/// The layer's state for one device. Callers hold `mutex`.
class Device {
 public:
  explicit Device(DeviceContext context)
      : vk(context.vk), pipelines(context.limits), context_(std::move(context)) {}

  std::mutex mutex;
  const DeviceFunctions vk;
  Pipelines pipelines;
  Targets targets;
  PushTemplates push_templates;
  OpenQueries open_queries;
  StaleViews stale_views;
  /// Null beneath RenderDoc.
  std::unique_ptr<Live> live;
  /// It is a running program's, but was created after the live run had ended. `live` is null.
  bool missed_live_run = false;

  bool is_beneath_renderdoc() const { return !live && !missed_live_run; }
  const DeviceContext& context() const { return context_; }
  RecordBuffer& buffer();

  // The control interface. All throw std::runtime_error.
  const DeviceReport& describe() const { return context_.report; }
  void arm(Plan plan);
  Report collect();
  Words read(const std::vector<Range>& ranges) { return buffer().read(ranges); }
  Words run(const Job& job);
  /// Answers one of the calls that a replay and a live run have in common.
  void answer(Call call, Decoder& request, Encoder& reply);

  /// RenderDoc announces each part of a replay with a queue label.
  void see_label(std::string_view label);
  void begin_recording(VkCommandBuffer commands);
  void forget(VkCommandBuffer commands);
  /// Beneath RenderDoc, null unless the plan's phase was under way when it began.
  Recording* recording(VkCommandBuffer commands);
  void submitted(VkCommandBuffer commands);

  /// Records `count` draws of a multi-draw, from `first` on. Other commands ignore the two.
  using Issue = std::function<void(uint32_t first, uint32_t count)>;
  /// Has `issue` record a draw or a dispatch, with a variant bound if the plan says so.
  void record(VkCommandBuffer commands, const char* name, Command command, const Issue& issue);

  /// Destroys the layer's own objects.
  void release();

 private:
  /// The pipeline, the variant's key, and the buffer's address if it is built in.
  using VariantKey = std::tuple<uint32_t, uint64_t, VkDeviceAddress>;

  const BuiltVariant* variant_for(const Probe& probe, const PipelineRecord& original);
  void record_probed(VkCommandBuffer commands, const Recording& recording, const Command& command,
                     const Probe& probe, const Issue& issue);

  DeviceContext context_;
  std::optional<RecordBuffer> buffer_;
  std::map<VariantKey, BuiltVariant> variants_;

  std::optional<Plan> plan_;
  std::optional<Queries> queries_;
  std::unordered_map<uint32_t, const Probe*> probes_;
  std::unordered_map<VkCommandBuffer, Recording> recordings_;
  std::map<uint32_t, std::shared_ptr<const PipelineRecord>> used_;
  bool in_phase_ = false;
  uint32_t recorded_ = 0;
  Report report_;
  std::string error_;
};

}  // namespace shaderprobe::layer
