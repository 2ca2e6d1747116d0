#include "qt_extension/views/heat_bar.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>
#include <QSlider>
#include <cmath>

#include "qt_extension/document/overlay.h"
#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"

namespace shaderprobe::ui {

/// The colours from low to high, with the overlay's histogram and its title over them.
class Legend : public QWidget {
 public:
  void set(const QString& title, bool is_scalar, std::vector<uint64_t> histogram) {
    setAccessibleName(title);
    is_scalar_ = is_scalar;
    histogram_ = std::move(histogram);
    update();
  }

 protected:
  void paintEvent(QPaintEvent*) override {
    QPainter painter(this);
    for (int x = 0; x < width(); ++x) {
      const double position = x / (width() - 1.0);
      const Color color =
          is_scalar_ ? heat_color(position) : mix({0, 0, 0}, {170, 170, 170}, position);
      painter.fillRect(x, 0, 1, height(), QColor(color[0], color[1], color[2]));
    }
    const double bin =
        static_cast<double>(width()) / static_cast<double>(std::max<size_t>(histogram_.size(), 1));
    for (size_t i = 0; i < histogram_.size(); ++i) {
      const double part = static_cast<double>(histogram_[i]) /
                          static_cast<double>(std::max<uint64_t>(std::ranges::max(histogram_), 1));
      painter.fillRect(
          QRectF(bin * static_cast<double>(i), height() * (1 - part), bin - 1, height()),
          QColor(0, 0, 0, 90));
    }
    painter.setPen(Qt::white);
    painter.drawText(rect().adjusted(6, 0, 0, 0), Qt::AlignVCenter,
                     fontMetrics().elidedText(accessibleName(), Qt::ElideRight, width() - 8));
  }

 private:
  bool is_scalar_ = true;
  std::vector<uint64_t> histogram_;
};

namespace {

QLineEdit* range_field(const char* name, const QString& hint) {
  auto* field = named<QLineEdit>(name);
  field->setToolTip(hint);
  field->setFixedWidth(field->fontMetrics().horizontalAdvance("000000000") + 8);
  return field;
}

}  // namespace

HeatBar::HeatBar(Document& document)
    : document_(document),
      metric_(named<QComboBox>("metric")),
      scope_(named<QComboBox>("heat-scope")),
      opacity_(named<QSlider>("opacity", Qt::Horizontal)),
      hottest_(named<QPushButton>("hottest", "Hottest")),
      low_(range_field("range-low", "The darkest value")),
      high_(range_field("range-high", "The brightest value")),
      legend_(named<Legend>("legend")),
      legend_row_(row_of({low_, legend_, high_}, legend_)) {
  metric_->addItem("No heatmap");
  for (const std::string_view name : kMetricNames) metric_->addItem(sentence(name).chopped(1));
  scope_->addItems({"This draw", "All draws"});
  scope_->setToolTip("All draws adds up those to this target, up to the selected one");
  opacity_->setRange(0, 100);
  opacity_->setMaximumWidth(8 * fontMetrics().horizontalAdvance('0'));
  opacity_->setValue(65);
  opacity_->setToolTip("Opacity");
  hottest_->setToolTip("Go to the hottest pixel, and trace it");
  stack(this, {row_of({scope_, hottest_, opacity_, legend_row_}, legend_row_)}, nullptr);

  for (QComboBox* box : {metric_, scope_})
    connect(box, qOverload<int>(&QComboBox::activated), this, &HeatBar::choose);
  for (QLineEdit* field : {low_, high_})
    connect(field, &QLineEdit::textEdited, this, &HeatBar::range_changed);
  connect(opacity_, &QSlider::valueChanged, this, &HeatBar::opacity_changed);
  connect(hottest_, &QPushButton::clicked, &document, &Document::select_hottest);
  connect(&document, &Document::changed, this, [this](ResultKind part) {
    if (part != ResultKind::Event && part != ResultKind::Image &&
        (part < ResultKind::Heatmap || part > ResultKind::Overlay))
      return;
    show_choice();
    show_range();
  });
  show_choice();
}

void HeatBar::choose() {
  const int index = metric_->currentIndex();
  if (index > static_cast<int>(kMetricNames.size())) return;
  document_.set_heatmap(index == 0 ? std::nullopt : std::optional(static_cast<Metric>(index - 1)),
                        scope_->currentIndex() == 1);
}

void HeatBar::show_choice() {
  const Choice& choice = document_.choice();
  const Outcome<HeatInfo>& heat = document_.results().heat;
  const std::optional<Metric> metric = heat ? heat->map.metric : choice.metric;
  const Outcome<Overlay>& overlay = document_.results().overlay;
  const QString other = text_of(overlay          ? overlay->label
                                : choice.overlay ? choice.overlay->label
                                                 : "");
  const int last = static_cast<int>(kMetricNames.size()) + 1;
  metric_->removeItem(last);
  if (!other.isEmpty()) metric_->addItem(other);
  metric_->setCurrentIndex(!other.isEmpty() ? last : metric ? static_cast<int>(*metric) + 1 : 0);
  scope_->setCurrentIndex(choice.heat_of_frame && choice.stage == Stage::Fragment ? 1 : 0);
  metric_->setEnabled(document_.can_replay());
  scope_->setEnabled(document_.can_replay() && metric && other.isEmpty() &&
                     choice.stage == Stage::Fragment);
  opacity_->setEnabled((heat || (overlay && !overlay->is_opaque)) &&
                       choice.stage == Stage::Fragment);
  hottest_->setEnabled(document_.can_replay() &&
                       ((heat && heat->statistics.covered > 0) || (overlay && overlay->hottest)));
  const bool has_overlay = !choice.image && (metric || !other.isEmpty());
  if (choice.image) metric_->setCurrentIndex(0);
  if (!has_overlay || parentWidget() != nullptr) setVisible(has_overlay);
  legend_row_->setVisible(!choice.overlay || choice.overlay->has_legend);
}

void HeatBar::show_range() {
  const Overlay overlay = document_.results().shown_overlay().value_or(Overlay());
  if (overlay.range && std::exchange(ranged_title_, overlay.title) != overlay.title) {
    low_->clear();
    high_->clear();
  }
  usual_range_ = overlay.range.value_or(std::array{0.0, 1.0});
  low_->setPlaceholderText(overlay.range ? QString::number(usual_range_[0]) : "");
  high_->setPlaceholderText(overlay.range ? QString::number(usual_range_[1]) : "");
  legend_->set(overlay.range      ? text_of(overlay.title)
               : document_.busy() ? "measuring…"
                                  : "",
               overlay.is_scalar, overlay.histogram);
}

std::array<double, 2> HeatBar::range() const {
  const auto value = [](const QLineEdit* field, double usual) {
    bool typed = false;
    const double number = field->text().toDouble(&typed);
    return typed && std::isfinite(number) ? number : usual;
  };
  return {value(low_, usual_range_[0]), value(high_, usual_range_[1])};
}

double HeatBar::opacity() const {
  return opacity_->value() / 100.0;
}

}  // namespace shaderprobe::ui
