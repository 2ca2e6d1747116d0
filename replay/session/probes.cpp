#include "replay/session/probes.h"

#include <algorithm>
#include <cstring>
#include <map>

namespace shaderprobe {
namespace {

uint32_t recorded_as(const ProbeRequest& request, const EventProbe& event) {
  return request.is_whole_frame() ? event.work->command.recorded : 0;
}

uint32_t place_of(const StageProbe& probe) {
  return probe.table_entry ? kSlotWords + *probe.table_entry * kHeaderWords
                           : header_offset(probe.stage);
}

layer::Variant variant_for(const EventProbe& event) {
  layer::Variant variant{.pipeline = event.work->pipeline.id};
  for (const StageProbe& probe : event.stages) {
    const std::string_view bytes(reinterpret_cast<const char*>(probe.words->data()),
                                 probe.words->size() * 4);
    variant.key = variant.key * 0x9E3779B97F4A7C15 + std::hash<std::string_view>()(bytes);
    variant.swaps.push_back({probe.stage, *probe.words, probe.table_entry.value_or(0)});
  }
  return variant;
}

layer::Words slots_for(const ProbeRequest& request) {
  layer::Words slots(request.data_start());
  uint32_t slot = 0;
  for (const EventProbe& event : request.events) {
    for (const StageProbe& probe : event.stages) {
      const StageHeader header = moved(probe.header, static_cast<uint32_t>(slots.size()) - slot);
      std::memcpy(&slots[slot + place_of(probe)], &header, sizeof header);
      if (probe.table_entry) slots[slot + offsetof(StageHeader, table) / 4] = kSlotWords;
    }
    slot += event.slot_words();
  }
  return slots;
}

}  // namespace

bool has_cut_loops(const std::vector<StageHeader>& headers) {
  return std::ranges::any_of(headers,
                             [](const StageHeader& header) { return header.loops_cut != 0; });
}

StageHeader moved(StageHeader header, uint32_t distance) {
  for (uint32_t* offset : {&header.data, &header.filter, &header.match_list}) {
    if (*offset != 0) *offset += distance;
  }
  return header;
}

layer::Plan plan_for(const ProbeRequest& request) {
  layer::Plan plan{
      .phase = request.is_whole_frame() ? layer::Phase::BeforeEvent : layer::Phase::Event,
      .buffer_words = static_cast<uint32_t>(request.total_words()),
      .uploads = {{0, slots_for(request)}},
      .survives_loss = request.survives_loss};
  const uint32_t data_start = request.data_start();
  for (const layer::Upload& upload : request.uploads) {
    plan.uploads.push_back({data_start + upload.offset, upload.words});
  }
  std::map<std::pair<uint64_t, std::vector<const void*>>, uint32_t> variants;
  uint32_t slot = 0;
  for (const EventProbe& event : request.events) {
    std::vector<const void*> shaders;
    shaders.reserve(event.stages.size());
    for (const StageProbe& probe : event.stages) shaders.push_back(probe.words);
    const auto [variant, is_new] =
        variants.try_emplace({event.work->pipeline.id, shaders}, plan.variants.size());
    if (is_new) plan.variants.push_back(variant_for(event));
    const uint32_t recorded = recorded_as(request, event);
    if (plan.probes.empty() || plan.probes.back().recorded != recorded) {
      plan.probes.push_back({recorded, variant->second});
      if (request.timed) plan.timed.push_back(recorded);
    }
    plan.probes.back().slots.push_back(slot);
    slot += event.slot_words();
  }
  std::ranges::sort(plan.timed);
  if (request.count_samples) plan.counted = {plan.probes[0].recorded};
  return plan;
}

ProbeResult result_of(const ProbeRequest& request, const layer::Report& report,
                      const layer::Words& slots) {
  ProbeResult result;
  uint32_t slot = 0;
  for (const EventProbe& event : request.events) {
    std::vector<StageHeader>& headers = result.headers.emplace_back(event.stages.size());
    for (size_t i = 0; i < headers.size(); ++i) {
      std::memcpy(static_cast<void*>(&headers[i]), &slots.at(slot + place_of(event.stages[i])),
                  sizeof(StageHeader));
    }
    slot += event.slot_words();
  }
  for (const layer::Command& command : report.commands) {
    if (command.nanoseconds >= 0)
      result.nanoseconds = result.nanoseconds.value_or(0) + command.nanoseconds;
    result.samples_passed = std::max(result.samples_passed, command.samples_passed);
  }
  return result;
}

}  // namespace shaderprobe
