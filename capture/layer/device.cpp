#include "capture/layer/device.h"
#include "capture/layer/stand_in.h"

#include <algorithm>
#include <chrono>
#include "capture/layer/pulse.h"
#include "capture/layer/renderdoc_labels.h"
#include "capture/layer/statistics.h"

namespace shaderprobe::layer {

RecordBuffer& Device::buffer() {
  if (!buffer_) buffer_.emplace(context_);
  return *buffer_;
}

SlotDescriptors& Device::slot_descriptors() {
  if (!slot_descriptors_) slot_descriptors_.emplace(context_, buffer());
  return *slot_descriptors_;
}

void Device::arm(ReplayPlan plan) {
  check(vk.DeviceWaitIdle(vk.handle), "wait for the device");
  plan_.reset();

  pipelines.drop_unused_code();
  uint32_t last_slot = 0;
  probes_.clear();
  for (const Probe& probe : plan.probes) {
    if (probe.slots.empty() || probe.variant >= plan.variants.size()) {
      throw std::invalid_argument("a probe has no slot or no variant");
    }
    last_slot = std::max(last_slot, std::ranges::max(probe.slots));
    probes_[probe.recorded] = &probe;
  }
  if (plan.buffer_words != 0)
    buffer().prepare(plan.buffer_words, last_slot, plan.uploads, plan.survives_loss);
  queries_.emplace(context_, buffer(), plan, targets.max_views());
  variants_.prepare(plan);
  plan_ = std::move(plan);
  in_phase_ = false;
  recorded_ = 0;
  report_ = {};
  error_.clear();
  used_.clear();
}

ReplayReport Device::collect() {
  if (!plan_) throw std::logic_error("no plan is armed");
  plan_.reset();
  in_phase_ = false;
  const VkResult finished = vk.DeviceWaitIdle(vk.handle);
  recordings_.clear();
  check(finished, "finish the replay");
  if (!error_.empty()) throw std::runtime_error(error_);
  queries_->read(report_.commands);
  report_.variants_built = variants_.take_count();
  for (const auto& [id, pipeline] : used_) report_.pipelines.push_back(*pipeline);
  return std::move(report_);
}

Words Device::run(const Job& job) {
  check(vk.DeviceWaitIdle(vk.handle), "wait for the device");
  return run_job(vk, buffer(), job);
}

double Device::spin(const Words& shader) {
  check(vk.DeviceWaitIdle(vk.handle), "wait for the device");
  if (buffer().range() == 0) buffer().prepare(1, 0, {});
  if (!spinner_) spinner_.emplace(vk, buffer(), shader);
  const auto start = std::chrono::steady_clock::now();
  spinner_->run(vk, buffer());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Device::answer(Call call, Decoder& request, Encoder& reply) {
  switch (call) {
    case Call::Describe:
      reply << describe();
      break;
    case Call::Module:
      reply << pipelines.code(request.read<uint64_t>());
      break;
    case Call::Read:
      reply << read(request.read<std::vector<Range>>());
      break;
    case Call::Dispatch:
      reply << run(request.read<Job>());
      break;
    case Call::Spin:
      reply << spin(request.read<Words>());
      break;
    case Call::Statistics: {
      const PipelinePointer original = variants_.original(request.read<PipelineName>());
      reply << (original ? statistics_of(*this, *original) : std::vector<Statistic>());
      break;
    }
    default:
      throw std::runtime_error("the layer is of another version than the session");
  }
}

void Device::release() {
  live.reset();
  spinner_.reset();
  stale_views.release(vk);
  recordings_.clear();
  used_.clear();
  pipelines = Pipelines(context_.limits, lifetimes);
  queries_.reset();
  variants_.clear();
  slot_descriptors_.reset();
  buffer_.reset();
}

void Device::see_label(std::string_view label) {
  if (!plan_) return;
  if (renderdoc_labels::starts_replay(label, plan_->phase == Phase::Event)) {
    in_phase_ = ++report_.phases_seen == 1;
  } else if (renderdoc_labels::ends_replay(label)) {
    in_phase_ = false;
  }
}

void Device::begin_recording(VkCommandBuffer commands, const VkCommandBufferBeginInfo& info) {
  forget(commands);
  if (!in_phase_ && !live) return;
  Recording& recording = recordings_[commands];
  recording.counts_samples =
      secondaries.contains(commands) && info.pInheritanceInfo->occlusionQueryEnable == VK_TRUE;
  if (live) live->begin_recording(recording, info.flags);
}

void Device::forget(VkCommandBuffer commands) {
  const auto old = recordings_.extract(commands);
  if (old && live) live->take_back(old.mapped().slots);
}

Recording* Device::recording(VkCommandBuffer commands) {
  const auto found = recordings_.find(commands);
  return found == recordings_.end() ? nullptr : &found->second;
}

void Device::submitted(VkCommandBuffer commands) {
  ++pulse().beats;
  if (const Recording* known = recording(commands)) {
    report_.commands.insert(report_.commands.end(), known->commands.begin(), known->commands.end());
    used_.insert(known->pipelines.begin(), known->pipelines.end());
  }
}

const BuiltVariant* Device::planned_variant(const Recording& recording,
                                            const PipelinePointer& original) {
  const auto probe = probes_.find(recorded_);
  if (probe == probes_.end() || !original || !report_.refusal.empty()) return nullptr;
  const Variant& variant = plan_->variants[probe->second->variant];
  // We are inside RenderDoc's call; the session hears of a failure when it collects.
  if (variant.pipeline != original->report_for(recording.state)->id) {
    error_ = "this replay records other commands than the one before it";
    return nullptr;
  }
  try {
    if (!recording.problem.empty()) throw std::runtime_error(recording.problem);
    return &variants_.get(*original, variant);
  } catch (const std::exception& error) {
    report_.refusal = error.what();
    return nullptr;
  }
}

void Device::record(VkCommandBuffer commands, const WorkCall& call) {
  Recording* known = recording(commands);
  if (known == nullptr || known->in_renderdoc_work()) return call.issue_whole();
  if (live) return live->record(commands, *known, call);

  const VkPipelineBindPoint point = bind_point_of(call.command);
  const PipelinePointer original = known->bound(point, pipelines);
  if (original) variants_.note(original);
  const BuiltVariant* variant = planned_variant(*known, original);
  Command command = known->describe(call.command, original.get());
  command.recorded = recorded_++;
  known->add(command, original ? original->report_for(known->state) : nullptr);
  // No driver expects a draw outside a pass, which RenderDoc may record for an event alone.
  if (plan_->phase == Phase::Event && command.is_draw() && command.target.width == 0) return;

  std::optional<StandIn> stand_in;
  try {
    if (variant != nullptr && call.problem != nullptr) throw std::runtime_error(call.problem);
    if (variant != nullptr && known->feedback && known->feedback->variant != variant)
      throw std::runtime_error("its pipeline cannot be swapped during transform feedback");
    if (variant != nullptr)
      stand_in.emplace(*this, commands, *known, point, *variant).bind(call.tables);
  } catch (const std::exception& error) {
    report_.refusal = error.what();
    stand_in.reset();
  }
  if (!stand_in) {
    queries_->begin(commands, command);
    call.issue_whole();
    return queries_->end(commands, command);
  }
  const std::vector<uint32_t>& slots = probes_.at(command.recorded)->slots;
  for (uint32_t draw = 0, end = 0; draw < slots.size(); draw = end) {
    while (end < slots.size() && slots[end] == slots[draw]) ++end;
    stand_in->select(slots[draw]);
    if (draw == 0) queries_->begin(commands, command);
    call.issue(draw, slots.size() == 1 ? command.draws : end - draw);
  }
  queries_->end(commands, command);
  stand_in->restore();
}

// In a replay, the session probes such draws one at a time, so each is the first of its feedback.
void Device::begin_feedback(VkCommandBuffer commands) {
  Recording* known = recording(commands);
  if (known == nullptr) return;
  const PipelinePointer original = known->bound(VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines);
  const Recording::Held held = live ? live->variant_for_feedback(*known, original)
                                    : Recording::Held{planned_variant(*known, original)};
  if (held.variant != nullptr) {
    StandIn stand_in(*this, commands, *known, VK_PIPELINE_BIND_POINT_GRAPHICS, *held.variant);
    stand_in.bind();
    stand_in.select(0);
  }
  known->feedback = held;
}

void Device::end_feedback(VkCommandBuffer commands) {
  Recording* known = recording(commands);
  if (known == nullptr || !known->feedback) return;
  if (const BuiltVariant* variant = std::exchange(known->feedback, {})->variant)
    StandIn(*this, commands, *known, VK_PIPELINE_BIND_POINT_GRAPHICS, *variant).restore();
}

}  // namespace shaderprobe::layer
