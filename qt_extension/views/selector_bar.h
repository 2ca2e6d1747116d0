#pragma once

#include <QToolBar>

#include "qt_extension/document/document.h"

class QComboBox;
class QLineEdit;

namespace shaderprobe::ui {

/// The stage, and the fields that select its invocations. They take what the command line's
/// options take.
class SelectorBar : public QToolBar {
  Q_OBJECT

 public:
  explicit SelectorBar(Document& document);

 Q_SIGNALS:
  void rejected(const QString& problem);

 private:
  struct Field {
    QLineEdit* edit;
    QAction* action;
    bool (*fits)(Stage);
  };

  void add_field(const char* name, const char* example, const char* hint, bool (*fits)(Stage));
  void show_choice();
  void submit();

  Document& document_;
  QComboBox* stages_;
  QAction* marked_;
  std::map<std::string, Field> fields_;
  std::string shown_;  ///< The choice that the fields were last filled from.
};

}  // namespace shaderprobe::ui
