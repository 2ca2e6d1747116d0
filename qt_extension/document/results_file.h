#pragma once

#include "qt_extension/document/results.h"

namespace shaderprobe::ui {

// As in replay/saved/saved_results.h. Both throw InputError.
void save_panel_results(const std::filesystem::path& path, const Results& results);
Results load_panel_results(const std::filesystem::path& path);

}  // namespace shaderprobe::ui
