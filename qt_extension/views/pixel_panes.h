#pragma once

#include "qt_extension/document/document.h"

class QWidget;

namespace shaderprobe::ui {

class SourcePane;

/// The chain of `why` as a row of steps, over what the open one depends on.
QWidget* make_why_pane(Document& document, SourcePane& source);

/// Every write to the picked pixel. It asks only while it is in sight.
QWidget* make_history_pane(Document& document);

}  // namespace shaderprobe::ui
