#pragma once

#include "instrument/values/value_json.h"
#include "replay/analysis/change.h"

namespace shaderprobe {

/// One sentence with the cost before and after, and how much of the picture changed.
std::string change_line(const Change& change);
Json change_to_json(const Change& change);

/// As it looks on the screen to a .png, or its numbers to an .exr or an .npy.
void save_picture(const std::filesystem::path& path, const Image& image, double exposure = 0);

}  // namespace shaderprobe
