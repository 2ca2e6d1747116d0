#pragma once

#include <QBuffer>
#include <QImage>
#include <ostream>

#include "instrument/error.h"
#include "replay/os/files.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {

inline void check_png_path(const std::filesystem::path& path) {
  if (lower_case(path.extension()) != ".png")
    throw InputError("cannot tell the format of " + path.string() + ": end it in .png");
}

/// Throws InputError.
inline void save_png(const std::filesystem::path& path, const QImage& image) {
  check_png_path(path);
  QBuffer buffer;
  if (!image.save(&buffer, "PNG")) throw InputError("there is no picture to save");
  os::write_atomically(path,
                       [&](std::ostream& out) { out.write(buffer.data().data(), buffer.size()); });
}

}  // namespace shaderprobe::ui
