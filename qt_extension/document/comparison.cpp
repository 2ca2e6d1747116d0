#include "qt_extension/document/comparison.h"

#include "qt_extension/document/picture.h"

namespace shaderprobe::ui {

Comparison::Comparison(FrameDiff found) : diff(std::move(found)) {
  for (const size_t side : {0, 1}) {
    if (diff.pictures[side]) pictures[side] = render(*diff.pictures[side]);
  }
  if (!diff.picture || !have_one_size(diff.pictures[0], diff.pictures[1])) return;
  differing = QImage(pictures[1].size(), QImage::Format_ARGB32_Premultiplied);
  auto* pixel = reinterpret_cast<QRgb*>(differing.bits());
  for (const bool differs : diff.picture->differing.pixels)
    *pixel++ = differs ? qRgb(255, 0, 255) : 0;
}

}  // namespace shaderprobe::ui
