#include <QActionGroup>
#include <QDockWidget>
#include <QFileDialog>
#include <QMenuBar>

#include "qt_extension/app/panel.h"
#include "qt_extension/models/text.h"
#include "qt_extension/views/image_pane.h"
#include "qt_extension/views/source_pane.h"

namespace shaderprobe::ui {
namespace {

QAction* add(QMenu* menu, const QString& name, const QKeySequence& keys,
             const std::function<void()>& act) {
  QAction* action = menu->addAction(name);
  action->setObjectName(QString(name).remove('&').remove("…"));
  action->setShortcut(keys);
  QObject::connect(action, &QAction::triggered, menu, act);
  return action;
}

/// Empty if the user cancels.
std::filesystem::path ask_where(QWidget* parent, const std::filesystem::path& open,
                                const QString& filter, const QString& suffix) {
  QFileDialog dialog(parent, {}, QString::fromStdString(open.parent_path()), filter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(suffix);
  dialog.selectFile(QString::fromStdString(open.stem()) + '.' + suffix);
  return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0).toStdString() : "";
}

}  // namespace

void Panel::add_file_menu() {
  QMenu* menu = menuBar()->addMenu("&File");
  const auto open = [this](const QString& path) {
    if (!path.isEmpty()) document_.open(path.toStdString(), {.metric = document_.choice().metric});
  };
  if (!hosted_) {
    add(menu, "&Open…", QKeySequence::Open, [=, this] {
      open(QFileDialog::getOpenFileName(this, {}, QFileInfo(recent_files().value(0)).path(),
                                        "Captures and results (*.rdc *.json);;All files (*)"));
    });
    QMenu* recent = menu->addMenu("Open &Recent");
    recent->setObjectName("recent");
    connect(recent, &QMenu::aboutToShow, this, [=, this] {
      recent->clear();
      for (const QString& path : recent_files())
        add(recent, text_of(path.toStdString()).replace('&', "&&"), {}, [=] { open(path); });
    });
    menu->addSeparator();
  }
  QAction* save = add(menu, "&Save Results…", QKeySequence::Save, [this] {
    const auto path = ask_where(this, document_.path(), "Results (*.json)", "json");
    if (!path.empty()) document_.save(path);
  });
  QAction* picture = add(menu, "&Export Image…", QString("Ctrl+E"), [this] {
    const Results& results = document_.results();
    const char* filter = results.heat || (results.overlay && results.overlay->save)
                             ? "Picture (*.png);;Raw values (*.exr *.npy)"
                             : "Picture (*.png)";
    const auto path = ask_where(this, document_.path(), filter, "png");
    if (!path.empty()) export_image(path);
  });
  const auto enable = [=, this] {
    save->setEnabled(static_cast<bool>(document_.results().frame));
    picture->setEnabled(image_->has_image());
  };
  connect(&document_, &Document::changed, menu, enable);
  enable();
  if (hosted_) return;
  menu->addSeparator();
  add(menu, "&Quit", QString("Ctrl+Q"), [this] { close(); });
}

void Panel::add_view_menu() {
  QMenu* menu = menuBar()->addMenu("&View");
  for (QDockWidget* view : docks_) menu->addAction(view->toggleViewAction());
  add(menu, "&Reset Layout", {}, [this] { reset_layout(); });
  menu->addSeparator();
  auto* themes = new QActionGroup(menu);
  for (const char* name : {"&System Colours", "&Light", "&Dark"}) {
    const auto theme = static_cast<Theme>(themes->actions().size());
    themes->addAction(add(menu, name, {}, [this, theme] { set_theme(theme); }))->setCheckable(true);
  }
  connect(menu, &QMenu::aboutToShow, this,
          [this, themes] { themes->actions().at(static_cast<int>(theme_))->setChecked(true); });
}

void Panel::add_trace_menu() {
  QMenu* menu = menuBar()->addMenu("&Trace");
  menu->addActions(source_->actions());
  menu->addSeparator();
  menu->addAction(findChild<QAction*>("edit-selection"));
  add(menu, "&Previous Draw", QString("Alt+Left"), [this] { document_.select_neighbour(false); });
  add(menu, "&Next Draw", QString("Alt+Right"), [this] { document_.select_neighbour(true); });
  add(menu, "Go to the &Hottest Pixel", QString("Ctrl+H"), [this] { document_.select_hottest(); });
}

}  // namespace shaderprobe::ui
