#pragma once

#include "qt_extension/document/results.h"

namespace shaderprobe::ui {

/// What lies over the picture: a heatmap, a variable, or the mask of a finding.
struct Overlay {
  const Provenance* about = nullptr;
  Stage stage = Stage::Fragment;
  uint32_t width = 0, height = 0;
  QString title;
  /// The values at the ends of its colours, unless the user gives others. Nothing for a mask.
  std::optional<std::array<double, 2>> range;
  /// Its colours are those of a heatmap, and not three channels.
  bool is_scalar = true;
  /// Of the first component, from its least to its greatest value.
  std::vector<uint64_t> histogram;
  /// Transparent where there is nothing.
  std::function<QRgb(size_t cell, std::array<double, 2> range)> color;
  std::function<QString(size_t cell)> text;
};

/// It refers to the results.
std::optional<Overlay> overlay_of(const Results& results);

}  // namespace shaderprobe::ui
