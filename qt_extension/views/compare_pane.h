#pragma once

#include "qt_extension/document/document.h"

class QWidget;

namespace shaderprobe::ui {

/// An earlier capture's final image beside the open one's, over the causes of what differs.
/// `asked_why` is called when the user has turned to a pixel.
QWidget* make_compare_pane(Document& document, const std::function<void()>& asked_why);

}  // namespace shaderprobe::ui
