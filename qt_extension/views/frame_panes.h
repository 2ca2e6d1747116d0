#pragma once

#include "qt_extension/document/document.h"

class QWidget;

namespace shaderprobe::ui {

/// The tree of events, with a filter and their costs.
QWidget* make_events_pane(Document& document);
/// The captured state of the selected event, whose constants can be edited.
QWidget* make_state_pane(Document& document);

}  // namespace shaderprobe::ui
