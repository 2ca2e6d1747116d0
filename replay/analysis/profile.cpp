#include "replay/analysis/profile.h"

#include <bit>
#include <utility>

namespace shaderprobe {
namespace {

/// A sample has between half this many invocations and this many.
constexpr uint64_t kSampleSize = 4096;
/// From here on, the timed invocations are few enough to wait until they are the GPU's oldest.
constexpr uint32_t kThinSample = 16;
/// How long they wait, in lives of a mean invocation. After less they are still held back; after
/// more their neighbours are gone, and the caches that they would have shared are cold.
constexpr double kSettleTime = 0.6;

struct Sums {
  std::vector<std::vector<uint64_t>> by_stage;
  std::optional<double> nanoseconds;
};

class Profiler {
 public:
  Profiler(Session& session, const ProfileRequest& request)
      : session_(session),
        request_(request),
        work_(session.work(request.event)),
        result_{Provenance::of(session, request.event)} {
    setups_ = set_up_all(session, work_, stages_for(session, work_, request.selection),
                         request.selection);
    for (StageSetup& setup : setups_) {
      if (const auto warning = keep_early_tests(setup, work_))
        result_.about.warnings.push_back(*warning);
    }
  }

  ProfileResult run() {
    count();
    for (const Clock clock : request_.clocks) {
      if (!can_time(clock, setups_[0].stage)) continue;
      const std::optional<ClockCalibration> calibration = session_.calibration(clock);
      if (calibration && invocations() > 0) time(clock, *calibration);
      has_clock_ |= calibration.has_value();
    }
    if (!has_clock_ && !request_.clocks.empty())
      result_.about.warnings.push_back(work_.event.traces_rays()
                                           ? kRaysNeedDeviceClock
                                           : session_.device().name + kProfileLacksClock);
    for (const ProfileBuilder& builder : builders_) result_.shaders.push_back(builder.finish());
    for (Timing& timing : result_.timings) {
      Ticks total;
      for (const ShaderProfile& shader : result_.shaders) {
        if (!shader.tree.empty()) total += shader.tree[0].total.on(timing.clock);
      }
      timing.spread = total.spread();
    }
    result_.about.fidelity.uncaptured.clear();
    if (request_.selection.pixels && setups_.size() == 1)
      result_.about.fidelity.note_shown({*request_.selection.pixels});
    return std::move(result_);
  }

 private:
  using Modules = std::vector<std::shared_ptr<const ProfileModule>>;

  uint64_t invocations() const {
    uint64_t most = 0;
    for (const ProfileBuilder& builder : builders_) most = std::max(most, builder.invocations());
    return most;
  }

  Sums replay(const Modules& modules, bool timed) {
    ProbeRequest probes{.events = {{&work_}}, .timed = timed};
    std::vector<layer::Range> ranges;
    for (size_t i = 0; i < setups_.size(); ++i) {
      StageHeader header = setups_[i].header;
      const uint32_t words = kProfileShards * 2 * modules[i]->sums;
      header.shard_mask = kProfileShards - 1;
      header.data = probes.allocate(words);
      ranges.push_back({header.data, words});
      probes.events[0].stages.push_back(setups_[i].probe(modules[i]->words, header));
    }
    Sums sums{.nanoseconds = session_.probe(probes).nanoseconds};
    for (size_t i = 0; i < ranges.size(); ++i) {
      sums.by_stage.push_back(sum_shards(session_.read({ranges[i]}), modules[i]->sums));
    }
    return sums;
  }

  void count() {
    for (const StageSetup& setup : setups_)
      counted_.push_back(setup.shader->counted(setup.options));
    Sums sums = replay(counted_, false);
    result_.about.fidelity = session_.check_fidelity();
    for (size_t i = 0; i < setups_.size(); ++i) {
      builders_.emplace_back(setups_[i].stage, counted_[i]->table, std::move(sums.by_stage[i]));
      add_warnings(result_.about.warnings, counted_[i]->table.warnings);
    }
  }

  uint32_t sample_one_in(size_t stage) const {
    if (request_.sample_one_in != 0) return request_.sample_one_in;
    // A few selected invocations would slip through a sample.
    if (request_.selection.narrows()) return 1;
    return static_cast<uint32_t>(
        std::bit_ceil((builders_[stage].invocations() + kSampleSize - 1) / kSampleSize));
  }

  /// The mean time of each stage's invocations, from a replay that times nothing else.
  std::vector<std::optional<double>> reference_times(const Modules& modules) {
    std::vector<std::optional<double>> times;
    for (std::vector<uint64_t>& sums : replay(modules, false).by_stage) {
      times.push_back(Timers(std::move(sums)).ticks_per_probe(0));
    }
    return times;
  }

  /// Each repeat takes another slice of the hash's range, so together they time more of the event.
  Sums timed_replay(const Modules& modules, uint32_t repeat) {
    for (size_t i = 0; i < setups_.size(); ++i) {
      setups_[i].header.sample_limit = ~0U / sample_one_in(i);
      setups_[i].header.sample_phase = repeat * (~0U / request_.repeats);
    }
    Sums sums = replay(modules, true);
    bool missed = false;
    for (size_t i = 0; i < setups_.size(); ++i) {
      if (Timers(sums.by_stage[i]).timed_invocations() > 0 || builders_[i].invocations() == 0)
        continue;
      missed |= std::exchange(setups_[i].header.sample_limit, ~0U) != ~0U;
    }
    return missed ? replay(modules, true) : sums;
  }

  void time(Clock clock, const ClockCalibration& calibration) {
    const ClockOptions options{clock, calibration.mask(), !session_.device().can.is_cpu};
    Modules modules, wholes;
    for (const StageSetup& setup : setups_) {
      modules.push_back(setup.shader->timed(setup.options, options));
      wholes.push_back(setup.shader->timed_whole(setup.options, options));
    }
    std::vector<double> plain, probed, probe_costs, shares, distortions;
    for (uint32_t repeat = 0; repeat < request_.repeats; ++repeat) {
      std::vector<std::optional<double>> references = reference_times(wholes);
      for (size_t i = 0; i < setups_.size(); ++i) {
        const bool is_thin = modules[i]->can_sample && sample_one_in(i) >= kThinSample;
        const double wait = is_thin ? kSettleTime * references[i].value_or(0) : 0;
        setups_[i].header.settle_ticks =
            static_cast<uint32_t>(std::min(wait, calibration.mask() / 2.0));
        // A whole invocation may outlast a narrow clock.
        if (calibration.bits < 32) references[i].reset();
      }
      plain.push_back(session_.time_plain({&work_})[0].value_or(0));
      const Sums sums = timed_replay(modules, repeat);
      probed.push_back(sums.nanoseconds.value_or(0));
      if (repeat + 1 == request_.repeats) result_.about.fidelity.merge(session_.check_fidelity());
      for (size_t i = 0; i < builders_.size(); ++i) {
        const Timers timers(sums.by_stage[i]);
        if (timers.timed_invocations() == 0) continue;
        distortions.push_back(builders_[i].add_times(clock, timers, references[i]));
        probe_costs.push_back(timers.ticks_per_probe(kEmptyProbeTimer).value_or(0));
        shares.push_back(static_cast<double>(timers.timed_invocations()) /
                         static_cast<double>(builders_[i].invocations()));
      }
    }
    Timing& timing = result_.timings.emplace_back(
        Timing{clock, calibration, request_.repeats, median(shares).value_or(0),
               median(probe_costs).value_or(0), median(distortions).value_or(1)});
    timing.set_times(plain, probed);
  }

  Session& session_;
  const ProfileRequest& request_;
  Work work_;
  ProfileResult result_;
  std::vector<StageSetup> setups_;
  Modules counted_;
  std::vector<ProfileBuilder> builders_;
  bool has_clock_ = false;
};

}  // namespace

uint64_t ProfileResult::invocations() const {
  uint64_t total = 0;
  for (const ShaderProfile& shader : shaders) total += shader.invocations;
  return total;
}

bool ProfileResult::below_resolution(const ProfileNode& node) const {
  if (timings.empty()) return false;
  const auto calls = static_cast<double>(std::max<uint64_t>(node.calls, 1));
  return node.total.on(timings[0].clock).mean() / calls <
         static_cast<double>(timings[0].calibration.step);
}

ProfileResult profile(Session& session, const ProfileRequest& request) {
  return Profiler(session, request).run();
}

}  // namespace shaderprobe
