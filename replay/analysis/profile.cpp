#include "replay/analysis/profile.h"

#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <utility>

#include "instrument/passes/profile_pass.h"
#include "instrument/passes/runtime.h"
#include "replay/analysis/lane_counts.h"
#include "replay/analysis/savings.h"
#include "replay/error.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe {
namespace {

/// A sample has between half this many invocations and this many.
constexpr uint64_t kSampleSize = 4096;
/// From here on, the timed invocations are few enough to wait until they are the GPU's oldest.
constexpr uint32_t kThinSample = 16;
/// How long they wait, in lives of a mean invocation. After less they are still held back; after
/// more their neighbours are gone, and the caches that they would have shared are cold.
constexpr double kSettleTime = 0.6;

/// By default, savings get half the time that the profile has taken so far, and at least this.
constexpr std::chrono::milliseconds kSavingsTime(800);

std::vector<uint64_t> sums_of(const ProbedRun& run, size_t stage) {
  return run.stages[stage].module<ProfileModule>()->decode(run.stages[stage].header, run.records);
}

class Profiler {
 public:
  Profiler(Target& target, const ProfileRequest& request) : target_(target), request_(request) {}

  ProfileResult run() {
    if (request_.savings > 0U || !request_.what_if.empty()) {
      if (!target_.can_replay())
        throw InputError("measuring a saving needs a capture, not a running program");
      if (request_.selection.narrows())
        throw InputError("a saving is the whole event's, and cannot have a selection");
    }
    target_.can_replay() ? count_and_then_time() : count_and_time_at_once();
    result_.is_on_cpu = target_.quirks().times_mean_nothing;
    if (wants_ticks() && timings_for(counted_.stages[0].stage).empty()) {
      result_.info.warnings.push_back(
          counted_.works[0]->event.traces_rays()
              ? "only the device clock can time ray tracing shaders, so costs are counts of "
                "instructions"
              : target_.device().name +
                    " has no such shader clock, so costs are counts of instructions");
    }
    for (const ProfileBuilder& builder : builders_) result_.shaders.push_back(builder.finish());
    for (const auto& [stage, counts] : lane_counts_)
      add_lane_findings(result_.shaders[stage], counts);
    if (target_.can_replay() && !request_.selection.narrows()) {
      if (times_a_gpu()) attempt("the driver gave no statistics", [&] { add_statistics(); });
      add_savings();
    }
    for (Timing& timing : result_.timings) {
      Ticks total;
      for (const ShaderProfile& shader : result_.shaders) {
        if (!shader.tree.empty()) total += shader.tree[0].total.on(timing.clock);
      }
      timing.spread = total.spread();
    }
    if (request_.selection.pixels && builders_.size() == 1)
      result_.info.fidelity.note_shown({*request_.selection.pixels});
    return std::move(result_);
  }

 private:
  bool wants_ticks() const {
    return !request_.clocks.empty() &&
           !(request_.only_telling_ticks && target_.quirks().times_mean_nothing);
  }

  std::vector<Timing> timings_for(Stage stage) const {
    std::vector<Timing> timings;
    for (const Clock clock : request_.clocks) {
      if (!wants_ticks() || (request_.only_telling_ticks && !timings.empty())) break;
      if (const auto found = can_time(clock, stage) ? target_.calibration(clock) : std::nullopt)
        timings.push_back({.clock = clock, .calibration = *found, .repeats = request_.repeats});
    }
    return timings;
  }

  /// `own` has the flags of the plan that differ from run to run.
  ProbedRun probe(const std::function<void(StageSetup&)>& instrument, ProbePlan own = {}) {
    own.events = EventRange::of(request_.event);
    own.selection = request_.selection;
    own.record_words = 1U << 24;
    own.needs_clocks = !request_.clocks.empty();
    own.instrument = [&](StageSetup& setup) {
      instrument(setup);
      return true;
    };
    own.arm = [&](std::span<StageSetup> stages, RecordSpace& space) {
      parts_.resize(stages.size());
      for (StageSetup& setup : stages) {
        setup.header.set_part(parts_[setup.index]);
        setup.header.data =
            space.allocate(setup.module<ProfileModule>()->data_words(parts_[setup.index]));
      }
    };
    ProbedRun run = probe_event(target_, own);
    if (builders_.empty()) result_.info = run.info;
    if (own.checks_fidelity) result_.info.merge(run.info);
    return run;
  }

  /// The counters are the last of a module's sums. Returns the timers before them.
  Timers add_builder(size_t stage) {
    const ProfileTable& table = counted_.stages[stage].module<ProfileModule>()->table;
    const std::vector<uint64_t> sums = sums_of(counted_, stage);
    const auto counters = sums.end() - std::min<ptrdiff_t>(table.counters, std::ssize(sums));
    builders_.emplace_back(counted_.stages[stage].stage, table, std::vector(counters, sums.end()));
    add_warnings(result_.info.warnings, table.warnings);
    return Timers({sums.begin(), counters});
  }

  void count_and_time_at_once() {
    counted_ = probe([&](StageSetup& setup) {
      const std::vector<Timing> timings = timings_for(setup.stage);
      timings.empty()
          ? setup.instrument(instrument_counts)
          : setup.instrument(instrument_counts_and_times, clock_options(target_, timings[0]));
    });
    std::vector<Timing> timings = timings_for(counted_.stages[0].stage);
    std::vector<double> probe_costs;
    for (size_t i = 0; i < counted_.stages.size(); ++i) {
      const Timers timers = add_builder(i);
      if (timings.empty() || timers.timed_invocations() == 0) continue;
      builders_[i].add_times(timings[0].clock, timers, std::nullopt);
      probe_costs.push_back(timers.ticks_per_probe(kEmptyProbeTimer).value_or(0));
    }
    if (probe_costs.empty()) return;
    timings[0].repeats = 1;
    timings[0].probe_ticks = *median(probe_costs);
    result_.timings = {timings[0]};
    result_.info.warnings.emplace_back(
        "a live run counts and times at once, so times are longer than a capture's, most of all in "
        "short functions");
  }

  void count_and_then_time() {
    counted_ = probe([](StageSetup& setup) { setup.instrument(instrument_counts); });
    for (size_t i = 0; i < counted_.stages.size(); ++i) add_builder(i);
    for (const LineSpan& lines : request_.what_if) check_has_code(counted_.stages, lines);
    if (std::ranges::none_of(builders_, &ProfileBuilder::invocations)) return;
    for (const StageSetup& setup : counted_.stages) {
      if (request_.selection.narrows() || builders_[setup.index].invocations() == 0) continue;
      attempt("lanes are not counted", [&] {
        const LaneCounts& counts = lane_counts_[setup.index] =
            count_lanes(target_, setup, builders_[setup.index].finish(), stepped_in(setup));
        builders_[setup.index].set_lanes(counts.lanes);
      });
    }
    for (const Timing& timing : timings_for(counted_.stages[0].stage))
      time(result_.timings.emplace_back(timing));
  }

  /// A driver that fails at one more pipeline does not cost the rest of the result.
  void attempt(const std::string& loss, const std::function<void()>& step) {
    try {
      step();
    } catch (const ReplayError& error) {
      add_warnings(result_.info.warnings, {loss + ": " + error.what()});
    }
  }

  bool times_a_gpu() const { return !request_.clocks.empty() && !result_.is_on_cpu; }

  void add_statistics() {
    for (const layer::Statistic& each : target_.driver_statistics(*counted_.works[0])) {
      for (ShaderProfile& shader : result_.shaders) {
        if ((each.stages >> static_cast<uint32_t>(shader.stage) & 1) != 0)
          shader.statistics.push_back({each.name, each.description, each.value});
      }
    }
  }

  void add_savings() {
    const auto now = std::chrono::steady_clock::now();
    SavingsRequest request{.parts = request_.savings.value_or(times_a_gpu() ? kDefaultSavings : 0),
                           .ranges = request_.what_if};
    if (!request_.savings)
      request.deadline = now + std::max<std::chrono::nanoseconds>((now - start_) / 2, kSavingsTime);
    for (const StageSetup& setup : counted_.stages) {
      ShaderProfile& shader = result_.shaders[setup.index];
      if (shader.tree.empty() || (request.parts == 0 && request.ranges.empty())) continue;
      attempt("savings are not measured", [&] {
        if (const auto time = measure_savings(target_, setup, request, shader))
          result_.gpu_time = time;
      });
    }
  }

  /// A small shader gets all its timers, so that another selection needs no compile.
  std::vector<bool> stepped_in(const StageSetup& setup) const {
    if (!is_large(setup.shader->behaviour())) return {};
    const auto counted = std::ranges::find_if(counted_.stages, [&](const StageSetup& other) {
      return other.stage == setup.stage && other.options.table_entry == setup.options.table_entry;
    });
    const std::vector<uint64_t> counters = sums_of(counted_, counted->index);
    return {counters.begin(), counters.end()};
  }

  uint32_t sample_one_in(size_t stage) const {
    if (request_.sample_one_in != 0) return request_.sample_one_in;
    // A few selected invocations would slip through a sample.
    if (request_.selection.narrows()) return 1;
    return static_cast<uint32_t>(
        std::bit_ceil((builders_[stage].invocations() + kSampleSize - 1) / kSampleSize));
  }

  /// The mean time of each stage's invocations, from a replay that times nothing else.
  std::vector<std::optional<double>> reference_times(const Timing& timing) {
    const ClockOptions clock = clock_options(target_, timing);
    const ProbedRun run =
        probe([&](StageSetup& setup) { setup.instrument(instrument_whole_time, clock); },
              {.checks_fidelity = false});
    std::vector<std::optional<double>> times;
    for (StageSetup setup : run.stages) {
      const std::optional<double> ticks = Timers(sums_of(run, setup.index)).ticks_per_probe(0);
      const bool is_thin =
          setup.instrument(instrument_times, clock, stepped_in(setup)).can_sample &&
          sample_one_in(setup.index) >= kThinSample;
      const double wait = is_thin ? kSettleTime * ticks.value_or(0) : 0;
      parts_[setup.index].settle_ticks = static_cast<uint32_t>(std::min(wait, clock.mask / 2.0));
      // A whole invocation may outlast a narrow clock.
      times.push_back(timing.calibration.bits < 32 ? std::nullopt : ticks);
    }
    return times;
  }

  /// Each repeat takes another slice of the hash's range, so together they time more of the event.
  ProbedRun timed_replay(const Timing& timing, uint32_t repeat) {
    const auto replay = [&] {
      return probe(
          [&](StageSetup& setup) {
            setup.instrument(instrument_times, clock_options(target_, timing), stepped_in(setup));
          },
          {.checks_fidelity = repeat + 1 == request_.repeats, .timed = true});
    };
    for (size_t i = 0; i < parts_.size(); ++i) {
      parts_[i].sample_limit = ~0U / sample_one_in(i);
      parts_[i].sample_phase = repeat * (~0U / request_.repeats);
    }
    ProbedRun run = replay();
    bool missed = false;
    for (size_t i = 0; i < parts_.size(); ++i) {
      if (Timers(sums_of(run, i)).timed_invocations() > 0 || builders_[i].invocations() == 0)
        continue;
      missed |= std::exchange(parts_[i].sample_limit, ~0U) != ~0U;
    }
    return missed ? replay() : std::move(run);
  }

  void time(Timing& timing) {
    std::vector<double> plain, probed, probe_costs, shares, distortions;
    for (uint32_t repeat = 0; repeat < request_.repeats; ++repeat) {
      const std::vector<std::optional<double>> references = reference_times(timing);
      plain.push_back(target_.time_plain(counted_.works)[0].value_or(0));
      const ProbedRun run = timed_replay(timing, repeat);
      probed.push_back(run.nanoseconds.value_or(0));
      for (size_t i = 0; i < builders_.size(); ++i) {
        const Timers timers(sums_of(run, i));
        if (timers.timed_invocations() == 0) continue;
        distortions.push_back(builders_[i].add_times(timing.clock, timers, references[i]));
        probe_costs.push_back(timers.ticks_per_probe(kEmptyProbeTimer).value_or(0));
        shares.push_back(static_cast<double>(timers.timed_invocations()) /
                         static_cast<double>(builders_[i].invocations()));
      }
    }
    timing.sampled = median(shares).value_or(0);
    timing.probe_ticks = median(probe_costs).value_or(0);
    timing.distortion = median(distortions).value_or(1);
    timing.set_times(plain, probed);
  }

  Target& target_;
  const ProfileRequest& request_;
  ProfileResult result_;
  /// It keeps the tables that the builders refer to.
  ProbedRun counted_;
  // By stage.
  std::vector<ProfilePart> parts_;
  std::vector<ProfileBuilder> builders_;
  std::map<size_t, LaneCounts> lane_counts_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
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

ProfileResult run(Target& target, const ProfileRequest& request) {
  return Profiler(target, request).run();
}

}  // namespace shaderprobe
