// What keeping a capture open gains, and what it costs in memory.

#include <fmt/format.h>

#include "tests/bench/bench.h"

namespace shaderprobe::bench {

void measure_serving(Context& context) {
  const test::Capture capture =
      capture_draws(context, compile("texture.frag", "texture.frag", 64, 64), 64, 64);
  const auto measure = [&](const std::string& what) {
    return run_script("serving.py", {what, test::sibling_program("shaderprobe"), capture.path,
                                     std::to_string(capture.events[0])});
  };
  const auto [alone, served] = measure("second-pixel");
  context.report("second pixel: a new process over serve", alone / served, "x",
                 Context::Bound::AtLeast, 3, fmt::format("{:.3f} s; {:.3f} s", alone, served));
  const auto [before, after] = measure("memory");
  context.report("memory after 1,000 more mixed requests", after / before, "x",
                 Context::Bound::AtMost, 1.05,
                 fmt::format("{:.0f} MB; {:.0f} MB", before / 1024, after / 1024));
}

}  // namespace shaderprobe::bench
