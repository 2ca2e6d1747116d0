#pragma once

#include <QBoxLayout>
#include <QWidget>

namespace shaderprobe::ui {

template <class Widget, class... Argument>
Widget* named(const char* name, Argument&&... argument) {
  auto* widget = new Widget(std::forward<Argument>(argument)...);
  widget->setObjectName(name);
  return widget;
}

/// A view behind another's tab is not hidden: Qt moves it out of the window.
inline bool is_in_sight(const QWidget& widget) {
  const QWidget* window = widget.window();
  return widget.isVisible() &&
         window->rect().intersects(QRect(widget.mapTo(window, QPoint()), widget.size()));
}

/// Stacks widgets in `owner` with no margins. `grows` takes all spare room.
inline void stack(QWidget* owner, std::initializer_list<QWidget*> widgets, QWidget* grows) {
  auto* layout = new QVBoxLayout(owner);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(0);
  for (QWidget* widget : widgets) layout->addWidget(widget, widget == grows ? 1 : 0);
}

/// A row of controls. `grows` takes all spare room; a null widget is such room.
inline QWidget* row_of(std::initializer_list<QWidget*> widgets, QWidget* grows = nullptr) {
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins(4, 2, 4, 2);
  layout->setSpacing(4);
  for (QWidget* widget : widgets) {
    widget == nullptr ? layout->addStretch(1) : layout->addWidget(widget, widget == grows ? 1 : 0);
  }
  return row;
}

}  // namespace shaderprobe::ui
