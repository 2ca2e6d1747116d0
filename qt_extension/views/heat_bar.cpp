#include "qt_extension/views/heat_bar.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>
#include <QSlider>
#include <cmath>

#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"

namespace shaderprobe::ui {
namespace {

/// The colours from low to high, with its accessible name over them.
class Legend : public QWidget {
 protected:
  void paintEvent(QPaintEvent*) override {
    QPainter painter(this);
    for (int x = 0; x < width(); ++x) {
      const Color color = heat_color(x / (width() - 1.0));
      painter.fillRect(x, 0, 1, height(), QColor(color[0], color[1], color[2]));
    }
    painter.setPen(Qt::white);
    painter.drawText(rect().adjusted(6, 0, 0, 0), Qt::AlignVCenter, accessibleName());
  }
};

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
      low_(range_field("range-low", "The darkest value; empty for the 1st percentile")),
      high_(range_field("range-high", "The brightest value; empty for the 99th percentile")),
      legend_(named<Legend>("legend")),
      legend_row_(row_of({low_, legend_, high_}, legend_)) {
  metric_->addItem("No heatmap");
  for (const std::string_view name : kMetricNames) metric_->addItem(sentence(name).chopped(1));
  scope_->addItems({"This draw", "All draws"});
  scope_->setToolTip("All draws adds up those to this target, up to the selected one");
  opacity_->setRange(0, 100);
  opacity_->setValue(65);
  opacity_->setToolTip("Opacity");
  hottest_->setToolTip("Go to the hottest pixel, and trace it");
  stack(this, {row_of({metric_, scope_, opacity_, hottest_}, opacity_), legend_row_}, nullptr);

  for (QComboBox* box : {metric_, scope_})
    connect(box, qOverload<int>(&QComboBox::activated), this, &HeatBar::choose);
  for (QLineEdit* field : {low_, high_})
    connect(field, &QLineEdit::textEdited, this, &HeatBar::range_changed);
  connect(opacity_, &QSlider::valueChanged, this, &HeatBar::opacity_changed);
  connect(hottest_, &QPushButton::clicked, &document, &Document::select_hottest);
  connect(&document, &Document::changed, this, [this](Part part) {
    if (part != Part::Heatmap && part != Part::Event) return;
    show_choice();
    show_range();
  });
  show_choice();
}

void HeatBar::choose() {
  const int index = metric_->currentIndex();
  document_.set_heatmap(index == 0 ? std::nullopt : std::optional(static_cast<Metric>(index - 1)),
                        scope_->currentIndex() == 1);
}

void HeatBar::show_choice() {
  const Choice& choice = document_.choice();
  const Outcome<HeatInfo>& heat = document_.results().heat;
  const std::optional<Metric> metric = heat ? heat->map.metric : choice.metric;
  metric_->setCurrentIndex(metric ? static_cast<int>(*metric) + 1 : 0);
  scope_->setCurrentIndex(choice.heat_of_frame && choice.stage == Stage::Fragment ? 1 : 0);
  metric_->setEnabled(document_.can_replay());
  scope_->setEnabled(document_.can_replay() && metric && choice.stage == Stage::Fragment);
  opacity_->setEnabled(heat && choice.stage == Stage::Fragment);
  hottest_->setEnabled(document_.can_replay() && heat && heat->statistics.covered > 0);
  legend_row_->setVisible(metric.has_value());
}

void HeatBar::show_range() {
  const Outcome<HeatInfo>& heat = document_.results().heat;
  if (heat && std::exchange(ranged_metric_, heat->map.metric) != heat->map.metric) {
    low_->clear();
    high_->clear();
  }
  low_->setPlaceholderText(heat ? QString::number(heat->statistics.low) : "");
  high_->setPlaceholderText(heat ? QString::number(heat->statistics.high) : "");
  legend_->setAccessibleName(heat                               ? text_of(unit_of(heat->map))
                             : document_.results().heat.pending ? "measuring…"
                                                                : "");
  legend_->update();
}

std::array<double, 2> HeatBar::range() const {
  const auto value = [](const QLineEdit* field) {
    bool typed = false;
    const double number = field->text().toDouble(&typed);
    return typed && std::isfinite(number) ? number : field->placeholderText().toDouble();
  };
  return {value(low_), value(high_)};
}

double HeatBar::opacity() const {
  return opacity_->value() / 100.0;
}

}  // namespace shaderprobe::ui
