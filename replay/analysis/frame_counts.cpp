#include "replay/analysis/frame_counts.h"

#include "replay/target/probe_plan.h"

namespace shaderprobe {

FrameCounts run(Target& target, const FrameCountsRequest&) {
  // Nothing is timed, so the atomics need not be spread.
  static constexpr ProfilePart kOneShard{.shard_mask = 0};
  const ProbePlan plan{.stages = Stages::All,
                       .record_words = 1U << 26,
                       .instrument =
                           [](StageSetup& setup) {
                             setup.instrument(instrument_counts);
                             return true;
                           },
                       .arm =
                           [](std::span<StageSetup> stages, RecordSpace& space) {
                             for (StageSetup& setup : stages) {
                               setup.header.set_part(kOneShard);
                               setup.header.data = space.allocate(
                                   setup.module<ProfileModule>()->data_words(kOneShard));
                             }
                           }};
  FrameCounts counts;
  counts.info = target.probe(plan, [&](const ProbedRun& run) {
    for (const StageSetup& setup : run.stages) {
      const auto module = setup.module<ProfileModule>();
      counts.shaders.push_back({.event = setup.work->event.id,
                                .stage = setup.stage,
                                .name = setup.shader->name(),
                                .module = module,
                                .counters = module->decode(setup.header, run.records)});
    }
  });
  return counts;
}

}  // namespace shaderprobe
