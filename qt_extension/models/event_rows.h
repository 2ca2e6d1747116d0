#pragma once

#include "qt_extension/document/results.h"
#include "qt_extension/models/tree_model.h"

namespace shaderprobe::ui {

/// Name, instructions, GPU time and shader, keyed by id. A marker, or a group where there are no
/// markers, adds up what it holds. There must be a frame.
std::vector<Row> event_rows(const Results& results);

/// The same for the draws and dispatches alone, with the most instructions first.
std::vector<Row> costliest_event_rows(const Results& results);

}  // namespace shaderprobe::ui
