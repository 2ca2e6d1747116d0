// The part of a live run that gives commands their variants and slots as they are recorded.

#include <stdexcept>

#include "capture/layer/device.h"
#include "capture/layer/stand_in.h"

namespace shaderprobe::layer {

/// A pipeline in one state.
struct LiveVariant {
  std::shared_ptr<const PipelineReport> report;
  /// Null if no shader needs probes, or if there is a problem.
  const BuiltVariant* built = nullptr;
  /// That of all its commands, if the address is built in.
  uint32_t fixed_slot = 0;
  std::string problem;
};

/// Most states of a pipeline get the same probes, and so share what is built.
struct LiveVariants {
  std::map<uint64_t, LiveVariant> by_state;
  std::map<uint64_t, std::pair<BuiltVariant, uint32_t>> by_code;
};

namespace {

/// A command buffer that runs once is taken to run within this many presents.
constexpr uint64_t kFramesAhead = 16;
/// With heaps a set is only a name, which has to differ from the program's own.
constexpr uint32_t kHeapSet = 125;

/// In a secondary command buffer the pass is not known yet, but the pipeline tells of it.
Command probed_state(const Command& command, const PipelineRecord& pipeline) {
  Command state{.is_dispatch = command.is_dispatch, .traces_rays = command.traces_rays};
  if (!command.is_draw()) return state;
  const bool knows_pass = command.target.width != 0;
  const Surface& target = knows_pass ? command.target : pipeline.target;
  state.target = {.view_mask = target.view_mask,
                  .has_depth = target.has_depth || (!knows_pass && !pipeline.info)};
  state.depth = command.depth;
  state.is_counted = command.is_counted;
  return state;
}

}  // namespace

uint32_t Live::take_slot() {
  if (free_slots_.empty() && next_slot_ == kLiveSlots)
    throw std::runtime_error("the program has more commands recorded than there are slots");
  if (free_slots_.empty()) return next_slot_++ * kHeaderWords;
  const uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  return slot;
}

void Live::take_back(const std::vector<uint32_t>& slots) {
  free_slots_.insert(free_slots_.end(), slots.begin(), slots.end());
}

// So a program runs at full speed until shortly before the frame, and we compile only what it uses
// from then on.
void Live::begin_recording(Recording& recording, VkCommandBufferUsageFlags usage) const {
  if ((usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) != 0 && !settings_.count_submissions &&
      settings_.frame > progress_.frames + kFramesAhead) {
    recording.problem = "its command buffer runs once, and was recorded more than " +
                        std::to_string(kFramesAhead) + " frames before";
  }
}

Route Live::route_for(const Recording& recording, const PipelineRecord& original) const {
  if (original.model == DescriptorModel::Heaps) {
    const bool has_room = recording.uses_heaps && recording.push_data_end <= kOwnPushData;
    return has_room ? Route{Route::Kind::PushData, kHeapSet} : Route();
  }
  const uint32_t set = device_.pipelines.free_set(original.layout.get());
  if (set == kNoSet || recording.uses_heaps) return {};
  if (original.model == DescriptorModel::Sets) return {Route::Kind::Set, set};
  const bool has_room = recording.own_descriptor_buffer || !recording.has_descriptor_buffers;
  return has_room ? Route{Route::Kind::DescriptorBuffer, set} : Route();
}

const LiveVariant& Live::variant_for(const Recording& recording, const PipelineRecord& original,
                                     const Command& command) {
  const Route route = route_for(recording, original);
  const PipelineReport& plain = *original.report_for(recording.state);
  const Command state = probed_state(command, original);
  const uint64_t id = hash_of(plain.id, state, route.kind, route.set);
  if (!original.live_variants) original.live_variants = std::make_shared<LiveVariants>();
  const auto [found, is_new] = original.live_variants->by_state.try_emplace(id);
  LiveVariant& variant = found->second;
  if (!is_new) return variant;

  NewVariant wanted{plain, state};
  wanted.report.id = id;
  wanted.report.free_set = route.set;
  variant.report = std::make_shared<const PipelineReport>(wanted.report);
  const std::vector<Swap> swaps = plain.refusal.empty() ? swaps_for(wanted) : std::vector<Swap>();
  if (swaps.empty()) return variant;
  try {
    auto& by_code = original.live_variants->by_code;
    const uint64_t code = hash_of(swaps, route.kind);
    if (!by_code.contains(code)) {
      const uint32_t slot = route.kind == Route::Kind::Address ? take_slot() : 0;
      by_code.try_emplace(code, build_variant(device_, original, swaps, route, slot), slot);
    }
    variant.built = &by_code.at(code).first;
    variant.fixed_slot = by_code.at(code).second;
  } catch (const std::exception& error) {
    variant.problem = error.what();
  }
  return variant;
}

// The state may change from one draw to the next, so this assumes what limits probes the most.
Recording::Held Live::variant_for_feedback(const Recording& recording,
                                           const PipelinePointer& original) {
  if (state_ != State::Running || !original || !recording.problem.empty()) return {};
  Command command = recording.describe({}, original.get());
  command.depth.write = command.is_counted = true;
  const LiveVariant& variant = variant_for(recording, *original, command);
  if (!variant.problem.empty() || variant.fixed_slot != 0) return {};
  return {variant.built, variant.report};
}

void Live::record(VkCommandBuffer commands, Recording& recording, const WorkCall& call) {
  const VkPipelineBindPoint point = bind_point_of(call.command);
  const PipelinePointer original = recording.bound(point, device_.pipelines);
  const Command command = recording.describe(call.command, original.get());
  Item& item = recording.items.emplace_back(
      Item{Item::Kind::Command, call.name, static_cast<uint32_t>(recording.commands.size())});
  item.problem = call.problem != nullptr ? call.problem : recording.problem;
  if (recording.feedback && !recording.feedback->report && item.problem.empty())
    item.problem = "its pipeline cannot be swapped during transform feedback";
  if (state_ != State::Running || !original || !item.problem.empty()) {
    recording.add(command, nullptr);
    return call.issue_whole();
  }

  const LiveVariant variant =
      recording.feedback ? LiveVariant{recording.feedback->report, recording.feedback->variant}
                         : variant_for(recording, *original, command);
  recording.add(command, variant.report);
  item.problem = variant.problem;
  if (variant.built == nullptr) return call.issue_whole();
  StandIn stand_in(device_, commands, recording, point, *variant.built);
  try {
    item.slot =
        variant.fixed_slot != 0 ? variant.fixed_slot : recording.slots.emplace_back(take_slot());
    stand_in.bind(call.tables);
  } catch (const std::exception& error) {
    item.problem = error.what();
    return call.issue_whole();
  }
  stand_in.select(item.slot);
  call.issue_whole();
  // The variant stays bound then, and a command with no slot must not write to this one's.
  if (recording.feedback) stand_in.select(0);
  stand_in.restore();
}

}  // namespace shaderprobe::layer
