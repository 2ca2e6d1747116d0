#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <vector>

#include "replay/report/canvas.h"

namespace shaderprobe {

/// Numbers by row and column.
struct Grid {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<double> values;
  /// Of each cell. With more than one, `values` holds them cell by cell.
  uint32_t components = 1;
};

/// NumPy's format: float64, height x width, and x components if there are several.
void write_npy(std::ostream& out, const Grid& grid);
/// Channels of 32-bit floats: Y for one component, R, G, B and A for up to four, or else C00 on.
void write_exr(std::ostream& out, const Grid& grid);

/// Writes the picture to a .png, or else the numbers to an .exr or an .npy. Throws InputError.
void save_grid(const std::filesystem::path& path, const std::function<Canvas()>& picture,
               const std::function<Grid()>& numbers);
/// Throws InputError unless `path` ends in one of those.
void check_grid_path(const std::filesystem::path& path);

}  // namespace shaderprobe
