#include "replay/history/candidates.h"

#include <algorithm>

#include "instrument/passes/heatmap_pass.h"

namespace shaderprobe {
namespace {

/// To trace so few is cheaper than to compile their shaders once more.
constexpr size_t kFewDraws = 2;

/// Those that cannot be probed stay.
void keep_covering(FrameReader& frame, const Texel& texel, bool with_hidden,
                   std::set<uint32_t>& draws) {
  const ProbePlan plan{
      .events = {*draws.begin(), *draws.rbegin()},
      .selection = {.stages = {Stage::Fragment}},
      .keeps_early_tests = !with_hidden,
      .checks_fidelity = false,
      .wants = [&](const ShaderEvent& work) { return draws.contains(work.event.id); },
      .instrument =
          [&](StageSetup& setup) {
            const Selection::Pixels pixel = pixel_in(frame, *setup.work, texel);
            KeyBox& box = setup.header.box;
            box.low.x = box.high.x = pixel.x;
            box.low.y = box.high.y = pixel.y;
            if (with_hidden && !setup.shader->behaviour().has_side_effects)
              setup.options.early_tests = EarlyTests::Forbid;
            setup.needs_text = false;
            setup.instrument(instrument_heatmap, {.metric = Metric::Invocations});
            return true;
          }};
  std::vector<uint32_t> missing;
  frame.info.merge(frame.session.probe(plan, [&](const ProbedRun& run) {
    for (const StageSetup& setup : run.stages) {
      if (setup.header.part<HeatmapPart>().invocations == 0)
        missing.push_back(setup.work->event.id);
    }
  }));
  for (const uint32_t id : missing) draws.erase(id);
}

/// For draws with no fragment shader, which only their effect gives away. Depth moves one way in a
/// pass, so a run of them that ends as it began has changed nothing.
void add_changing(FrameReader& frame, const Texel& texel, std::span<const uint32_t> run,
                  std::set<uint32_t>& found) {
  if (run.empty() ||
      is_same(frame.value_after(run.front() - 1, texel), frame.value_after(run.back(), texel)))
    return;
  if (run.size() == 1) return void(found.insert(run[0]));
  add_changing(frame, texel, run.first(run.size() / 2), found);
  add_changing(frame, texel, run.subspan(run.size() / 2), found);
}

}  // namespace

std::set<std::string> usages_at(const Resource& resource, uint32_t event) {
  std::set<std::string> found;
  for (auto use = std::ranges::lower_bound(resource.uses, event, {}, &Resource::Use::event);
       use != resource.uses.end() && use->event == event; ++use)
    found.insert(use->usage);
  return found;
}

Selection::Pixels pixel_in(FrameReader& frame, const ShaderEvent& work, const Texel& texel) {
  const layer::Surface& surface = work.command.target;
  const uint32_t row = flipped_row(frame.session, texel.image, texel.y);
  return {texel.x, surface.is_bottom_up ? surface.height - 1 - row : row};
}

std::vector<uint32_t> find_candidates(FrameReader& frame, const Texel& texel, uint32_t last,
                                      bool with_hidden) {
  std::set<uint32_t> found, drawn;
  for (const Resource::Use& use : frame.resource(texel.image.resource).uses) {
    if (use.event > last || !may_write(use)) continue;
    const Event* event = frame.event(use.event);
    (use.usage.ends_with("Target") && event != nullptr && event->is_draw() ? drawn : found)
        .insert(use.event);
  }
  std::set<uint32_t> shaded;
  std::vector<std::vector<uint32_t>> unshaded(1);
  for (const ShaderEvent& work :
       drawn.empty() ? std::vector<ShaderEvent>() : frame.session.frame()) {
    if (!drawn.contains(work.event.id)) continue;
    const layer::Surface& surface = work.command.target;
    const Selection::Pixels pixel = pixel_in(frame, work, texel);
    if (surface.width != 0 && (pixel.x >= surface.width || pixel.y >= surface.height)) continue;
    const bool follows_other =
        !unshaded.back().empty() &&
        found.upper_bound(unshaded.back().back()) != found.upper_bound(work.event.id);
    if (follows_other || work.use_of(Stage::Fragment) != nullptr) unshaded.emplace_back();
    work.use_of(Stage::Fragment) != nullptr ? void(shaded.insert(work.event.id))
                                            : unshaded.back().push_back(work.event.id);
  }
  if (shaded.size() > kFewDraws) keep_covering(frame, texel, with_hidden, shaded);
  found.merge(shaded);
  for (const std::vector<uint32_t>& run : unshaded) add_changing(frame, texel, run, found);
  return {found.begin(), found.end()};
}

}  // namespace shaderprobe
