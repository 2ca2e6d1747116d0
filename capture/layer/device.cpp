#include "capture/layer/device.h"

#include <algorithm>

namespace shaderprobe::layer {
namespace {

/// Beyond this many, the variants of earlier plans are dropped.
constexpr size_t kKeptVariants = 512;

}  // namespace

RecordBuffer& Device::buffer() {
  if (!buffer_) buffer_.emplace(context_);
  return *buffer_;
}

void Device::arm(Plan plan) {
  check(vk.DeviceWaitIdle(vk.handle), "wait for the device");
  plan_.reset();
  if (variants_.size() > kKeptVariants + plan.variants.size()) variants_.clear();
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
  queries_.emplace(context_, buffer(), plan, targets.most_views());
  plan_ = std::move(plan);
  in_phase_ = false;
  recorded_ = 0;
  report_ = {};
  error_.clear();
  used_.clear();
}

Report Device::collect() {
  if (!plan_) throw std::logic_error("no plan is armed");
  plan_.reset();
  in_phase_ = false;
  recordings_.clear();
  check(vk.DeviceWaitIdle(vk.handle), "finish the replay");
  if (!error_.empty()) throw std::runtime_error(error_);
  queries_->read(report_.commands);
  for (const auto& [id, pipeline] : used_) report_.pipelines.push_back(pipeline->report);
  return std::move(report_);
}

Words Device::run(const Job& job) {
  check(vk.DeviceWaitIdle(vk.handle), "wait for the device");
  return run_job(vk, buffer(), job);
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
    default:
      throw std::runtime_error("the layer is of another version than the session");
  }
}

void Device::release() {
  live.reset();
  stale_views.release(vk);
  recordings_.clear();
  used_.clear();
  pipelines = Pipelines(context_.limits);
  queries_.reset();
  variants_.clear();
  buffer_.reset();
}

void Device::see_label(std::string_view label) {
  if (!plan_ || !label.starts_with("!!!!RenderDoc Internal:")) return;
  // The numbers are RenderDoc's kind of replay, and whether it starts in mid-frame.
  const std::string_view wanted = plan_->phase == Phase::Event ? "Replay 2 (1)" : "Replay 1 (0)";
  if (label.find(wanted) != std::string_view::npos) {
    in_phase_ = ++report_.phases_seen == 1;
  } else if (label.ends_with("Done replay")) {
    in_phase_ = false;
  }
}

void Device::begin_recording(VkCommandBuffer commands) {
  forget(commands);
  if (in_phase_ || live) recordings_[commands] = {};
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
  if (const Recording* known = recording(commands)) {
    report_.commands.insert(report_.commands.end(), known->commands.begin(), known->commands.end());
    used_.insert(known->pipelines.begin(), known->pipelines.end());
  }
}

const BuiltVariant* Device::variant_for(const Probe& probe, const PipelineRecord& original) {
  const Variant& variant = plan_->variants[probe.variant];
  const VariantKey key{original.report.id, variant.key,
                       original.report.free_set == kNoSet ? buffer_->address() : 0};
  // We are inside RenderDoc's call; the session hears of a failure when it collects.
  if (variant.pipeline != original.report.id) {
    error_ = "this replay records other commands than the one before it";
    return nullptr;
  }
  if (!report_.refusal.empty()) return nullptr;
  try {
    if (!variants_.contains(key)) {
      variants_.emplace(key, build_variant(vk, pipelines, *buffer_, original, variant));
      ++report_.variants_built;
    }
    return &variants_.at(key);
  } catch (const std::exception& error) {
    report_.refusal = error.what();
    return nullptr;
  }
}

void Device::record(VkCommandBuffer commands, const char* name, Command command,
                    const Issue& issue) {
  Recording* known = recording(commands);
  if (known != nullptr && live) return live->record(commands, *known, name, command, issue);
  // A launch of rays cannot be given a variant: its binding table names the pipeline's shaders.
  if (known == nullptr || known->in_renderdoc_work() || command.traces_rays)
    return issue(0, command.draws);
  command.recorded = recorded_++;
  command = known->add(command);
  // No driver expects a draw outside a pass, which RenderDoc may record for an event alone.
  if (plan_->phase == Phase::Event && !command.is_dispatch && command.target.width == 0) return;
  if (const auto probe = probes_.find(command.recorded);
      probe != probes_.end() && command.pipeline != 0) {
    return record_probed(commands, *known, command, *probe->second, issue);
  }
  queries_->begin(commands, command);
  issue(0, command.draws);
  queries_->end(commands, command);
}

void Device::record_probed(VkCommandBuffer commands, const Recording& recording,
                           const Command& command, const Probe& probe, const Issue& issue) {
  const VkPipelineBindPoint point = bind_point_of(command);
  const PipelineRecord& original = *recording.bound(point).pipeline;
  const BuiltVariant* variant = variant_for(probe, original);
  if (variant == nullptr) return issue(0, command.draws);

  vk.CmdBindPipeline(commands, point, variant->pipeline.get());
  for (uint32_t draw = 0; draw < probe.slots.size(); ++draw) {
    const uint32_t offset = probe.slots[draw] * 4;
    if (original.report.free_set != kNoSet) {
      vk.CmdBindDescriptorSets(commands, point, variant->layout.get(), original.report.free_set, 1,
                               &buffer_->set(), 1, &offset);
    }
    if (draw == 0) queries_->begin(commands, command);
    issue(draw, probe.slots.size() == 1 ? command.draws : 1);
  }
  queries_->end(commands, command);
  vk.CmdBindPipeline(commands, point, original.handle);
  recording.restore_sets(vk, commands, point, *original.layout);
}

}  // namespace shaderprobe::layer
