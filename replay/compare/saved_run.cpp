#include "replay/compare/saved_run.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <sstream>

#include "instrument/trace/trace_json.h"
#include "replay/compare/frame_pair.h"

#include "replay/target/file_hash.h"
#include "replay/target/stage_setup.h"

namespace shaderprobe {
namespace {

constexpr int kTracedEventsOfAShader = 4;

/// Undefined behaviour tends to give extremes.
std::vector<Selection> telling_pixels(const Image& image, const PixelMask& changed) {
  std::vector<std::pair<double, size_t>> brightness;
  for (size_t i = 0; i < changed.pixels.size(); ++i) {
    const double sum = std::accumulate(image.texels[i].begin(), image.texels[i].begin() + 3, 0.0);
    if (changed.pixels[i]) brightness.emplace_back(std::isnan(sum) ? INFINITY : sum, i);
  }
  if (brightness.empty()) return {};
  std::vector<Selection> found;
  for (const size_t i :
       std::set{std::ranges::min(brightness).second, std::ranges::max(brightness).second,
                brightness[brightness.size() / 2].second})
    found.push_back({.pixels = PixelBox{static_cast<uint32_t>(i % image.width),
                                        static_cast<uint32_t>(i / image.width)}});
  return found;
}

std::vector<Selection> telling_threads(Session& session, const ShaderEvent& work) {
  const auto [width, height] = grid_extent(session, work, Stage::Compute);
  std::set<Selection::Id> threads;
  for (const uint64_t half : {0, 1, 2}) {
    if (width * height > 0)
      threads.insert({static_cast<uint32_t>((width - 1) * half / 2),
                      static_cast<uint32_t>((height - 1) * half / 2), 0});
  }
  std::vector<Selection> found;
  found.reserve(threads.size());
  for (const Selection::Id& thread : threads) found.push_back({.thread = thread});
  return found;
}

class RunSaver {
 public:
  RunSaver(Session& session, const SaveRunRequest& request) : frame_(session), request_(request) {}

  SavedRun run() {
    Session& session = frame_.session;
    if (request_.event) session.event(*request_.event);
    SavedRun saved{.driver = session.device().driver,
                   .capture_hash = hash_of_file(session.capture()).text()};
    for (const Event& event : session.events()) {
      if (event.traces_rays())
        frame_.info.skip(event.id, "RenderDoc does not say what rays write to");
      if (bytes_ > request_.max_bytes && event.runs_shaders())
        frame_.info.skip(event.id, "the saved run is full; give --max-bytes");
      if (event.is_bookkeeping() || frame_.info.has_skipped(event.id) ||
          bytes_ > request_.max_bytes)
        continue;
      if (SavedRun::Step step = take_step(event); !step.patches.empty() || event.runs_shaders())
        saved.steps.push_back(std::move(step));
    }
    saved.info = std::move(frame_.info);
    // The images are from plain replays.
    saved.info.fidelity = {.checked = false};
    saved.info.warnings.clear();
    return saved;
  }

 private:
  SavedRun::Step take_step(const Event& event) {
    using TexelBits = std::array<uint32_t, 4>;  // As numbers, a NaN would differ from itself.
    SavedRun::Step step{event.id};
    std::vector<Selection> samples;
    for (auto& [place, image] : contents_after(frame_, event.id)) {
      const auto known = last_.find(place);
      PixelMask changed(image.width, image.height);
      for (size_t i = 0; i < image.texels.size(); ++i)
        changed.pixels[i] =
            known == last_.end() || std::bit_cast<TexelBits>(known->second.texels[i]) !=
                                        std::bit_cast<TexelBits>(image.texels[i]);
      if (const std::optional<PixelBox> box = changed.bounds())
        step.patches.push_back(patch_of(place, image, *box));
      const bool is_target =
          event.is_draw() && frame_.resource(place.resource).is_image() && !image.is_depth;
      if (is_target && samples.empty())
        samples = telling_pixels(
            image, known != last_.end() ? changed : drawn_pixels(event.id, place, image));
      last_[place] = std::move(image);
    }
    if (!event.runs_shaders()) return step;
    const ShaderEvent& work = frame_.session.work(event.id);
    if (event.is_dispatch()) samples = telling_threads(frame_.session, work);
    const layer::ShaderUse* last = work.use_of(event.is_draw() ? Stage::Fragment : Stage::Compute);
    if (last == nullptr || (!samples.empty() && ++traced_[last->module] > kTracedEventsOfAShader))
      samples.clear();
    for (const Selection& selection : samples) {
      try {
        add_trace(step, selection);
      } catch (const ShaderRefused&) {
        // Its images still tell whether it differs.
      } catch (const InputError&) {
        // The same, as for an image that is larger than the target.
      }
    }
    if (request_.event == event.id) add_trace(step, request_.selection);
    return step;
  }

  PixelMask drawn_pixels(uint32_t event, const Subimage& place, const Image& after) {
    return compare_pictures(frame_.session.image(event - 1, place).value(), after, 0).differing;
  }

  SavedRun::Patch patch_of(const Subimage& place, const Image& image, const PixelBox& box) {
    SavedRun::Patch patch{on_any_device(frame_.session, place), image.width, image.height, box};
    for (uint32_t y = box.y; y < box.y + box.height; ++y)
      patch.texels.insert(patch.texels.end(), &image.at(box.x, y), &image.at(box.x, y) + box.width);
    bytes_ += patch.texels.size() * sizeof patch.texels[0];
    return patch;
  }

  void add_trace(SavedRun::Step& step, const Selection& selection) {
    const Trace trace = frame_.trace(step.event, selection, Detail::Everything);
    if (trace.invocations.empty()) return;
    std::ostringstream text;
    write_trace_json(text, trace, {{"format", kJsonFormat}});
    bytes_ += step.traces.emplace_back(std::move(text).str()).size();
  }

  FrameReader frame_;
  const SaveRunRequest& request_;
  std::map<Subimage, Image> last_;
  std::map<uint64_t, int> traced_;
  uint64_t bytes_ = 0;
};

}  // namespace

Subimage on_any_device(Session& session, Subimage place) {
  constexpr uint64_t kFirstIdOfAReplay = 1'000'000'000'000'000'000;
  if (place.resource < kFirstIdOfAReplay) return place;
  const std::map<uint64_t, Resource>& all = session.resources();
  place.resource = kFirstIdOfAReplay + std::distance(all.lower_bound(kFirstIdOfAReplay),
                                                     all.lower_bound(place.resource));
  return place;
}

std::map<Subimage, Image> contents_after(FrameReader& frame, uint32_t event) {
  const Written written = written_in(frame, event);
  std::map<Subimage, Image> found;
  for (const Subimage& place : written.images) {
    if (std::optional<Image> image = frame.session.image(event, place))
      found[place] = std::move(*image);
  }
  for (const uint64_t buffer : written.buffers) {
    const std::vector<std::byte> bytes = frame.session.bytes_of(event, buffer);
    Image& row = found[{buffer}] = {.name = frame.resource(buffer).name,
                                    .width = static_cast<uint32_t>(bytes.size() / 4),
                                    .height = 1,
                                    .components = 1};
    row.texels.resize(row.width);
    for (size_t i = 0; i < row.width; ++i) std::memcpy(row.texels[i].data(), &bytes[4 * i], 4);
  }
  return found;
}

SavedRun run(Session& session, const SaveRunRequest& request) {
  return RunSaver(session, request).run();
}

}  // namespace shaderprobe
