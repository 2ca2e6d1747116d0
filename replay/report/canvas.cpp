#include "replay/report/canvas.h"

#include <png.h>

#include <algorithm>
#include <cctype>
#include <ostream>
#include <stdexcept>

namespace shaderprobe {
namespace {

constexpr std::string_view kLetters = " 0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ.,:-_()+<>%/?";

/// Five columns for each letter, a byte each, with the top row in the lowest bit.
constexpr std::array<uint64_t, kLetters.size()> kGlyphs = {
    0x0000000000, 0x3E5149453E, 0x00427F4000, 0x4261514946, 0x2141454B31, 0x1814127F10,
    0x2745454539, 0x3C4A494930, 0x0171090503, 0x3649494936, 0x064949291E, 0x7E1111117E,
    0x7F49494936, 0x3E41414122, 0x7F4141221C, 0x7F49494941, 0x7F09090901, 0x3E4149497A,
    0x7F0808087F, 0x00417F4100, 0x2040413F01, 0x7F08142241, 0x7F40404040, 0x7F020C027F,
    0x7F0408107F, 0x3E4141413E, 0x7F09090906, 0x3E4151215E, 0x7F09192946, 0x4649494931,
    0x01017F0101, 0x3F4040403F, 0x1F2040201F, 0x3F4038403F, 0x6314081463, 0x0708700807,
    0x6151494543, 0x0060600000, 0x0050300000, 0x0036360000, 0x0808080808, 0x4040404040,
    0x001C224100, 0x0041221C00, 0x08083E0808, 0x0814224100, 0x0041221408, 0x2313086462,
    0x2010080402, 0x0201510906};

}  // namespace

Canvas::Canvas(int width, int height, Color background)
    : width_(width), height_(height), pixels_(static_cast<size_t>(width) * height, background) {}

void Canvas::fill(int x, int y, int width, int height, Color color) {
  for (int row = std::max(y, 0); row < std::min(y + height, height_); ++row) {
    for (int column = std::max(x, 0); column < std::min(x + width, width_); ++column) {
      pixels_[static_cast<size_t>(row) * width_ + column] = color;
    }
  }
}

void Canvas::text(int x, int y, std::string_view text, Color color, int scale) {
  for (const unsigned char letter : text) {
    const size_t index = kLetters.find(static_cast<char>(std::toupper(letter)));
    const uint64_t glyph = kGlyphs[std::min(index, kGlyphs.size() - 1)];
    for (int bit = 0; bit < 40; ++bit) {
      if ((glyph >> bit & 1) != 0)
        fill(x + (4 - bit / 8) * scale, y + bit % 8 * scale, scale, scale, color);
    }
    x += kLetterWidth * scale;
  }
}

void Canvas::write_png(std::ostream& out) const {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width_),
                  .height = static_cast<png_uint_32>(height_),
                  .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<char> bytes(size);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot make a PNG: ") + image.message);
  }
  out.write(bytes.data(), static_cast<std::streamsize>(size));
}

}  // namespace shaderprobe
