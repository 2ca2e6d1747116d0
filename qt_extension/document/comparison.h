#pragma once

#include <QImage>

#include "replay/compare/frame_diff.h"

namespace shaderprobe::ui {

/// An earlier capture against the open one.
struct Comparison {
  explicit Comparison(FrameDiff found);

  FrameDiff diff;
  /// Null where a frame has no final image.
  std::array<QImage, 2> pictures;
  /// Transparent where they are the same. Null unless they have one size.
  QImage differing;
};

}  // namespace shaderprobe::ui
