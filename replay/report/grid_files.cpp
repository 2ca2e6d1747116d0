#include "replay/report/grid_files.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <fmt/core.h>

#include <ostream>

namespace shaderprobe {

void write_npy(std::ostream& out, const Grid& grid) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  std::string header = fmt::format(
      "{{'descr': '<f8', 'fortran_order': False, 'shape': ({}, {}), }}", grid.height, grid.width);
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
  header.channels().insert("Y", Imf::Channel(Imf::FLOAT));
  Imf::FrameBuffer pixels;
  pixels.insert("Y", Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(values.data()), sizeof(float),
                                sizeof(float) * grid.width));
  Imf::StdOSStream bytes;
  {
    Imf::OutputFile file(bytes, header);
    file.setFrameBuffer(pixels);
    file.writePixels(static_cast<int>(grid.height));
  }
  out << bytes.str();
}

}  // namespace shaderprobe
