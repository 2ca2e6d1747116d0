#include "qt_extension/views/image_pane.h"

#include <QComboBox>
#include <QToolButton>
#include <bit>
#include <cmath>

#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/png.h"
#include "replay/report/common.h"

namespace shaderprobe::ui {
namespace {

constexpr uint32_t kLongestRow = 128;

QString place_text(Stage stage, QPoint cell) {
  if (runs_per_primitive(stage)) return QString("primitive %1").arg(cell.x());
  const char* form = stage == Stage::Vertex ? "vertex %1, instance %2"
                     : has_threads(stage)   ? "thread %1,%2"
                                            : "%1,%2";
  return QString(form).arg(cell.x()).arg(cell.y());
}

std::optional<QRect> cells_of(const Selection& selection) {
  const auto box = [](uint32_t x, uint32_t y, uint32_t width = 1, uint32_t height = 1) {
    const auto side = [](uint32_t number) { return static_cast<int>(std::min(number, 1U << 29)); };
    return QRect(side(x), side(y), side(width), side(height));
  };
  if (const auto& at = selection.pixels) return box(at->x, at->y, at->width, at->height);
  if (const auto& at = selection.thread) return box((*at)[0], (*at)[1]);
  if (selection.vertex) return box(*selection.vertex, selection.instance.value_or(0));
  if (selection.primitive && !selection.stages.empty() &&
      runs_per_primitive(selection.stages.back()))
    return box(*selection.primitive, 0);
  return std::nullopt;
}

}  // namespace

ImagePane::ImagePane(Document& document)
    : document_(document),
      targets_(named<QComboBox>("targets")),
      canvas_(new ImageCanvas),
      display_bar_(new DisplayBar(document, [this] { show_images(); })),
      heat_bar_(new HeatBar(document)),
      banner_(new Banner("image-banner")),
      readout_(new Caption("readout")),
      before_(named<QToolButton>("before")) {
  before_->setText("Before");
  before_->setToolTip("Show the picture as it was before the edit");
  before_->setCheckable(true);
  auto* fit = named<QToolButton>("fit");
  auto* zoom = named<QToolButton>("zoom");
  fit->setText("Fit");
  fit->setToolTip("Show the whole picture (0)");
  zoom->setText("100%");
  zoom->setToolTip("Zoom to 100% (1). The wheel zooms, and dragging pans");
  targets_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  stack(this,
        {row_of({targets_, heat_bar_->metric_box(), before_, fit, zoom}, targets_), banner_,
         canvas_, row_of({readout_, display_bar_}, readout_), heat_bar_},
        canvas_);

  connect(before_, &QToolButton::clicked, this, [this] { follow(ResultKind::Picture); });
  connect(fit, &QToolButton::clicked, canvas_, &ImageCanvas::fit);
  connect(zoom, &QToolButton::clicked, canvas_, [this] { canvas_->set_zoom(1); });
  connect(canvas_, &ImageCanvas::zoomed, zoom,
          [this, zoom] { zoom->setText(QString("%1%").arg(std::lround(canvas_->zoom() * 100))); });
  connect(canvas_, &ImageCanvas::hovered, this, &ImagePane::show_readout);
  connect(canvas_, &ImageCanvas::picked, this,
          [this](QPoint shown) { document_.pick(cell_of(shown).x(), cell_of(shown).y()); });
  connect(targets_, qOverload<int>(&QComboBox::activated), this,
          [this] { std::function<void()>{choices_.at(targets_->currentIndex())}(); });
  connect(heat_bar_, &HeatBar::range_changed, this, &ImagePane::show_images);
  connect(heat_bar_, &HeatBar::opacity_changed, this,
          [this] { canvas_->set_opacity(heat_bar_->opacity()); });
  connect(&document, &Document::changed, this, &ImagePane::follow);
  show_images();
}

void ImagePane::follow(ResultKind part) {
  const bool is_picture = part == ResultKind::Image || part == ResultKind::Picture;
  if (is_picture || part == ResultKind::Event) show_targets();
  if (is_picture || part <= ResultKind::Edit || part == ResultKind::Heatmap ||
      part == ResultKind::Overlay)
    show_images();
  show_selection();
}

void ImagePane::add_image(const QString& text, std::function<void()> choose, bool is_shown) {
  const Picture* own = is_shown ? picture() : nullptr;
  targets_->addItem(own == nullptr
                        ? text
                        : text + QString(", %1×%2 ").arg(own->image.width).arg(own->image.height) +
                              text_of(own->image.format));
  choices_.push_back(std::move(choose));
  if (is_shown) targets_->setCurrentIndex(targets_->count() - 1);
}

void ImagePane::show_targets() {
  const Results& results = document_.results();
  const Choice& choice = document_.choice();
  targets_->clear();
  choices_.clear();
  targets_->setEnabled(document_.can_replay());
  const QString name = picture() != nullptr ? text_of(picture()->image.name) : "";
  if (!document_.can_replay()) return add_image(name, {}, true);
  const bool is_final = choice.image == ImageChoice();
  add_image(
      "Final image", [this] { document_.show_image(ImageChoice()); }, is_final);
  if (choice.image && !is_final)
    add_image(
        name + (choice.image->event ? QString(" after event %1").arg(*choice.image->event) : ""),
        [] {}, true);
  if (!results.event) return;

  const std::vector<EventInfo::Target>& targets = results.event->targets;
  if (choice.stage != Stage::Fragment || targets.empty()) {
    add_image(
        has_threads(choice.stage)         ? "Threads, by x and y"
        : choice.stage == Stage::Vertex   ? "Vertices, by index and instance"
        : choice.stage == Stage::Fragment ? "Pixels"
                                          : "Primitives",
        [this] { document_.show_image(std::nullopt); }, !choice.image);
  }
  for (size_t i = 0; choice.stage == Stage::Fragment && i < targets.size(); ++i) {
    const uint32_t location = targets[i].location;
    add_image((location == Session::kDepthTarget ? "Depth" : QString("Target %1").arg(location)) +
                  ": " + text_of(targets[i].name),
              [this, location] { document_.select_target(location); },
              !choice.image && choice.target.value_or(targets[0].location) == location);
  }
  for (const EventInfo::BoundImage& bound : results.event->images)
    add_image(
        text_of(bound.label),
        [this, image = choice_of(bound.image, choice.event)] { document_.show_image(image); },
        false);
}

QImage ImagePane::rendered(const Picture* own) {
  display_bar_->show_picture(own);
  if (own == nullptr) return {};
  const Display display = display_bar_->display();
  return display == Display() ? own->shown : ui::render(own->image, display);
}

std::optional<int> ImagePane::wrap() const {
  if (!overlay_ || overlay_->stage == Stage::Fragment || overlay_->height > 1 ||
      overlay_->width <= kLongestRow)
    return std::nullopt;
  const auto side = static_cast<uint32_t>(std::sqrt(overlay_->width));
  return static_cast<int>(std::max(kLongestRow, std::bit_ceil(side)));
}

QPoint ImagePane::cell_of(QPoint shown) const {
  return wrap() ? QPoint(shown.y() * *wrap() + shown.x(), 0) : shown;
}

QImage ImagePane::colored_overlay() const {
  const size_t cells = size_t{overlay_->width} * overlay_->height;
  const size_t width = wrap().value_or(overlay_->width);
  QImage image(static_cast<int>(width), static_cast<int>((cells + width - 1) / width),
               QImage::Format_ARGB32_Premultiplied);
  if (image.isNull()) return image;
  image.fill(Qt::transparent);
  const std::array<double, 2> range = heat_bar_->range();
  auto* pixels = reinterpret_cast<QRgb*>(image.bits());
  for (size_t cell = 0; cell < cells; ++cell) pixels[cell] = overlay_->color(cell, range);
  return image;
}

const Picture* ImagePane::picture() const {
  const Results& results = document_.results();
  if (document_.choice().image) return results.image.value.get();
  return before_->isChecked() && results.edit ? results.edit->before.get()
                                              : results.picture.value.get();
}

void ImagePane::show_images() {
  const Results& results = document_.results();
  const bool has_before = results.edit && results.edit->before &&
                          results.edit->event == document_.choice().event && results.picture &&
                          !document_.choice().target && !document_.choice().image;
  before_->setVisible(has_before);
  if (!has_before) before_->setChecked(false);
  overlay_ =
      before_->isChecked() || document_.choice().image ? std::nullopt : results.shown_overlay();
  const bool waiting = results.frame.pending || results.image.pending || results.picture.pending ||
                       results.heat.pending || results.overlay.pending;
  canvas_->set_opacity(overlay_ && overlay_->is_opaque ? 1 : heat_bar_->opacity());
  canvas_->set_images(rendered(picture()), overlay_ ? colored_overlay() : QImage(),
                      waiting         ? "Replaying…"
                      : results.event ? "This event has no picture that can be shown"
                                      : "");
  std::string problem;
  for (const std::string* own : {&results.overlay.problem, &results.heat.problem,
                                 &results.picture.problem, &results.image.problem}) {
    if (!own->empty()) problem = *own;
  }
  banner_->show_outcome(problem,
                        overlay_ ? warnings_of(overlay_->info) : std::vector<std::string>());
}

void ImagePane::show_selection() {
  const std::optional<Selection>& selection = document_.choice().selection;
  std::optional<QRect> cells = selection ? cells_of(*selection) : std::nullopt;
  if (document_.choice().image) {
    const std::optional<Pixel>& pixel = document_.choice().pixel;
    cells =
        pixel ? cells_of({.pixels = Selection::Pixels{(*pixel)[0], (*pixel)[1]}}) : std::nullopt;
  }
  if (cells && wrap()) cells->moveTo(cells->x() % *wrap(), cells->x() / *wrap());
  canvas_->set_marked(cells);
  const std::optional<QPoint> marked = cells ? std::optional(cells->topLeft()) : std::nullopt;
  if (std::exchange(marked_, marked) != marked && marked) canvas_->reveal(*marked);
  show_readout(std::nullopt);
}

void ImagePane::show_readout(std::optional<QPoint> shown) {
  if (!shown) shown = marked_;
  const bool is_target = !document_.choice().image;
  if (!shown)
    return readout_->set(!has_image() || !document_.can_replay() ? ""
                         : is_target                             ? "Click to trace"
                                                                 : "Click on a pixel to ask why");
  const QPoint cell = cell_of(*shown);
  const auto x = static_cast<uint32_t>(cell.x());
  const auto y = static_cast<uint32_t>(cell.y());
  QStringList parts = {place_text(is_target ? document_.choice().stage : Stage::Fragment, cell)};
  if (overlay_ && x < overlay_->width && y < overlay_->height)
    parts << text_of(overlay_->text(size_t{y} * overlay_->width + x));
  if (const Picture* own = picture();
      own != nullptr && x < own->image.width && y < own->image.height)
    parts << text_of("{" + own->image.text(x, y) + "}");
  readout_->set(parts.join("   "));
}

bool ImagePane::has_image() const {
  return picture() != nullptr || overlay_;
}

void ImagePane::export_image(const std::filesystem::path& path) const {
  const Results& results = document_.results();
  if (!overlay_) return save_png(path, canvas_->flattened());
  if (results.overlay && results.overlay->save)
    return results.overlay->save(path, heat_bar_->range());
  if (!results.heat) return save_png(path, canvas_->flattened());
  const Image* backdrop = results.picture ? &results.picture->image : nullptr;
  save_heatmap(path, results.heat->map, {heat_bar_->range(), backdrop, heat_bar_->opacity()});
}

}  // namespace shaderprobe::ui
