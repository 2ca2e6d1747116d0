#pragma once

// For tests that make a capture and run shaderprobe on it.

#include <nlohmann/json.hpp>

#include "instrument/values/json_integers.h"
#include "replay/os/process.h"
#include "tests/support/capturing_device.h"
#include "tests/support/shaders.h"

namespace shaderprobe::test {

using Json = nlohmann::ordered_json;
using Arguments = std::vector<std::string>;
using Environment = std::map<std::string, std::optional<std::string>>;

struct Run {
  int status = 0;
  std::string out;
  std::string err;

  Json json() const { return Json::parse(out); }
};

/// Runs the command line program.
Run shaderprobe(const Arguments& arguments, const Environment& environment = {});
/// Runs it with --json. Throws, with its message, unless it exits with status 0.
Json shaderprobe_json(Arguments arguments);

/// A capture, with the ids of its draws and dispatches.
struct Capture {
  explicit Capture(std::filesystem::path file);

  /// `command` on the draw or dispatch with that index.
  Arguments on(const std::string& command, size_t index, const Arguments& more = {}) const;
  Json trace(const Arguments& more, size_t index = 0) const {
    return shaderprobe_json(on("trace", index, more));
  }
  Json profile(const Arguments& more = {}, size_t index = 0) const {
    return shaderprobe_json(on("profile", index, more));
  }

  std::filesystem::path path;
  std::vector<uint32_t> events;
};

struct NpyArray {
  size_t height = 0;
  size_t width = 0;
  std::vector<double> values;
  size_t components = 1;

  double at(size_t x, size_t y, size_t component = 0) const {
    return values.at((y * width + x) * components + component);
  }
};

NpyArray read_npy(const std::filesystem::path& path);

struct HeatmapRun {
  Json json;
  NpyArray cells;
};

/// Runs `heatmap` with an NPY file as its output, and reads that.
HeatmapRun heatmap(const std::filesystem::path& capture, const Arguments& more);

/// The first item of `list` whose `key` is `value`. Throws if there is none.
const Json& find(const Json& list, const std::string& key, const Json& value);

/// One draw of a triangle that covers a float target.
Capture capture_fragments(CapturingDevice& device, const Words& fragment, uint32_t width = 8,
                          uint32_t height = 8, const std::vector<gpu::Binding>& bindings = {});
/// One dispatch.
Capture capture_dispatch(CapturingDevice& device, const gpu::ComputeDescription& description,
                         uint32_t groups_x = 1, uint32_t groups_y = 1, uint32_t groups_z = 1);

}  // namespace shaderprobe::test
