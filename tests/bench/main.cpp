// Measures each figure in docs/performance.md beside its baseline, on the best device there is.

#include <fmt/format.h>

#include <algorithm>

#include "tests/bench/bench.h"

namespace shaderprobe::bench {

void Context::report(const std::string& what, double figure, const std::string& unit, Bound bound,
                     double target, const std::string& detail) {
  std::string verdict;
  if (bound != Bound::None) {
    const bool met = bound == Bound::AtMost ? figure <= target : figure >= target;
    missed += met ? 0 : 1;
    verdict = fmt::format("{} {:g}{}", bound == Bound::AtMost ? "<=" : ">=", target,
                          met ? "" : " MISSED");
  }
  fmt::print("  {:<52} {:>8.3f}{:<7} {:<14} {}\n", what, figure, unit, verdict, detail);
  std::fflush(stdout);
}

}  // namespace shaderprobe::bench

int main(int count, char** arguments) {
  using namespace shaderprobe::bench;
  std::vector<std::pair<std::string, void (*)(Context&)>> groups = {
      {"overhead", measure_overhead},       {"shares", measure_shares},
      {"savings", measure_savings},         {"hidden", measure_hidden_draws},
      {"trace", measure_trace_speed},       {"cold", measure_first_answers},
      {"serve", measure_serving},           {"scaling", measure_scaling},
      {"instrument", measure_instrumenting}};
#ifdef SHADERPROBE_PANEL
  groups.emplace_back("panel", measure_panel);
#endif
  const std::vector<std::string> chosen(arguments + 1, arguments + count);
  for (const std::string& name : chosen) {
    if (std::ranges::count(groups, name, &decltype(groups)::value_type::first) != 0) continue;
    fmt::print(stderr, "usage: shaderprobe-bench");
    for (const auto& group : groups) fmt::print(stderr, " [{}]", group.first);
    fmt::print(stderr, "\n");
    return 2;
  }
  try {
    Context context;
    fmt::print("{}\n", context.device.properties().deviceName);
    for (const auto& [name, measure] : groups) {
      if (!chosen.empty() && std::ranges::count(chosen, name) == 0) continue;
      fmt::print("{}\n", name);
      measure(context);
    }
    return context.missed == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "shaderprobe-bench: {}\n", error.what());
    return 3;
  }
}
