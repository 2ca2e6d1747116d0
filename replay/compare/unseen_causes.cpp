#include "replay/compare/unseen_causes.h"

#include <algorithm>

#include "replay/compare/pipeline_changes.h"

namespace shaderprobe {
namespace {

using ImagePair = Both<std::optional<Image>>;

/// Of one pass.
constexpr int kMostLastWriters = 4;

class UnseenCauses {
 public:
  UnseenCauses(FramePair& pair, const std::vector<Suspect>& suspects,
               const std::map<size_t, Inquiry>& known, double tolerance)
      : pair_(pair), suspects_(suspects), known_(known), tolerance_(tolerance) {}

  std::map<size_t, Inquiry> run() {
    for (size_t first = 0, end = 1; first < suspects_.size(); first = end++) {
      const Suspect& start = suspects_[first];
      if (!start.is_paired() || start.either().writes.empty()) continue;
      const auto goes_on = [&](const Suspect& next) {
        const size_t side = next.events[1] != nullptr ? 1 : 0;
        return start.either().traits.kind == "draw" && next.either().traits.kind == "draw" &&
               next.events[side]->writes == start.events[side]->writes &&
               next.either().width == start.either().width;
      };
      while (end < suspects_.size() && goes_on(suspects_[end])) ++end;
      // A dispatch has no state but what its fingerprint shows.
      if (start.either().traits.kind == "draw") search_pass(first, end);
      if (!start.either().runs_shaders()) look_at_transfer(first);
    }
    return std::move(found_);
  }

 private:
  ImagePair images_after(const Both<uint32_t>& events, const Both<Subimage>& images) {
    return pair_.both([&](FrameReader& frame, size_t side) {
      return frame.session.image(events[side], images[side]);
    });
  }

  Both<uint32_t> ids_of(size_t index) const {
    return {suspects_[index].events[0]->id, suspects_[index].events[1]->id};
  }

  Both<Written> written_by(size_t index) {
    return pair_.both(
        [&](FrameReader& frame, size_t side) { return written_in(frame, ids_of(index)[side]); });
  }

  bool reads_a_difference(size_t index) const {
    std::set<size_t> sources;
    for (const auto& [cause, inquiry] : found_) sources.insert(cause);
    return suspects_[index].is_downstream ||
           (!sources.empty() && Reach(suspects_, sources).readers.contains(index));
  }

  void look_at_transfer(size_t index) {
    if (reads_a_difference(index)) return;
    const Both<Written> written = written_by(index);
    if (written[0].images.empty() || written[1].images.empty()) return;
    const Both<Subimage> images = {written[0].images[0], written[1].images[0]};
    const Both<uint32_t> events = ids_of(index);
    const ImagePair after = images_after(events, images);
    if (!have_one_size(after[0], after[1])) return;
    PixelMask mask = compare_pictures(*after[0], *after[1], tolerance_).differing;
    if (mask.count() == 0) return;
    const ImagePair before = images_after({events[0] - 1, events[1] - 1}, images);
    std::optional<size_t> example;
    for (size_t i = 0; i < mask.pixels.size(); ++i) {
      const bool is_touched = texel_distance(*before[0], *after[0], i) > 0 ||
                              texel_distance(*before[1], *after[1], i) > 0;
      if ((mask.pixels[i] = mask.pixels[i] && is_touched) && !example) example = i;
    }
    if (!example) return;
    const auto value = [&](size_t side) {
      Json list = Json::array();
      for (const float number :
           std::span(after[side]->texels[*example]).first(after[side]->components))
        list.push_back(number_to_json(number));
      return dump(list);
    };
    const bool copies =
        suspects_[index].either().traits.kind == "copy" || !suspects_[index].either().reads.empty();
    found_[index] = {
        true,
        std::move(mask),
        {{Alteration::Kind::State, copies ? "copied value" : "clear value", {value(0), value(1)}}}};
  }

  void search_pass(size_t first, size_t end) {
    std::vector<size_t> paired;
    for (size_t index = first; index < end; ++index) {
      if (suspects_[index].is_paired()) paired.push_back(index);
    }
    // Draws may have swapped, so each capture's pass runs from its own first to its own last.
    Both<uint32_t> start = ids_of(first), stop = start;
    for (const size_t index : paired) {
      for (const size_t side : {0, 1}) {
        start[side] = std::min(start[side], ids_of(index)[side]);
        stop[side] = std::max(stop[side], ids_of(index)[side]);
      }
    }
    const Both<Written> written = written_by(paired.back());
    for (size_t i = 0; i < std::min(written[0].images.size(), written[1].images.size()); ++i) {
      const Both<Subimage> images = {written[0].images[i], written[1].images[i]};
      const ImagePair after = images_after(stop, images);
      if (!have_one_size(after[0], after[1])) continue;
      PixelMask open = compare_pictures(*after[0], *after[1], tolerance_).differing;
      for (size_t index = first; index < end && open.count() > 0; ++index)
        open.remove(explained_by(index, open));
      if (open.count() == 0) continue;
      const ImagePair before = images_after({start[0] - 1, start[1] - 1}, images);
      PixelMask fresh = open;
      fresh.remove(compare_pictures(*before[0], *before[1], 0).differing);
      open.remove(fresh);
      while (fresh.count() > 0) fresh.remove(blame_one(paired, images, fresh));
      // The others differed before the pass. Most are left alone or blended with.
      PixelMask untouched = open;
      for (const size_t side : {0, 1})
        untouched.remove(compare_pictures(*before[side], *after[side], 0).differing);
      open.remove(untouched);
      for (int tries = 0; tries < kMostLastWriters && open.count() > 0; ++tries)
        open.remove(ask_last_writer(paired, images, after, open));
    }
  }

  PixelMask explained_by(size_t index, const PixelMask& like) const {
    if (found_.contains(index)) return found_.at(index).pixels;
    if (!suspects_[index].differs) return {};
    const bool is_exact = known_.contains(index) &&
                          known_.at(index).pixels.pixels.size() == like.pixels.size() &&
                          suspects_[index].is_paired();
    return is_exact ? known_.at(index).pixels
                    : tiles_as_pixels(suspects_[index], like.width, like.height);
  }

  PixelMask differing_after(const Both<uint32_t>& events, const Both<Subimage>& images) {
    const ImagePair both = images_after(events, images);
    return compare_pictures(both[0].value(), both[1].value(), 0).differing;
  }

  /// Finds the draw after which the first of `open` differs, and returns the pixels that this
  /// settles.
  PixelMask blame_one(const std::vector<size_t>& draws, const Both<Subimage>& images,
                      const PixelMask& open) {
    const size_t pixel = open.first();
    const size_t index = *std::partition_point(draws.begin(), draws.end() - 1, [&](size_t draw) {
      return !differing_after(ids_of(draw), images).pixels[pixel];
    });
    const Both<uint32_t> events = ids_of(index);
    PixelMask mask = differing_after(events, images);
    // If two have swapped, no draw need show the pixel.
    if (!mask.pixels[pixel]) mask = open;
    if (suspects_[index].differs) return mask;
    Inquiry& cause = found_[index] = {true, mask, compare_states(pair_, events)};
    if (!cause.alterations.empty())
      cause.pixels.remove(differing_after({events[0] - 1, events[1] - 1}, images));
    const auto place = [&](size_t side) {
      return std::ranges::count_if(draws,
                                   [&](size_t draw) { return ids_of(draw)[side] <= events[side]; });
    };
    if (place(0) != place(1) && cause.alterations.empty())
      cause.alterations.push_back(
          {Alteration::Kind::Draw, "place in its pass", {dump(place(0)), dump(place(1))}});
    return mask;
  }

  /// Compares the state of the draw that gives the first of `open` its last value. Returns the
  /// pixels that this settles.
  PixelMask ask_last_writer(const std::vector<size_t>& draws, const Both<Subimage>& images,
                            const ImagePair& last, const PixelMask& open) {
    const size_t pixel = open.first();
    const size_t index = *std::partition_point(draws.begin(), draws.end() - 1, [&](size_t draw) {
      const ImagePair now = images_after(ids_of(draw), images);
      return texel_distance(*now[0], *last[0], pixel) > 0 ||
             texel_distance(*now[1], *last[1], pixel) > 0;
    });
    const Both<uint32_t> events = ids_of(index);
    const ImagePair after = images_after(events, images),
                    before = images_after({events[0] - 1, events[1] - 1}, images);
    PixelMask drawn = compare_pictures(*before[0], *after[0], 0).differing;
    drawn.add(compare_pictures(*before[1], *after[1], 0).differing);
    drawn.pixels[pixel] = true;
    std::vector<Alteration> states = compare_states(pair_, events);
    if (!states.empty() && !suspects_[index].differs)
      found_[index] = {true, drawn, std::move(states)};
    return drawn;
  }

  FramePair& pair_;
  const std::vector<Suspect>& suspects_;
  const std::map<size_t, Inquiry>& known_;
  double tolerance_;
  std::map<size_t, Inquiry> found_;
};

}  // namespace

std::map<size_t, Inquiry> find_unseen_causes(FramePair& pair, const std::vector<Suspect>& suspects,
                                             const std::map<size_t, Inquiry>& known,
                                             double tolerance) {
  return UnseenCauses(pair, suspects, known, tolerance).run();
}

PixelMask tiles_as_pixels(const Suspect& suspect, uint32_t width, uint32_t height) {
  PixelMask mask(width, height);
  const std::set<uint32_t> tiles = suspect.differing_tiles();
  const uint32_t across = (width + kTilesAcross - 1) / kTilesAcross,
                 down = (height + kTilesAcross - 1) / kTilesAcross;
  for (const uint32_t tile : tiles) {
    const uint32_t left = tile % kTilesAcross * across, top = tile / kTilesAcross * down;
    for (uint32_t y = top; y < std::min(top + down, height); ++y) {
      for (uint32_t x = left; x < std::min(left + across, width); ++x)
        mask.pixels[size_t{y} * width + x] = true;
    }
  }
  return mask;
}

}  // namespace shaderprobe
