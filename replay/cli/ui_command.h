#pragma once

// The command line and the panel's own program both read these options.

#include "replay/analysis/heatmap.h"
#include "replay/cli/command.h"

namespace shaderprobe::cli {

struct UiCommand {
  std::optional<uint32_t> event;
  Selection selection;
  std::filesystem::path screenshot;
  std::optional<std::array<uint32_t, 2>> size;
  /// An index into kThemeNames.
  std::optional<size_t> theme;
  /// An index into kLayoutNames.
  std::optional<size_t> layout;
  /// The capture from before.
  std::filesystem::path compared;
  std::optional<Metric> metric;
  /// A variable to show across the picture.
  std::string variable;
  /// The views to bring to the front.
  std::vector<std::string> views;
  /// The extension has started it, and speaks to it over standard input and output.
  bool hosted = false;
};
inline constexpr std::array<std::string_view, 3> kThemeNames = {"system", "light", "dark"};

inline constexpr std::array<std::string_view, 4> kLayoutNames = {"pixel", "profile", "findings",
                                                                 "compare"};

CommandType ui_command(int (*run)(Context&, const UiCommand&));

}  // namespace shaderprobe::cli
