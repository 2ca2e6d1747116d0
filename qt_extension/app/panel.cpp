#include "qt_extension/app/panel.h"

#include <QDockWidget>
#include <QDropEvent>
#include <QFileInfo>
#include <QLayout>
#include <QMenuBar>
#include <QMimeData>
#include <QProgressBar>
#include <QShortcut>
#include <QStackedWidget>
#include <QStatusBar>
#include <QToolButton>

#include "qt_extension/models/text.h"
#include "qt_extension/views/compare_pane.h"
#include "qt_extension/views/edit_pane.h"
#include "qt_extension/views/frame_panes.h"
#include "qt_extension/views/image_pane.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/pixel_panes.h"
#include "qt_extension/views/selector_bar.h"
#include "qt_extension/views/source_pane.h"
#include "qt_extension/views/sweep_panes.h"
#include "qt_extension/views/timings_pane.h"
#include "qt_extension/views/trace_panes.h"
#include "replay/cli/ui_command.h"

namespace shaderprobe::ui {
namespace {

constexpr int kMaxRecentFiles = 10;

}  // namespace

Panel::Panel(const PanelOptions& options)
    : hosted_(options.hosted), document_(options.session), playback_(document_) {
  if (!options.settings_file.isEmpty())
    settings_ = std::make_unique<QSettings>(options.settings_file, QSettings::IniFormat);
  theme_ = static_cast<Theme>(std::clamp(setting("theme").toInt(), 0, 2));
  apply_theme(theme_);
  setWindowTitle("shaderprobe");
  setAcceptDrops(!hosted_);
  setDockOptions(AllowNestedDocks | AllowTabbedDocks | GroupedDragging);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  add_views();
  add_status_bar();
  add_file_menu();
  add_view_menu();
  add_trace_menu();
  add_layout_tabs();
  connect(&document_, &Document::failed, this, &Panel::report);
  connect(&document_, &Document::changed, this, &Panel::follow);

  // A wide layout must not keep the window from becoming narrow.
  layout()->setSizeConstraint(QLayout::SetNoConstraint);
  setMinimumSize(400, 400);
  resize(1600, 900);
  restoreGeometry(setting(hosted_ ? "hosted/geometry" : "window/geometry").toByteArray());
  rearrange(Layout::Pixel, false);
}

Panel::~Panel() {
  // The views follow the document and the playback, which are destroyed before a window's children.
  qDeleteAll(docks_);
  delete centralWidget();
}

void Panel::add_views() {
  auto* selectors = new SelectorBar(document_);
  addToolBar(selectors);
  banner_ = new Banner("panel-banner");
  source_ = new SourcePane(document_, playback_);
  image_ = new ImagePane(document_);
  auto* centre = new QWidget;
  auto* editor = new EditPane(document_, *source_);
  auto* pages = new QStackedWidget;
  pages->addWidget(source_);
  pages->addWidget(editor);
  connect(source_, &SourcePane::edit_requested, editor, [=] {
    editor->start();
    pages->setCurrentWidget(editor);
  });
  connect(editor, &EditPane::left, source_, [=] { pages->setCurrentIndex(0); });
  stack(centre, {banner_, pages}, pages);
  setCentralWidget(centre);
  connect(selectors, &SelectorBar::rejected, this, [this](const QString& problem) {
    banner_->show_message(Ink::Error, problem);
    banner_->offer("Dismiss", [this] { banner_->clear(); });
  });
  add_view("events", "Events", make_events_pane(document_));
  add_view("state", "State", make_state_pane(document_));
  add_view("image", "Image", image_);
  add_view("why", "Why", make_why_pane(document_, *source_));
  add_view("history", "History", make_history_pane(document_));
  add_view("compare", "Compare",
           make_compare_pane(document_, [this] { set_layout(Layout::Pixel); }));
  add_view("timings", "Timings", new TimingsPane(document_, *source_));
  add_view("variables", "Variables", make_variables_pane(document_, playback_));
  add_view("loop", "Loop", make_loop_pane(playback_, *source_));
  add_view("steps", "Steps", make_steps_pane(playback_));
  add_view("invocations", "Invocations", make_invocations_pane(document_, playback_));
  add_view("messages", "Messages", make_messages_pane(document_, playback_, *source_));
  add_view("findings", "Findings", make_findings_pane(document_, playback_));
  add_view("stack", "Call Stack", make_call_stack_pane(playback_));
}

void Panel::add_view(const QString& name, const QString& title, QWidget* widget) {
  auto* view = new QDockWidget(title, this);
  view->setObjectName(name + "-view");
  view->setWidget(widget);
  docks_.push_back(view);
  // Queued, as Qt signals in the middle of a rearrangement.
  connect(view, &QDockWidget::visibilityChanged, this, &Panel::trim_titles, Qt::QueuedConnection);
  connect(view, &QDockWidget::dockLocationChanged, this, &Panel::trim_titles, Qt::QueuedConnection);
}

/// A view in a tab has its title on the tab, by which it can be dragged too.
void Panel::trim_titles() {
  Banner::share_warnings(*this);
  for (QDockWidget* view : docks_) {
    const bool in_tab = !view->isFloating() && std::ranges::any_of(tabifiedDockWidgets(view),
                                                                   std::not_fn(&QWidget::isHidden));
    QWidget* blank = view->titleBarWidget();
    if (in_tab == (blank != nullptr)) continue;
    view->setTitleBarWidget(in_tab ? row_of({}) : nullptr);
    delete blank;
  }
}

QDockWidget* Panel::dock(const QString& name) const {
  return findChild<QDockWidget*>(name + "-view");
}

void Panel::add_layout_tabs() {
  layouts_ = named<QTabBar>("layouts");
  layouts_->setDrawBase(false);
  for (const std::string_view name : cli::kLayoutNames) {
    const int index = layouts_->addTab(sentence(name).chopped(1));
    layouts_->setTabToolTip(index, QString("Ctrl+%1").arg(index + 1));
    connect(new QShortcut(layouts_->tabToolTip(index), this), &QShortcut::activated, layouts_,
            [this, index] { layouts_->setCurrentIndex(index); });
  }
  menuBar()->setCornerWidget(layouts_);
  connect(layouts_, &QTabBar::currentChanged, this,
          [this](int index) { set_layout(static_cast<Layout>(index)); });
}

void Panel::show_view(const QString& name) {
  if (QDockWidget* view = dock(name)) {
    view->show();
    return view->raise();
  }
  QStringList names;
  for (const QDockWidget* view : docks_) names << view->objectName().section('-', 0, 0);
  throw InputError(
      ("there is no view called " + name + "; the views are " + names.join(", ")).toStdString());
}

void Panel::add_status_bar() {
  auto* status = new Caption("status");
  auto* spinner = new QProgressBar;
  auto* cancel = named<QToolButton>("cancel");
  spinner->setRange(0, 0);
  spinner->setFixedSize(90, fontMetrics().height());
  cancel->setText("Cancel");
  cancel->setShortcut(Qt::Key_Escape);
  cancel->setToolTip("Stop replaying (Esc)");
  statusBar()->setSizeGripEnabled(false);
  statusBar()->addWidget(status, 1);
  statusBar()->addPermanentWidget(spinner);
  statusBar()->addPermanentWidget(cancel);
  statusBar()->setMinimumHeight(cancel->sizeHint().height() + 6);
  const auto show = [=](const QString& text, bool busy) {
    status->set(text);
    spinner->setVisible(busy);
    cancel->setVisible(busy);
  };
  show({}, false);
  connect(&document_, &Document::progressed, status, [=](const QString& activity) {
    show(sentence(activity.toStdString()).chopped(1) + "…", true);
  });
  connect(&document_, &Document::idle, status, [=, this] {
    const Outcome<FrameInfo>& frame = document_.results().frame;
    const char* verb = !document_.choice().edits.empty() ? " with edited shaders, replayed on "
                       : document_.can_replay()          ? ", replayed on "
                                                         : ", saved results from ";
    show(frame ? text_of(frame->capture + verb + frame->device) : "", false);
  });
  connect(&document_, &Document::saved, status, [this](const QString& path) {
    statusBar()->showMessage("Saved " + text_of(path.toStdString()), 4000);
  });
  connect(cancel, &QToolButton::clicked, this, [this] {
    document_.cancel();
    banner_->show_message(Ink::Note, "The replay was cancelled.");
    banner_->offer("Resume", [this] { document_.retry(); });
  });
}

void Panel::report(const QString& problem, bool replay_failed) {
  banner_->show_message(Ink::Error, sentence(problem.toStdString()));
  if (!replay_failed) return banner_->offer("Dismiss", [this] { banner_->clear(); });
  banner_->offer("Try Again", [this] {
    banner_->clear();
    document_.retry();
  });
}

void Panel::follow(ResultKind part) {
  const Results& results = document_.results();
  // The user has asked for something new.
  if ((part == ResultKind::Frame && results.frame.pending) ||
      (part == ResultKind::Event && results.event.pending) ||
      (part == ResultKind::Trace && results.trace.pending) ||
      (banner_->text().contains("cancelled") && document_.busy())) {
    banner_->clear();
  }
  if (part == ResultKind::Chain && results.chain.pending && !is_in_sight(*dock("history")) &&
      !dock("why")->isHidden())
    dock("why")->raise();
  if (part != ResultKind::Frame) return;
  const QString path = QString::fromStdString(document_.path());
  setWindowTitle(path.isEmpty() ? "shaderprobe"
                                : text_of(document_.path().filename().string()) + " — shaderprobe");
  if (!results.frame || hosted_) return;
  QStringList recent = recent_files();
  recent.prepend(QFileInfo(path).absoluteFilePath());
  recent.removeDuplicates();
  set_setting("recent", QStringList(recent.mid(0, kMaxRecentFiles)));
}

QString Panel::headline() const {
  return source_->headline();
}

void Panel::export_image(const std::filesystem::path& path) {
  try {
    image_->export_image(path);
    statusBar()->showMessage("Saved " + text_of(path.string()), 4000);
  } catch (const InputError& error) {
    report(error.what(), false);
  }
}

void Panel::set_theme(Theme theme) {
  apply_theme(theme_ = theme);
  set_setting("theme", static_cast<int>(theme));
}

QStringList Panel::recent_files() const {
  return setting("recent").toStringList();
}

QVariant Panel::setting(const QString& key) const {
  return settings_ ? settings_->value(key) : QVariant();
}

void Panel::set_setting(const QString& key, const QVariant& value) {
  if (settings_) settings_->setValue(key, value);
}

void Panel::closeEvent(QCloseEvent* event) {
  save_layout();
  QMainWindow::closeEvent(event);
}

void Panel::dragEnterEvent(QDragEnterEvent* event) {
  const QList<QUrl> urls = event->mimeData()->urls();
  if (urls.size() == 1 && urls[0].isLocalFile()) event->acceptProposedAction();
}

void Panel::dropEvent(QDropEvent* event) {
  document_.open(event->mimeData()->urls().value(0).toLocalFile().toStdString());
}

}  // namespace shaderprobe::ui
