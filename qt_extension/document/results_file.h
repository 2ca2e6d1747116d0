#pragma once

#include "qt_extension/document/results.h"

namespace shaderprobe::ui {

/// Writes a saved trace, whose further fields hold the other results. Throws InputError.
void save_results(const std::filesystem::path& path, const Results& results);

/// Also reads what `trace`, `profile`, `printf` and `check` write with --json, and a heatmap saved
/// as JSON. Throws InputError.
Results load_results(const std::filesystem::path& path);

}  // namespace shaderprobe::ui
