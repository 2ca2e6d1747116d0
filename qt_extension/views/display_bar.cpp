#include "qt_extension/views/display_bar.h"

#include <QComboBox>
#include <QSpinBox>

#include "qt_extension/views/layout.h"

namespace shaderprobe::ui {

DisplayBar::DisplayBar(Document& document, const std::function<void()>& changed)
    : document_(document),
      channels_(named<QComboBox>("channels")),
      exposure_(named<QDoubleSpinBox>("exposure")),
      gamma_(named<QDoubleSpinBox>("gamma")),
      mip_(named<QSpinBox>("mip")),
      layer_(named<QSpinBox>("image-layer")) {
  channels_->addItems({"RGB", "R", "G", "B", "A"});
  exposure_->setRange(-32, 32);
  exposure_->setSuffix(" EV");
  exposure_->setToolTip("Exposure, in stops");
  gamma_->setRange(0.9, 4);
  gamma_->setSingleStep(0.1);
  gamma_->setPrefix("γ ");
  gamma_->setSpecialValueText("γ auto");
  gamma_->setToolTip("Gamma. By default 2.2 for a float format, and else 1");
  mip_->setPrefix("Mip ");
  layer_->setPrefix("Layer ");
  stack(this, {row_of({channels_, exposure_, gamma_, mip_, layer_})}, nullptr);
  layout()->itemAt(0)->widget()->layout()->setContentsMargins({});

  connect(channels_, qOverload<int>(&QComboBox::activated), this, changed);
  for (QDoubleSpinBox* field : {exposure_, gamma_}) {
    field->setDecimals(1);
    connect(field, qOverload<double>(&QDoubleSpinBox::valueChanged), this, changed);
  }
  for (QSpinBox* field : {mip_, layer_}) {
    field->setKeyboardTracking(false);
    connect(field, qOverload<int>(&QSpinBox::valueChanged), this, &DisplayBar::choose_subimage);
  }
  show_picture(nullptr);
}

Display DisplayBar::display() const {
  Display chosen{.exposure = exposure_->value()};
  if (channels_->currentIndex() > 0) chosen.channel = channels_->currentIndex() - 1;
  if (gamma_->value() > gamma_->minimum()) chosen.gamma = gamma_->value();
  return chosen;
}

void DisplayBar::show_picture(const Picture* picture) {
  // The fields stay while the next mip is on its way.
  if (picture == nullptr && document_.results().image.pending) return;
  origin_ = picture != nullptr ? picture->origin : std::nullopt;
  const auto show = [](QSpinBox* field, uint32_t value, uint32_t count) {
    const QSignalBlocker quiet(field);
    field->setMaximum(static_cast<int>(count) - 1);
    field->setValue(static_cast<int>(value));
    field->setVisible(count > 1);
  };
  show(mip_, origin_ ? origin_->image.mip : 0, origin_ ? origin_->mips : 1);
  show(layer_, origin_ ? origin_->image.layer : 0, origin_ ? origin_->layers : 1);
}

void DisplayBar::choose_subimage() {
  const Choice& choice = document_.choice();
  Subimage image = origin_->image;
  image.mip = mip_->value();
  image.layer = layer_->value();
  document_.show_image(choice_of(image, choice.image ? choice.image->event : choice.event));
}

}  // namespace shaderprobe::ui
