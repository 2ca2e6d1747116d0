#pragma once

#include <filesystem>

#include "replay/analysis/heatmap.h"
#include "replay/target/image.h"

namespace shaderprobe::batch {

/// Writes a PNG that is small enough to be put inside the HTML report. Throws InputError.
void save_thumbnail(const std::filesystem::path& path, const Image& image);
void save_thumbnail(const std::filesystem::path& path, const Heatmap& map);

}  // namespace shaderprobe::batch
