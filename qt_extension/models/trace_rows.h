#pragma once

#include "qt_extension/document/playback.h"
#include "qt_extension/models/tree_model.h"

namespace shaderprobe::ui {

/// Name, value and type of the chosen frame's variables, keyed by the step that wrote each. At the
/// end of the trace, the outputs come first.
std::vector<Row> variable_rows(const Playback& playback);
/// Function and place, keyed by the number of the frame.
std::vector<Row> call_stack_rows(const Playback& playback);
/// Name, fate and steps, keyed by index.
std::vector<Row> invocation_rows(const Trace& trace);

/// What stands beside a line of the source.
struct LineNote {
  QString values;
  QString runs;  ///< As in `3/96`, if the line ran more than once.
  /// The values are still to come, or are from an earlier call.
  bool faint = false;
};
LineNote line_note(const Playback& playback, Location line);

/// For hovering: the variable called `word` as it was when the line began, and all of the line's
/// own values.
QString explain_line(const Playback& playback, Location line, const QString& word);

}  // namespace shaderprobe::ui
