// How the panel arranges its views for each task.

#include <QDockWidget>
#include <QTabBar>
#include <QToolBar>

#include "qt_extension/app/panel.h"
#include "qt_extension/views/source_pane.h"

namespace shaderprobe::ui {
namespace {

/// In digits of the font. A window with less has all its views above each other.
constexpr int kLeastWideColumns = 160;

/// Views that share a place as tabs, with the first in front, and the share of the window's height
/// that they take.
struct Tabs {
  QStringList views;
  double height = 0;
};

/// Where the views stand around the source.
struct Arrangement {
  /// From the top down.
  std::vector<Tabs> left;
  Tabs above, below;
};

constexpr double kLeftShare = 0.45;

Arrangement arrangement_for(Layout layout, bool is_narrow) {
  const QStringList stepping = {"variables", "loop", "steps", "invocations", "stack", "messages"};
  switch (layout) {
    case Layout::Pixel:
      if (is_narrow)
        return {.above = {{"image", "events", "state"}, 0.3},
                .below = {{"why", "history", "variables", "loop", "steps", "stack"}, 0.3}};
      return {.left = {{{"image"}, 0.54}, {{"why", "history", "events", "state"}, 0.38}},
              .below = {stepping, 0.28}};
    case Layout::Profile:
      if (is_narrow)
        return {.above = {{"events", "image", "state"}, 0.28}, .below = {{"timings"}, 0.34}};
      return {.left = {{{"events", "state"}, 0.46}, {{"timings"}, 0.46}},
              .above = {{"image"}, 0.42}};
    case Layout::Findings:
      if (is_narrow)
        return {.above = {{"findings", "image", "events"}, 0.33},
                .below = {{"variables", "messages", "loop", "steps"}, 0.25}};
      return {.left = {{{"findings"}, 0.4}, {{"image", "events", "state"}, 0.52}},
              .below = {stepping, 0.28}};
    default:
      return {.above = {{"compare"}, 1}};
  }
}

}  // namespace

Layout layout_for(const QString& view) {
  return view == "timings"    ? Layout::Profile
         : view == "findings" ? Layout::Findings
         : view == "compare"  ? Layout::Compare
                              : Layout::Pixel;
}

QString Panel::arrangement_key() const {
  return QString("%1/%2-%3")
      .arg(hosted_ ? "hosted" : "window", layouts_->tabText(static_cast<int>(layout_)).toLower(),
           is_narrow_ ? "narrow" : "wide");
}

void Panel::set_layout(Layout layout) {
  if (layout != layout_) rearrange(layout, is_narrow_);
}

void Panel::rearrange(Layout layout, bool is_narrow) {
  if (has_sizes_) arrangements_[arrangement_key()] = saveState();
  layout_ = layout;
  is_narrow_ = is_narrow;
  layouts_->setCurrentIndex(static_cast<int>(layout));
  reset_layout();
  const QString key = arrangement_key();
  if (restoreState(arrangements_.value(key, setting(key).toByteArray()))) has_sizes_ = true;
  centralWidget()->setVisible(layout != Layout::Compare);
  findChild<QToolBar*>("selectors")->setVisible(layout != Layout::Compare);
  source_->prefer_costs(layout == Layout::Profile);
}

void Panel::reset_layout() {
  for (QDockWidget* view : docks_) {
    view->setFloating(false);
    removeDockWidget(view);
  }
  for (const Qt::Corner corner : {Qt::TopLeftCorner, Qt::BottomLeftCorner})
    setCorner(corner, Qt::LeftDockWidgetArea);
  const Arrangement arrangement = arrangement_for(layout_, is_narrow_);
  // Each place gets its first view, before any gets its tabs.
  std::vector<Tabs> places = arrangement.left;
  for (const Tabs& tabs : places) addDockWidget(Qt::LeftDockWidgetArea, dock(tabs.views[0]));
  for (const auto& [area, tabs] : {std::pair(Qt::TopDockWidgetArea, arrangement.above),
                                   {Qt::BottomDockWidgetArea, arrangement.below}}) {
    if (tabs.views.isEmpty()) continue;
    addDockWidget(area, dock(tabs.views[0]));
    places.push_back(tabs);
  }
  for (const Tabs& tabs : places) {
    for (const QString& name : tabs.views) {
      if (name != tabs.views[0]) tabifyDockWidget(dock(tabs.views[0]), dock(name));
      dock(name)->show();
    }
  }
  // The others wait, closed, for the View menu.
  for (QDockWidget* view : docks_) {
    if (dockWidgetArea(view) == Qt::NoDockWidgetArea)
      tabifyDockWidget(dock(places.back().views[0]), view);
  }
  for (const Tabs& tabs : places) dock(tabs.views[0])->raise();
  has_sizes_ = isVisible();
  if (has_sizes_) size_docks();
}

void Panel::size_docks() {
  sized_for_ = size();
  const Arrangement arrangement = arrangement_for(layout_, is_narrow_);
  QList<QDockWidget*> rows;
  QList<int> heights;
  const auto add_row = [&](const Tabs& tabs) {
    if (tabs.views.isEmpty()) return;
    rows << dock(tabs.views[0]);
    heights << static_cast<int>(tabs.height * height());
  };
  std::ranges::for_each(arrangement.left, add_row);
  add_row(arrangement.above);
  add_row(arrangement.below);
  if (!arrangement.left.empty())
    resizeDocks({rows[0]}, {static_cast<int>(kLeftShare * width())}, Qt::Horizontal);
  resizeDocks(rows, heights, Qt::Vertical);
}

void Panel::save_layout() {
  arrangements_[arrangement_key()] = saveState();
  for (const QString& key : arrangements_.keys()) set_setting(key, arrangements_[key]);
  set_setting(hosted_ ? "hosted/geometry" : "window/geometry", saveGeometry());
}

void Panel::resizeEvent(QResizeEvent* event) {
  QMainWindow::resizeEvent(event);
  const bool is_narrow = width() < kLeastWideColumns * fontMetrics().horizontalAdvance('0');
  if (is_narrow != is_narrow_) rearrange(layout_, is_narrow);
  // Qt gives all new room to the source. A host often starts small, and grows after that.
  const auto is_far = [](int now, int was) { return 4 * std::abs(now - was) > was; };
  if (isVisible() && sized_for_.isValid() &&
      (is_far(width(), sized_for_.width()) || is_far(height(), sized_for_.height())))
    size_docks();
}

void Panel::showEvent(QShowEvent* event) {
  QMainWindow::showEvent(event);
  if (!std::exchange(has_sizes_, true)) size_docks();
  sized_for_ = size();
}

}  // namespace shaderprobe::ui
