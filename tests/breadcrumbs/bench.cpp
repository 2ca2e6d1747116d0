// Measures what breadcrumbs cost a frame, as ratios to the same frame without the layer.
//
//   breadcrumbs-bench [ROUNDS [SECONDS_PER_SCENE [DRAWS]]]
//
// The defaults are 5, 1 and 2000. On lavapipe, try 1 0.2 100.
//
// The layer reads its settings once, so each setting runs in a process of its own. They take turns.

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "capture/breadcrumbs/variables.h"
#include "replay/os/files.h"
#include "replay/os/process.h"
#include "tests/breadcrumbs/bench_frames.h"

namespace shaderprobe::bench {
namespace {

struct Setting {
  const char* name;
  bool layer = false;
  bool enabled = false;
  bool core = false;
  bool bare_markers = false;
  bool every_draw = false;
};

constexpr std::array kSettings = {
    Setting{"no layer"},
    Setting{"no layer, again"},
    Setting{.name = "idle layer", .layer = true},
    Setting{.name = "breadcrumbs", .layer = true, .enabled = true},
    Setting{.name = "breadcrumbs --every-draw", .layer = true, .enabled = true, .every_draw = true},
    Setting{.name = "breadcrumbs --core", .layer = true, .enabled = true, .core = true},
    Setting{.name = "buffer markers, no layer", .bare_markers = true},
};

/// The rounds of one setting and scene.
using Samples = std::vector<Times>;

int run_child(const Load& load) {
  std::string device;
  for (const Times& times : time_scenes(load, device)) {
    fmt::print("{} {} ", times.frame, times.recording);
  }
  fmt::print("{}\n", device);
  return 0;
}

os::Output launch(const Setting& setting, const Load& load) {
  os::Launch child{{os::own_program(), setting.bare_markers ? "--bare" : "--child",
                    fmt::format("{}", load.seconds), std::to_string(load.draws)}};
  if (setting.layer) {
    child.environment = {{"VK_ADD_LAYER_PATH", os::private_directory() / "layer"},
                         {"VK_INSTANCE_LAYERS", breadcrumbs::kLayerName},
                         {"VK_LOADER_DEBUG", "layer"},
                         {breadcrumbs::kEnableVariable, setting.enabled ? "1" : "0"},
                         {breadcrumbs::kEveryDrawVariable, setting.every_draw ? "1" : "0"},
                         {breadcrumbs::kCoreVariable, setting.core ? "1" : "0"}};
  }
  os::Output output = os::run(child);
  if (!output.status.ok() && !setting.bare_markers) throw std::runtime_error(output.err);
  // A layer that did not load would look free.
  if (setting.layer && output.err.find("libshaderprobe_breadcrumbs_layer") == std::string::npos) {
    throw std::runtime_error("the loader did not load the layer");
  }
  return output;
}

double median(Samples samples, double Times::*field) {
  std::ranges::sort(samples, {}, field);
  return (samples[samples.size() / 2].*field + samples[(samples.size() - 1) / 2].*field) / 2;
}

void print_row(const char* name, const Samples& samples, const Samples& plain) {
  if (samples.empty()) return fmt::print("  {:26} did not run on this device\n", name);
  const double base = median(plain, &Times::frame);
  const auto [least, most] = std::ranges::minmax(samples, {}, &Times::frame);
  fmt::print("  {:26} {:8.3f} ms  {:.4f}x ({:.4f} to {:.4f})  recording and submitting {:.3f} ms\n",
             name, median(samples, &Times::frame), median(samples, &Times::frame) / base,
             least.frame / base, most.frame / base, median(samples, &Times::recording));
}

int run(int rounds, const Load& load) {
  if (rounds < 1) throw std::runtime_error("there must be at least one round");
  std::array<std::array<Samples, kSettings.size()>, kScenes.size()> samples;
  std::string device;
  for (size_t turn = 0; turn < rounds * kSettings.size(); ++turn) {
    const size_t setting = turn % kSettings.size();
    const os::Output output = launch(kSettings[setting], load);
    if (!output.status.ok()) continue;
    std::istringstream fields(output.out);
    for (auto& scene : samples) {
      Times& times = scene[setting].emplace_back();
      fields >> times.frame >> times.recording;
    }
    std::getline(fields >> std::ws, device);
  }
  fmt::print("{}: {} draws a frame, the median of {} rounds\n", device, load.draws, rounds);
  for (size_t scene = 0; scene < kScenes.size(); ++scene) {
    fmt::print("Each draw {}\n", kScenes[scene].name);
    for (size_t i = 0; i < kSettings.size(); ++i) {
      print_row(kSettings[i].name, samples[scene][i], samples[scene][0]);
    }
  }
  return 0;
}

}  // namespace
}  // namespace shaderprobe::bench

int main(int count, char** arguments) try {
  using namespace shaderprobe::bench;
  const std::string first = count > 1 ? arguments[1] : "5";
  const Load load{count > 2 ? std::stod(arguments[2]) : 1,
                  count > 3 ? static_cast<uint32_t>(std::stoul(arguments[3])) : 2000,
                  first == "--bare"};
  if (first == "--child" || load.bare_markers) return run_child(load);
  return run(std::stoi(first), load);
} catch (const std::exception& error) {
  fmt::print(stderr, "breadcrumbs-bench: {}\n", error.what());
  return 1;
}
