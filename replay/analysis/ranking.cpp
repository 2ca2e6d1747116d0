#include "replay/analysis/ranking.h"

#include <fmt/format.h>

#include <numeric>

#include "replay/analysis/batches.h"
#include "replay/analysis/selection.h"

namespace shaderprobe {
namespace {

class Ranker {
 public:
  Ranker(Session& session, const std::vector<Stage>& stages, uint32_t repeats)
      : session_(session),
        stages_(stages),
        repeats_(repeats),
        result_{Provenance::of(session, {})} {}

  Ranking rank_frame() {
    WorkList works = probeable_works(session_, result_.about.skipped);
    const auto is_wanted = [&](const layer::ShaderUse& use) { return wants(use.stage); };
    std::erase_if(works, [&](const Work* work) {
      return std::ranges::none_of(work->pipeline.shaders, is_wanted);
    });
    for_each_batch(session_, works, &result_.about.skipped,
                   [&](const WorkList& batch) { measure(batch); });
    sum_up(result_);
    return std::move(result_);
  }

  Ranking rank_event(uint32_t event) {
    const Work work = session_.work(event);
    require_shaders(work);
    measure({&work});
    return std::move(result_);
  }

 private:
  bool wants(Stage stage) const {
    return stages_.empty() || std::ranges::count(stages_, stage) != 0;
  }

  uint32_t shader_index(Shader& shader, const layer::ShaderUse& use) {
    const auto [found, is_new] = indices_.try_emplace(&shader, result_.shaders.size());
    if (is_new) result_.shaders.push_back(unmeasured(shader, use));
    return found->second;
  }

  void measure(const std::vector<const Work*>& batch) {
    ProbeRequest request;
    std::vector<const layer::ShaderUse*> uses;
    std::set<std::shared_ptr<const HeatmapModule>> modules;
    for (const Work* work : batch) {
      EventProbe& probe = request.events.emplace_back(EventProbe{work});
      for (const layer::ShaderUse* use : work->distinct_shaders()) {
        if (!wants(use->stage)) continue;
        StageSetup setup = set_up(session_, *work, *use, {});
        uses.push_back(use);
        add_warnings(result_.about.warnings, {keep_early_tests(setup, *work).value_or("")});
        // A heatmap with no cells only adds up the event's totals.
        const auto& module =
            *modules.insert(setup.shader->heat(setup.options, {Metric::Instructions})).first;
        probe.stages.push_back(setup.probe(module->words));
      }
    }
    const ProbeResult counts = session_.probe(request);
    result_.about.fidelity.merge(session_.check_fidelity());
    result_.about.fidelity.uncaptured.clear();
    const std::vector<std::optional<double>> times = median_times(batch);
    auto next_use = uses.begin();
    for (size_t i = 0; i < batch.size(); ++i) {
      EventCost& cost = result_.events.emplace_back(EventCost{batch[i]->event, {}, 0, times[i]});
      for (const StageHeader& header : counts.headers[i]) {
        const layer::ShaderUse& use = **next_use++;
        cost.stages.push_back(
            {use.stage, shader_index(session_.shader(use), use), header.invocations, header.total});
        cost.instructions += header.total;
      }
    }
  }

  std::vector<std::optional<double>> median_times(const std::vector<const Work*>& batch) {
    std::vector<std::vector<double>> samples(batch.size());
    for (uint32_t repeat = 0; repeat < repeats_; ++repeat) {
      const std::vector<std::optional<double>> times = session_.time_plain(batch);
      for (size_t i = 0; i < batch.size(); ++i) {
        if (times[i]) samples[i].push_back(*times[i]);
      }
    }
    std::vector<std::optional<double>> medians(batch.size());
    std::ranges::transform(samples, medians.begin(), median);
    return medians;
  }

  Session& session_;
  const std::vector<Stage>& stages_;
  uint32_t repeats_;
  Ranking result_;
  std::map<const Shader*, uint32_t> indices_;
};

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

ShaderCost unmeasured(Shader& shader, const layer::ShaderUse& use) {
  return {use.stage, shader.name(), use.entry};
}

void sum_up(Ranking& ranking) {
  std::ranges::sort(ranking.events, {}, [](const EventCost& cost) { return cost.event.id; });
  for (const EventCost& event : ranking.events) add_to_shaders(ranking, event);
  std::ranges::stable_sort(ranking.events, std::greater(), &EventCost::instructions);
  sort_shaders(ranking);
}

Ranking rank_frame(Session& session, const std::vector<Stage>& stages, uint32_t repeats) {
  return Ranker(session, stages, repeats).rank_frame();
}

Ranking rank_event(Session& session, uint32_t event, uint32_t repeats) {
  return Ranker(session, {}, repeats).rank_event(event);
}

}  // namespace shaderprobe
