// How fast traces are, beside RenderDoc's debugger and beside a plain replay.

#include <fmt/format.h>

#include <random>

#include "instrument/trace/player.h"
#include "replay/analysis/trace.h"
#include "replay/session/session.h"
#include "replay/text/text.h"
#include "tests/bench/bench.h"

namespace shaderprobe::bench {
namespace {

using Bound = Context::Bound;

TraceRequest pixel_request(uint32_t event, uint32_t x, uint32_t y) {
  return {.event = event,
          .selection = {.pixels = Selection::Pixels{x, y}},
          .detail = Detail::Variables};
}

void measure_player(Context& context, const Steps& steps) {
  std::optional<Player> player;
  const double indexing = seconds_of([&] { player.emplace(steps); });
  std::mt19937 random(1);
  constexpr int kSeeks = 1000;
  size_t shown = 0;
  const double seeking = seconds_of([&] {
    for (int i = 0; i < kSeeks; ++i) {
      player->seek(random() % steps.size());
      shown += player->variables().size() + player->call_stack().size();
    }
  });
  context.report("seek, with variables and call stack", seeking / kSeeks * 1e3, " ms",
                 Bound::AtMost, 1,
                 fmt::format("{} steps, indexed once in {}; {} rows a seek", grouped(steps.size()),
                             duration(indexing * 1e9), shown / kSeeks));
}

void measure_long_pixel(Context& context) {
  const uint32_t side = context.is_cpu ? 8 : 128;
  const test::Capture capture = capture_draws(
      context, compile("terrain.frag", "terrain.frag", side, side, {"LONG"}), side, side);
  const uint32_t event = capture.events.back();
  const uint32_t x = side / 2;
  const uint32_t y = side * 5 / 8;
  std::array<double, 2> debugger{};
  const double script = seconds_of([&] {
    debugger = run_script("baselines.py", {"debug-pixel", capture.path, std::to_string(event),
                                           std::to_string(x), std::to_string(y)});
  });

  Session session(capture.path);
  TraceResult result;
  const double first = seconds_of([&] { result = run(session, pixel_request(event, x, y)); });
  const Steps& steps = result.trace.invocations.at(0).steps;
  if (result.trace.truncated) throw std::runtime_error("the long trace is cut short");
  context.report("long pixel, capture open: DebugPixel over ours", debugger[0] / first, "x",
                 context.on_gpu(Bound::AtLeast), 30,
                 fmt::format("{:.2f} s for {} steps; {:.3f} s for {}; {}", debugger[0],
                             grouped(static_cast<uint64_t>(debugger[1])), first,
                             grouped(steps.size()), fidelity_of(result.info)));
  const auto bytes = static_cast<double>(steps.words().size() * 4);
  context.report("decoded trace over its records",
                 static_cast<double>(steps.memory_bytes()) / bytes, "x", Bound::AtMost, 4,
                 grouped(steps.words().size() * 4) + " bytes of records");

  for (const test::Arguments& form : {test::Arguments{}, test::Arguments{"--json"}}) {
    test::Arguments arguments = capture.on("trace", 2, {"--pixel", fmt::format("{},{}", x, y)});
    arguments.insert(arguments.begin(), {"resources", test::sibling_program("shaderprobe")});
    arguments.insert(arguments.end(), form.begin(), form.end());
    const double process = run_script("baselines.py", arguments)[0];
    context.report(fmt::format("long pixel, whole process, {}: script over ours",
                               form.empty() ? "text" : "JSON"),
                   script / process, "x", Bound::AtLeast, 5,
                   fmt::format("{:.2f} s; {:.2f} s", script, process));
  }

  // Several times as many steps, for the player.
  const test::Capture longer = capture_million_steps(context);
  Session other(longer.path);
  const TraceResult million =
      run(other, TraceRequest{longer.events[0], {.thread = Selection::Id{}}});
  measure_player(context, million.trace.invocations.at(0).steps);
}

void measure_next_pixel(Context& context) {
  const uint32_t width = context.is_cpu ? 320 : 1920;
  const uint32_t height = width * 9 / 16;
  const test::Capture capture =
      capture_draws(context, compile("terrain.frag", "terrain.frag", width, height), width, height);
  for (const size_t draw : {2, 0}) {
    Session session(capture.path);
    const uint32_t event = capture.events[draw];
    const TraceResult first = run(session, pixel_request(event, width / 2, height * 5 / 8));
    const ShaderEvent work = session.work(event);
    const uint32_t built = session.statistics().pipelines_built;
    std::vector<double> next, plain;
    for (uint32_t i = 1; i <= 7; ++i) {
      next.push_back(seconds_of(
          [&] { run(session, pixel_request(event, width / 2 + 17 * i, height * 5 / 8)); }));
      plain.push_back(seconds_of([&] { session.time_plain({&work}); }));
    }
    context.report(
        fmt::format("next pixel of draw {} over a plain replay", draw + 1),
        *median(next) / *median(plain), "x", context.on_gpu(Bound::AtMost), 1.5,
        fmt::format("{} and {}; {} new pipelines; {}", duration(*median(next) * 1e9),
                    duration(*median(plain) * 1e9), session.statistics().pipelines_built - built,
                    fidelity_of(first.info)));
  }
}

}  // namespace

void measure_trace_speed(Context& context) {
  measure_long_pixel(context);
  measure_next_pixel(context);
}

}  // namespace shaderprobe::bench
