#include <png.h>

#include <stdexcept>

#include "captures/gpu/image.h"

namespace shaderprobe::gpu {

void write_png(const std::string& path, const Image& picture) {
  const std::vector<uint8_t> pixels = picture.read<uint8_t>();
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = picture.description().width,
                .height = picture.description().height,
                .format = PNG_FORMAT_RGBA};
  if (png_image_write_to_file(&png, path.c_str(), 0, pixels.data(), 0, nullptr) == 0) {
    throw std::runtime_error("cannot write " + path + ": " + png.message);
  }
}

}  // namespace shaderprobe::gpu
