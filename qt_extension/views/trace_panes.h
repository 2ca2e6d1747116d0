#pragma once

#include "qt_extension/document/playback.h"

class QWidget;

namespace shaderprobe::ui {

class SourcePane;

/// A click shows a variable across the picture, and a double click goes to its last write.
QWidget* make_variables_pane(Document& document, Playback& playback);
QWidget* make_call_stack_pane(Playback& playback);
QWidget* make_invocations_pane(const Document& document, Playback& playback);
/// The passes of the loop around the source's cursor.
QWidget* make_loop_pane(Playback& playback, const SourcePane& source);
/// All steps, with a search through their text and values.
QWidget* make_steps_pane(Playback& playback);

}  // namespace shaderprobe::ui
