#include "qt_extension/views/banner.h"

#include <QHBoxLayout>
#include <QPainter>
#include <QPushButton>

#include "qt_extension/models/text.h"

namespace shaderprobe::ui {

Banner::Banner(const QString& name) : label_(new QLabel), button_(new QPushButton) {
  setObjectName(name);
  label_->setTextFormat(Qt::PlainText);
  label_->setWordWrap(true);
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label_->setMinimumWidth(50);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(10, 4, 6, 4);
  layout->addWidget(label_, 1);
  layout->addWidget(button_);
  // The action may well tell something else.
  connect(button_, &QPushButton::clicked, this, [this] { std::function<void()>{action_}(); });
  clear();
}

void Banner::show_message(Ink kind, const QString& text) {
  constexpr int kLongest = 700;
  kind_ = kind;
  label_->setText(text.size() > kLongest ? text.left(kLongest) + "…" : text);
  label_->setToolTip(text.size() > kLongest ? tooltip(text) : QString());
  button_->hide();
  if (text.isEmpty() || parentWidget() != nullptr) setHidden(text.isEmpty());
  update();
}

void Banner::offer(const QString& label, std::function<void()> action) {
  action_ = std::move(action);
  button_->setText(label);
  button_->show();
}

void Banner::show_outcome(const std::string& problem, const std::vector<std::string>& warnings) {
  if (!problem.empty())
    return show_message(problem == "cancelled" ? Ink::Note : Ink::Error, sentence(problem));
  QStringList lines;
  for (const std::string& warning : warnings) lines << sentence(warning);
  show_message(Ink::Warning, lines.join('\n'));
}

void Banner::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), wash(kind_));
  painter.fillRect(0, 0, 3, height(), ink(kind_));
}

Caption::Caption(const QString& name) {
  setObjectName(name);
  setTextFormat(Qt::PlainText);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  setContentsMargins(4, 2, 4, 2);
}

void Caption::set(const QString& text, const QString& hint) {
  setText(text);
  setToolTip(tooltip(hint.isEmpty() ? text : hint));
}

void Caption::paintEvent(QPaintEvent*) {
  QPainter(this).drawText(contentsRect(), Qt::AlignVCenter,
                          fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width()));
}

}  // namespace shaderprobe::ui
