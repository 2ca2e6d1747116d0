#pragma once

#include "replay/analysis/check.h"
#include "replay/compare/saved_run.h"

namespace shaderprobe {

struct DeviceDiffRequest {
  const SavedRun& other;
  /// A texel_distance. Devices may round otherwise, and filter with 8 bits.
  double tolerance = kUsualTolerance;

  static constexpr double kUsualTolerance = 0.02;
};

/// Where one capture first comes out otherwise on two devices. The saved run is the second.
struct DeviceDiff {
  struct Line {
    /// Of the invocation.
    Selection selection;
    std::string file;
    uint32_t line = 0;
    std::string source;
    /// What each device made there, as in a trace, and as JSON.
    std::string name;
    std::array<std::string, 2> values;
    /// Those that differ already, each with its name and both values.
    std::vector<std::array<std::string, 3>> inputs;
  };
  struct Parting {
    uint32_t event = 0;
    std::string kind, shader;
    std::string resource;
    bool is_image = true;
    /// Pixels or words.
    uint64_t count = 0;
    PixelBox bounds{};
    std::array<uint32_t, 2> example{};
    std::array<TexelValue, 2> values;
    /// The whole image on each.
    std::array<Image, 2> pictures;
    /// Nothing if no saved trace shows it.
    std::optional<Line> line;
    /// Without a line: what a check finds there on this device.
    std::vector<Finding> suspects;
  };

  std::array<Provenance, 2> info;
  std::optional<Parting> parting;

  std::optional<bool> same() const;
};

/// Throws InputError if the run is of another capture.
DeviceDiff run(Session& session, const DeviceDiffRequest& request);

}  // namespace shaderprobe
