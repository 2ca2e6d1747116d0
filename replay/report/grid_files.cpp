#include "replay/report/grid_files.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <fmt/format.h>

#include <ostream>

#include "instrument/error.h"
#include "replay/os/files.h"
#include "replay/text/text.h"

namespace shaderprobe {

void write_npy(std::ostream& out, const Grid& grid) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  std::string header =
      fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': ({}, {}{}), }}", grid.height,
                  grid.width, grid.components > 1 ? fmt::format(", {}", grid.components) : "");
  // The data starts at a multiple of 64 bytes, after the header's length and its line end.
  header.append(63 - (kMagic.size() + 2 + header.size()) % 64, ' ').push_back('\n');
  out << kMagic << static_cast<char>(header.size() & 0xFF) << static_cast<char>(header.size() >> 8)
      << header;
  out.write(reinterpret_cast<const char*>(grid.values.data()),
            static_cast<std::streamsize>(grid.values.size() * sizeof(double)));
}

void write_exr(std::ostream& out, const Grid& grid) {
  std::vector<float> values(grid.values.begin(), grid.values.end());
  Imf::Header header(static_cast<int>(grid.width), static_cast<int>(grid.height));
  Imf::FrameBuffer pixels;
  const size_t stride = sizeof(float) * grid.components;
  for (uint32_t i = 0; i < grid.components; ++i) {
    const std::string name = grid.components == 1   ? "Y"
                             : grid.components <= 4 ? std::string(1, "RGBA"[i])
                                                    : fmt::format("C{:02}", i);
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    pixels.insert(name, Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(&values[i]), stride,
                                   stride * grid.width));
  }
  Imf::StdOSStream bytes;
  {
    Imf::OutputFile file(bytes, header);
    file.setFrameBuffer(pixels);
    file.writePixels(static_cast<int>(grid.height));
  }
  out << bytes.str();
}

void check_grid_path(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension());
  if (extension != ".png" && extension != ".exr" && extension != ".npy") {
    throw InputError("cannot tell the format of " + path.string() +
                     ": end it in .png, .exr or .npy");
  }
}

void save_grid(const std::filesystem::path& path, const std::function<Canvas()>& picture,
               const std::function<Grid()>& numbers) {
  check_grid_path(path);
  const std::string extension = lower_case(path.extension());
  os::write_atomically(path, [&](std::ostream& out) {
    if (extension == ".png") return picture().write_png(out);
    (extension == ".npy" ? write_npy : write_exr)(out, numbers());
  });
}

}  // namespace shaderprobe
