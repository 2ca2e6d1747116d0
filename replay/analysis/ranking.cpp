#include "replay/analysis/ranking.h"

#include <fmt/format.h>

#include <numeric>

#include "instrument/passes/heatmap_pass.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe {
namespace {

void add_to_shaders(Ranking& ranking, const EventCost& event) {
  for (const StageCost& stage : event.stages) {
    ShaderCost& shader = ranking.shaders[stage.shader];
    shader.events.push_back(event.event.id);
    shader.invocations += stage.invocations;
    shader.instructions += stage.instructions;
    if (!event.time || event.instructions == 0) continue;
    const double part =
        static_cast<double>(stage.instructions) / static_cast<double>(event.instructions);
    shader.time = shader.time.value_or(0) + *event.time * part;
  }
}

void sort_shaders(Ranking& ranking) {
  std::vector<uint32_t> order(ranking.shaders.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](uint32_t i) { return ranking.shaders[i].instructions; });
  std::vector<ShaderCost> sorted;
  std::vector<uint32_t> places(order.size());
  for (const uint32_t index : order) {
    places[index] = static_cast<uint32_t>(sorted.size());
    sorted.push_back(std::move(ranking.shaders[index]));
  }
  ranking.shaders = std::move(sorted);
  for (EventCost& event : ranking.events) {
    for (StageCost& stage : event.stages) stage.shader = places[stage.shader];
  }
}

}  // namespace

Ranking run(Target& target, const RankingRequest& request) {
  const auto is_wanted = [&](const layer::ShaderUse& use) {
    return request.stages.empty() || std::ranges::count(request.stages, use.stage) != 0;
  };
  const ProbePlan plan{.events = EventRange::of(request.event),
                       .selection = {.stages = request.stages},
                       .stages = Stages::All,
                       .wants =
                           [&](const ShaderEvent& work) {
                             return request.event ||
                                    std::ranges::any_of(work.pipeline.shaders, is_wanted);
                           },
                       .instrument =
                           [](StageSetup& setup) {
                             // A heatmap with no cells only adds up the event's totals.
                             setup.needs_text = false;
                             setup.instrument(instrument_heatmap, {.metric = Metric::Instructions});
                             return true;
                           }};
  Ranking ranking;
  std::map<const Shader*, uint32_t> indices;
  ranking.info = target.probe(plan, [&](const ProbedRun& run) {
    const std::vector<std::vector<double>> times = plain_times(target, run.works, request.repeats);
    auto setup = run.stages.begin();
    for (size_t i = 0; i < run.works.size(); ++i) {
      EventCost& cost = ranking.events.emplace_back(
          EventCost{.event = run.works[i]->event, .time = median(times[i])});
      for (; setup != run.stages.end() && setup->work == run.works[i]; ++setup) {
        const auto [index, is_new] = indices.try_emplace(setup->shader, ranking.shaders.size());
        if (is_new)
          ranking.shaders.push_back({setup->stage, setup->shader->name(), *setup->options.entry});
        const auto part = setup->header.part<HeatmapPart>();
        cost.stages.push_back({setup->stage, index->second, part.invocations, part.total});
        cost.instructions += part.total;
      }
    }
  });
  std::ranges::sort(ranking.events, {}, [](const EventCost& cost) { return cost.event.id; });
  for (const EventCost& event : ranking.events) add_to_shaders(ranking, event);
  std::ranges::stable_sort(ranking.events, std::greater(), &EventCost::instructions);
  sort_shaders(ranking);
  return ranking;
}

}  // namespace shaderprobe
