// Profiles and rankings.

#include "replay/live/run.h"

namespace shaderprobe {
namespace {

constexpr const char* kTimesIncludeCounting =
    "a live run counts and times at once, so times are longer than a capture's, most of all in "
    "short functions";

class LiveProfiler {
 public:
  LiveProfiler(const LiveProgram& program, const ProfileRequest& request)
      : run_(program), request_(request) {
    run_.plan = {.first = request.event,
                 .last = request.event,
                 .selection = request.selection,
                 .needs_clocks = !request.clocks.empty(),
                 .record_words = 1U << 24,
                 .instrument = [this](const StageSetup& setup) { return module_of(setup)->words; },
                 .arm = [this](live::ProbedEvent& event) { return arm(event); },
                 .collect = [this] { collect(run_.probed().at(0)); }};
  }

  ProfileResult run() {
    run_.execute();
    return std::move(result_);
  }

 private:
  std::optional<Clock> clock_for(Stage stage) const {
    for (const Clock clock : request_.clocks) {
      if (run_.calibration(clock) && can_time(clock, stage)) return clock;
    }
    return std::nullopt;
  }

  std::shared_ptr<const ProfileModule> module_of(const StageSetup& setup) const {
    const std::optional<Clock> clock = clock_for(setup.stage);
    if (!clock) return setup.shader->counted(setup.options);
    return setup.shader->counted_and_timed(
        setup.options, {*clock, run_.calibration(*clock)->mask(), !run_.device().can.is_cpu});
  }

  bool arm(live::ProbedEvent& event) {
    for (StageSetup& setup : event.setups) {
      const uint32_t words = kProfileShards * 2 * module_of(setup)->sums;
      if (words > run_.words_left()) return false;
      setup.header.shard_mask = kProfileShards - 1;
      setup.header.data = run_.room().allocate(words);
    }
    return true;
  }

  void collect(const live::ProbedEvent& event) {
    result_.about = run_.provenance();
    const std::optional<Clock> clock = clock_for(event.setups[0].stage);
    std::vector<double> probe_costs;
    for (const StageSetup& setup : event.setups) {
      const std::shared_ptr<const ProfileModule> module = module_of(setup);
      const std::vector<uint64_t> sums = sum_shards(
          run_.read({{setup.header.data, kProfileShards * 2 * module->sums}}), module->sums);
      const auto counters = sums.end() - (clock ? module->table.counters : module->sums);
      ProfileBuilder builder(setup.stage, module->table, {counters, sums.end()});
      if (const Timers timers({sums.begin(), counters}); clock && timers.timed_invocations() > 0) {
        builder.add_times(*clock, timers, std::nullopt);
        probe_costs.push_back(timers.ticks_per_probe(kEmptyProbeTimer).value_or(0));
      }
      result_.shaders.push_back(builder.finish());
      add_warnings(result_.about.warnings, module->table.warnings);
    }
    if (!probe_costs.empty()) {
      result_.timings.push_back({*clock, *run_.calibration(*clock), 1, 1, *median(probe_costs)});
      result_.about.warnings.emplace_back(kTimesIncludeCounting);
    } else if (!clock && !request_.clocks.empty()) {
      result_.about.warnings.push_back(event.work.event.traces_rays()
                                           ? kRaysNeedDeviceClock
                                           : run_.device().name + kProfileLacksClock);
    }
  }

  live::Run run_;
  const ProfileRequest& request_;
  ProfileResult result_;
};

const layer::ShaderUse& use_of(live::Run& run, const Work& work, const Shader* shader) {
  return *std::ranges::find(work.pipeline.shaders, shader,
                            [&](const layer::ShaderUse& use) { return &run.shader(use); });
}

}  // namespace

ProfileResult profile(const LiveProgram& program, const ProfileRequest& request) {
  return LiveProfiler(program, request).run();
}

Ranking rank_frame(const LiveProgram& program, const std::vector<Stage>& stages) {
  live::Run run(program);
  Ranking ranking;
  run.plan = {.selection = {.stages = stages}, .all_stages = true};
  // A heatmap with no cells only adds up the event's totals.
  run.plan.instrument = [](const StageSetup& setup) {
    return setup.shader->heat(setup.options, {Metric::Instructions})->words;
  };
  run.plan.arm = [](live::ProbedEvent&) { return true; };
  run.plan.collect = [&] {
    std::map<const Shader*, uint32_t> indices;
    for (const auto& [work, setups, after] : run.probed()) {
      EventCost& cost = ranking.events.emplace_back(EventCost{work.event});
      for (size_t i = 0; i < setups.size(); ++i) {
        Shader* shader = setups[i].shader;
        const auto [index, is_new] = indices.try_emplace(shader, ranking.shaders.size());
        if (is_new) ranking.shaders.push_back(unmeasured(*shader, use_of(run, work, shader)));
        cost.stages.push_back(
            {setups[i].stage, index->second, after[i].invocations, after[i].total});
        cost.instructions += after[i].total;
      }
    }
  };
  run.execute();
  ranking.about = run.provenance();
  sum_up(ranking);
  return ranking;
}

}  // namespace shaderprobe
