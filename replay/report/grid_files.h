#pragma once

#include <cstdint>
#include <iosfwd>
#include <vector>

namespace shaderprobe {

/// Numbers by row and column.
struct Grid {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<double> values;
};

/// NumPy's format: float64, height x width.
void write_npy(std::ostream& out, const Grid& grid);
/// One channel, Y, of 32-bit floats.
void write_exr(std::ostream& out, const Grid& grid);

}  // namespace shaderprobe
