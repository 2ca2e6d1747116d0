#include "qt_extension/views/banner.h"

#include <QHBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"

namespace shaderprobe::ui {

Banner::Banner(const QString& name)
    : more_(new QToolButton), label_(new QLabel), button_(new QPushButton) {
  setObjectName(name);
  label_->setTextFormat(Qt::PlainText);
  label_->setWordWrap(true);
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label_->setMinimumWidth(50);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(10, 2, 6, 2);
  layout->addWidget(label_, 1);
  layout->addWidget(more_, 0, Qt::AlignTop);
  layout->addWidget(button_);
  more_->setCheckable(true);
  more_->setAutoRaise(true);
  connect(more_, &QToolButton::clicked, this, [this] { show_text(kind_, text_); });
  // The action may well tell something else.
  connect(button_, &QPushButton::clicked, this, [this] { std::function<void()>{action_}(); });
  clear();
}

void Banner::show_message(Ink kind, const QString& text) {
  warnings_.clear();
  button_->hide();
  show_text(kind, text);
  share_warnings(*window());
}

void Banner::show_text(Ink kind, const QString& text) {
  constexpr int kLongest = 1500;
  kind_ = kind;
  text_ = text;
  const bool is_folded = kind == Ink::Warning && !more_->isChecked();
  const auto lines = text.count('\n') + 1;
  more_->setVisible(kind == Ink::Warning);
  more_->setText(!is_folded ? "Less" : lines > 1 ? QString("%1 more").arg(lines - 1) : "More");
  // paintEvent draws a folded one, as a label cannot elide.
  label_->setText(is_folded ? "" : text.size() > kLongest ? text.left(kLongest) + "…" : text);
  label_->setToolTip(is_folded || text.size() > kLongest ? tooltip(text) : QString());
  if (text.isEmpty() || parentWidget() != nullptr) setHidden(text.isEmpty());
  update();
}

void Banner::share_warnings(const QWidget& window) {
  QStringList shown;
  for (QWidget* widget : window.findChildren<QWidget*>()) {
    auto* banner = dynamic_cast<Banner*>(widget);
    if (banner == nullptr || banner->warnings_.isEmpty()) continue;
    QStringList own = banner->warnings_;
    if (is_in_sight(*banner->parentWidget())) {
      for (const QString& warning : shown) own.removeAll(warning);
      shown += own;
    }
    banner->show_text(Ink::Warning, own.join('\n'));
  }
}

void Banner::offer(const QString& label, std::function<void()> action) {
  action_ = std::move(action);
  button_->setText(label);
  button_->show();
}

void Banner::show_outcome(const std::string& problem, const std::vector<std::string>& warnings) {
  if (!problem.empty())
    return show_message(problem == "cancelled" ? Ink::Note : Ink::Error, sentence(problem));
  clear();
  for (const std::string& warning : warnings) warnings_ << sentence(warning);
  warnings_.removeDuplicates();
  share_warnings(*window());
}

void Banner::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), wash(kind_));
  painter.fillRect(0, 0, 3, height(), ink(kind_));
  if (label_->text().isEmpty())
    painter.drawText(
        label_->geometry(), Qt::AlignVCenter,
        fontMetrics().elidedText(text_.section('\n', 0, 0), Qt::ElideRight, label_->width()));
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
