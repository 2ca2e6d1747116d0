// What timing costs, and whether it is right.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "replay/analysis/heatmap.h"
#include "replay/analysis/profile.h"
#include "replay/analysis/ranking.h"
#include "replay/session/session.h"
#include "replay/text/text.h"
#include "tests/bench/bench.h"

namespace shaderprobe::bench {
namespace {

using Bound = Context::Bound;

struct Sizes {
  uint32_t width, height, side, repeats;
};

Sizes sizes_for(const Context& context) {
  return context.is_cpu ? Sizes{320, 180, 256, 3} : Sizes{1920, 1080, 2048, 9};
}

void report_overhead(Context& context, const std::string& what, const Timing& timing,
                     const Provenance& info, double target) {
  context.report(
      what, timing.overhead.value(), "x", context.on_gpu(Bound::AtMost), target,
      fmt::format("plain {}, {} timed, spread {}, step {}, probe {:.1f}, distortion {:.2f}, {}",
                  duration(*timing.plain_time), percent(timing.sampled, 1),
                  percent(timing.spread, 1), timing.calibration.step, timing.probe_ticks,
                  timing.distortion, fidelity_of(info)));
}

void measure_workload(Context& context, const std::string& name, const test::Capture& capture) {
  Session session(capture.path);
  const uint32_t event = capture.events.back();
  const uint32_t repeats = sizes_for(context).repeats;
  const Heatmap map =
      run(session, HeatmapRequest{.first = event, .last = event, .repeats = repeats});
  report_overhead(context, name + ": time heatmap", map.timing.value(), map.info, 1.03);
  const ProfileResult sampled = run(session, ProfileRequest{.event = event, .repeats = repeats});
  for (const Timing& timing : sampled.timings) {
    report_overhead(
        context,
        fmt::format("{}: profile, {} clock", name, kClockNames[static_cast<size_t>(timing.clock)]),
        timing, sampled.info, 1.15);
  }
  const ProfileResult whole = run(session, ProfileRequest{event, {}, {Clock::Subgroup}, 3, 1});
  context.report(name + ": profile with no sampling", whole.timings.at(0).overhead.value(), "x",
                 Bound::None, 0, "");
  // Both should find the same time in the whole shader, though one of them has hardly any probes.
  double cells = 0;
  for (const uint64_t cell : map.cells) cells += static_cast<double>(cell);
  context.report(name + ": profile's total over the heatmap's",
                 sampled.shaders[0].tree[0].total.on(Clock::Subgroup).mean() / cells, "x",
                 Bound::None, 0, "");
}

void report_shares(Context& context, const std::string& name, const test::Capture& capture) {
  Session session(capture.path);
  const ProfileResult result = run(session, ProfileRequest{.event = capture.events.back()});
  const ShaderProfile& shader = result.shaders[0];
  for (const Timing& timing : result.timings) {
    std::vector<double> shares;
    double worst = 0;
    for (const auto& [function, units] : {std::pair("one", 1), {"two", 2}, {"four", 4}}) {
      const auto node = std::ranges::find(shader.functions, function, &ProfileNode::name);
      shares.push_back(100 * node->total.on(timing.clock).mean() /
                       shader.tree[0].total.on(timing.clock).mean());
      worst = std::max(worst, std::abs(shares.back() - 100.0 * units / 7));
    }
    context.report(fmt::format("{}, {} clock: largest error", name,
                               kClockNames[static_cast<size_t>(timing.clock)]),
                   worst, " points", context.on_gpu(Bound::AtMost), 3,
                   fmt::format("{:.1f}%", fmt::join(shares, "%, ")));
  }
}

}  // namespace

void measure_overhead(Context& context) {
  const auto [width, height, side, repeats] = sizes_for(context);
  for (const std::string name : {"terrain", "texture"}) {
    const test::Words shader = compile(name + ".frag", name + ".frag", width, height);
    measure_workload(context, name, capture_draws(context, shader, width, height));
  }
  measure_workload(
      context, "shared",
      capture_square(context, compile("shared.comp", "shared.comp", side, side), side));
}

void measure_shares(Context& context) {
  const auto [width, height, side, repeats] = sizes_for(context);
  for (const std::string kind : {"ARITHMETIC", "STRAIGHT", "TEXTURE"}) {
    const test::Words shader = compile("shares.glsl", "shares.frag", width, height, {kind});
    report_shares(context, kind, capture_draws(context, shader, width, height));
  }
  const test::Words shader = compile("shares.glsl", "shares.comp", side, side, {"SHARED"});
  report_shares(context, "SHARED", capture_square(context, shader, side));
}

void measure_hidden_draws(Context& context) {
  const auto [width, height, side, repeats] = sizes_for(context);
  const test::Capture capture = capture_draws(
      context, compile("terrain.frag", "terrain.frag", width, height), width, height, true);
  Session session(capture.path);
  const Heatmap counts = run(session, HeatmapRequest{.metric = Metric::Invocations});
  context.report("fragments shaded by a hidden draw",
                 static_cast<double>(counts.events.at(2).invocations.value()), "", Bound::AtMost, 0,
                 fmt::format("the visible draw: {}", counts.events[0].invocations.value()));
  const auto probed_time = [&](uint32_t event) {
    return run(session, HeatmapRequest{.first = event, .last = event})
        .timing.value()
        .probed_time.value();
  };
  const double hidden = probed_time(capture.events[2]);
  const double visible = probed_time(capture.events[0]);
  context.report("its time under probes, over the visible draw's", hidden / visible, "x",
                 Bound::None, 0, fmt::format("{} and {}", duration(hidden), duration(visible)));
}

}  // namespace shaderprobe::bench
