#pragma once

#include <QWidget>

#include "qt_extension/document/playback.h"

namespace shaderprobe::ui {

/// The buttons that step, and the timeline. Its actions() hold the keys.
class StepBar : public QWidget {
 public:
  explicit StepBar(Playback& playback);
};

}  // namespace shaderprobe::ui
