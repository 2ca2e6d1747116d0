#include "replay/session/slots.h"

#include <algorithm>
#include <cstring>

namespace shaderprobe {
namespace {

/// The headers of ray tracing shaders lie in a table behind the usual ones.
uint32_t slot_words(const ShaderEvent& work) {
  const size_t entries = work.event.traces_rays() ? work.pipeline.shaders.size() : 0;
  return kSlotWords + static_cast<uint32_t>(entries) * kHeaderWords;
}

uint32_t place_in_slot(const StageSetup& setup) {
  const std::optional<uint32_t> entry = setup.options.table_entry;
  return entry ? kSlotWords + *entry * kHeaderWords : header_offset(setup.stage);
}

/// Calls `visit` with each event's stages and the offset of its slot.
template <class Run, class Visit>
void for_each_slot(Run& run, const Visit& visit) {
  uint32_t slot = 0;
  auto first = run.stages.begin();
  for (const ShaderEvent* work : run.works) {
    const auto end = std::find_if(first, run.stages.end(),
                                  [&](const StageSetup& setup) { return setup.work != work; });
    visit(std::span(std::exchange(first, end), end), slot);
    slot += slot_words(*work);
  }
}

layer::Variant variant_for(std::span<const StageSetup> stages) {
  layer::Variant variant{.pipeline = stages[0].work->pipeline.id};
  for (const StageSetup& setup : stages) {
    const std::string_view bytes(reinterpret_cast<const char*>(setup.words->data()),
                                 setup.words->size() * 4);
    variant.key = variant.key * 0x9E3779B97F4A7C15 + std::hash<std::string_view>()(bytes);
    variant.swaps.push_back({setup.stage, *setup.words, setup.options.table_entry.value_or(0)});
  }
  return variant;
}

}  // namespace

uint64_t slot_words(const ShaderEvents& works) {
  uint64_t words = 0;
  for (const ShaderEvent* work : works) words += slot_words(*work);
  // The last slot stays zero, which turns the probes off in the other draws of a multi-draw.
  return words + kSlotWords;
}

layer::ReplayPlan layer_plan(const ProbePlan& plan, const ProbedRun& run,
                             const RecordSpace& space) {
  const auto data_start = static_cast<uint32_t>(slot_words(run.works));
  layer::ReplayPlan made{.buffer_words = static_cast<uint32_t>(data_start + space.used()),
                         .survives_loss = plan.survives_loss};
  layer::Words slots(data_start);
  std::map<std::pair<uint64_t, std::vector<const void*>>, uint32_t> variants;
  for_each_slot(run, [&](std::span<const StageSetup> stages, uint32_t slot) {
    const ShaderEvent& work = *stages[0].work;
    std::vector<const void*> shaders;
    for (const StageSetup& setup : stages) {
      StageHeader header = setup.header;
      header.data += data_start - slot;
      std::memcpy(&slots[slot + place_in_slot(setup)], &header, sizeof header);
      if (setup.options.table_entry) slots[slot + offsetof(StageHeader, table) / 4] = kSlotWords;
      shaders.push_back(setup.words);
    }
    const auto [variant, is_new] =
        variants.try_emplace({work.pipeline.id, shaders}, made.variants.size());
    if (is_new) made.variants.push_back(variant_for(stages));
    // The draws of a multi-draw are one command, with a slot for each.
    const uint32_t command = work.in_frame ? work.command.recorded : 0;
    if (made.probes.empty() || made.probes.back().recorded != command) {
      made.probes.push_back(
          {.recorded = command,
           .variant = variant->second,
           .slots = layer::Words(work.in_frame ? std::max(work.command.draws, 1U) : 1,
                                 data_start - kSlotWords),
           .pipeline_serial = work.command.pipeline_serial});
      if (plan.timed) made.timed.push_back(command);
    }
    if (made.variants[made.probes.back().variant].key != made.variants[variant->second].key)
      throw ShaderRefused("the draws of a multi-draw need different probes");
    made.probes.back().slots[work.in_frame ? work.draw_index : 0] = slot;
  });
  made.uploads.push_back({0, std::move(slots)});
  for (const layer::Upload& upload : space.uploads)
    made.uploads.push_back({data_start + upload.offset, upload.words});
  std::ranges::sort(made.timed);
  if (plan.counts_samples) made.counted = {made.probes[0].recorded};
  return made;
}

void take_headers(ProbedRun& run, const Records& slots) {
  for_each_slot(run, [&](std::span<StageSetup> stages, uint32_t slot) {
    for (StageSetup& setup : stages) {
      const uint32_t data = setup.header.data;
      setup.header = slots.get<StageHeader>(slot + place_in_slot(setup));
      setup.header.data = data;
    }
  });
}

}  // namespace shaderprobe
