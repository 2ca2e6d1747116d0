#pragma once

#include "qt_extension/document/document.h"
#include "qt_extension/views/banner.h"

class QCheckBox;
class QComboBox;

namespace shaderprobe::ui {

class FlameGraph;
class SourcePane;
class TreeView;

/// The profile, as a table and as a flame graph. Both lead to the source.
class TimingsPane : public QWidget {
 public:
  TimingsPane(Document& document, SourcePane& source);

 private:
  const ShaderProfile* shader() const { return document_.timed_shader(); }
  void list_shaders();
  void show_profile();
  void choose(Location location);

  Document& document_;
  SourcePane& source_;
  QComboBox* shaders_;
  QCheckBox* selection_only_;
  QCheckBox* regions_;
  Caption* summary_;
  Caption* causes_;
  Banner* banner_;
  TreeView* table_;
  FlameGraph* flames_;
};

}  // namespace shaderprobe::ui
