#pragma once

#include "qt_extension/document/playback.h"

class QWidget;

namespace shaderprobe::ui {

class SourcePane;

/// What the shaders print, or a log point on the source's cursor. A click traces the invocation.
QWidget* make_messages_pane(Document& document, Playback& playback, const SourcePane& source);
/// What a check finds. A click traces the example, and shows where else the finding is.
QWidget* make_findings_pane(Document& document, Playback& playback);

}  // namespace shaderprobe::ui
