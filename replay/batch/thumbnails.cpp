#include "replay/batch/thumbnails.h"

#include <algorithm>

#include "replay/os/files.h"
#include "replay/report/heatmap_report.h"

namespace shaderprobe::batch {
namespace {

constexpr uint32_t kThumbnailSide = 512;

uint32_t stride_for(uint32_t width, uint32_t height) {
  return height == 1 ? 1 : (std::max(width, height) + kThumbnailSide - 1) / kThumbnailSide;
}

/// Each cell is the hottest of those that it stands for, so that no hot spot is lost.
Heatmap shrunk(Heatmap map) {
  const uint32_t stride = stride_for(map.width, map.height);
  const uint32_t width = (map.width + stride - 1) / stride;
  const uint32_t height = (map.height + stride - 1) / stride;
  std::vector<uint64_t> cells(size_t{width} * height);
  for (size_t i = 0; i < map.cells.size(); ++i) {
    uint64_t& cell = cells[i / map.width / stride * width + i % map.width / stride];
    cell = std::max(cell, map.cells[i]);
  }
  std::tie(map.width, map.height, map.cells) = std::tuple(width, height, std::move(cells));
  if (map.target)
    std::tie(map.targets[*map.target].width, map.targets[*map.target].height) =
        std::pair(width, height);
  return map;
}

Canvas thumbnail(const Image& image) {
  const uint32_t stride = stride_for(image.width, image.height);
  Canvas canvas(static_cast<int>((image.width + stride - 1) / stride),
                static_cast<int>((image.height + stride - 1) / stride), {});
  for (int y = 0; y < canvas.height(); ++y) {
    for (int x = 0; x < canvas.width(); ++x)
      canvas.fill(x, y, 1, 1, image.display(x * stride, y * stride));
  }
  return canvas;
}

void save(const std::filesystem::path& path, const Canvas& canvas) {
  os::write_atomically(path, [&](std::ostream& out) { canvas.write_png(out); });
}

}  // namespace

void save_thumbnail(const std::filesystem::path& path, const Image& image) {
  save(path, thumbnail(image));
}

void save_thumbnail(const std::filesystem::path& path, const Heatmap& map) {
  save(path, draw_heatmap(shrunk(map), {.locates_maximum = false}));
}

}  // namespace shaderprobe::batch
