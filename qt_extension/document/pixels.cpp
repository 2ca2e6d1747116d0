// How the document follows a pixel through the frame's images.

#include "qt_extension/document/document.h"

namespace shaderprobe::ui {

void Document::show_image(std::optional<ImageChoice> image, std::optional<Pixel> pixel) {
  if (!can_replay()) return;
  choice_.pixel = pixel;
  if (choice_.image == image) {
    if (image) Q_EMIT changed(ResultKind::Image);
    return;
  }
  choice_.image = std::move(image);
  if (!choice_.image) clear(ResultKind::Image, ResultKind::Image);
  refresh(ResultKind::Image);
}

void Document::pick(uint32_t x, uint32_t y) {
  if (!choice_.image) return select_cell(x, y);
  explain({*choice_.image, x, y});
}

std::optional<HistoryRequest> Document::picked_pixel() const {
  if (choice_.image) {
    if (!choice_.pixel) return std::nullopt;
    return HistoryRequest{*choice_.image, (*choice_.pixel)[0], (*choice_.pixel)[1]};
  }
  if (!choice_.selection || !choice_.selection->is_one_pixel() || !results_.picture ||
      !results_.picture->origin)
    return std::nullopt;
  return HistoryRequest{choice_of(results_.picture->origin->image, choice_.event),
                        choice_.selection->pixels->x, choice_.selection->pixels->y};
}

void Document::explain(const HistoryRequest& pixel) {
  if (!can_replay()) return;
  if (results_.chain) trail_.push_back({choice_, results_.chain.value});
  choice_.why = pixel;
  choice_.step.reset();
  choice_.selection.reset();
  clear(ResultKind::Trace, ResultKind::Trace);
  show_image(pixel.image, Pixel{pixel.x, pixel.y});
  refresh(ResultKind::Chain);
}

const Chain::Step* Document::step() const {
  return results_.chain && choice_.step ? &results_.chain->steps[*choice_.step] : nullptr;
}

void Document::open_step(size_t index, bool shows_its_image) {
  const Chain::Step& opened = results_.chain->steps.at(index);
  if (can_replay()) {
    if (shows_its_image && opened.texel)
      show_image(choice_of(opened.texel->image, opened.event),
                 Pixel{opened.texel->x, opened.texel->y});
    if (opened.selection) go_to_event(opened.event);
    set_selection(opened.selection);
  }
  choice_.step = index;
  Q_EMIT changed(ResultKind::Chain);
}

void Document::leave_chain() {
  show_image(std::nullopt);
  if (std::exchange(choice_.step, std::nullopt)) Q_EMIT changed(ResultKind::Chain);
}

void Document::go_back() {
  const auto [earlier, chain] = trail_.back();
  trail_.pop_back();
  drop(ResultKind::Chain);
  choice_.why = earlier.why;
  choice_.step.reset();
  results_.chain = {chain};
  show_image(earlier.image, earlier.pixel);
  if (!chain->steps.empty()) return open_step(earlier.step.value_or(0), false);
  Q_EMIT changed(ResultKind::Chain);
}

void Document::list_writes(HistoryRequest pixel) {
  // What comes later may be the very thing that the user is looking for.
  if (!pixel.image.resource.empty()) pixel.image.event.reset();
  if (choice_.history == pixel && results_.writes.problem.empty()) return;
  choice_.history = std::move(pixel);
  refresh(ResultKind::Writes);
}

void Document::open_write(size_t index) {
  const std::shared_ptr<const Writes> all = results_.writes.value;
  const Writes::Write& write = all->writes.at(index);
  const Texel& texel = all->texel;
  leave_chain();
  show_image(choice_of(texel.image, write.event), Pixel{texel.x, texel.y});
  if (write.kind != "draw") return set_selection(std::nullopt);
  go_to_event(write.event);
  set_selection(Selection{.pixels = Selection::Pixels{texel.x, texel.y}});
}

}  // namespace shaderprobe::ui
