#include "replay/compare/inquiry.h"

#include <algorithm>

#include "replay/compare/parted_values.h"
#include "replay/compare/pipeline_changes.h"

namespace shaderprobe {
namespace {

/// One is traced, and the others only while an alteration is left that may matter elsewhere.
/// These are places among the cells that differ, which no round width lines up.
constexpr std::array kSamplePlaces = {0.52, 0.14, 0.91, 0.33};

class Inquirer {
 public:
  Inquirer(FramePair& pair, const Suspect& suspect, size_t index, const Reach& reach)
      : pair_(pair),
        suspect_(suspect),
        index_(index),
        reach_(reach),
        events_{suspect.events[0]->id, suspect.events[1]->id} {}

  Inquiry run(double tolerance) {
    fine_ = pair_.both([&](FrameReader& frame, size_t side) {
      return take_fine_fingerprint(frame.session, events_[side]);
    });
    compare_written(tolerance);
    if (!found_.has_effect) return {};
    std::vector<Alteration>& own = found_.alterations = compare_shaders(pair_, events_);
    const bool has_other_shader = !own.empty();
    std::ranges::move(compare_states(pair_, events_), std::back_inserter(own));
    // Traces of two shaders cannot be walked side by side.
    std::ranges::copy_if(suspect_.alterations, std::back_inserter(own),
                         [&](const Alteration& each) {
                           return each.kind == Alteration::Kind::Draw ||
                                  (has_other_shader && each.kind != Alteration::Kind::Shader);
                         });
    if (!has_other_shader) {
      for (const Stage stage : {Stage::Vertex, Stage::Fragment, Stage::Compute})
        trace_samples(stage);
    }
    if (own.empty() && !suspect_.is_downstream) own = suspect_.likely_alterations();
    std::ranges::copy_if(suspect_.alterations, std::back_inserter(found_.unconfirmed),
                         [&](const Alteration& each) { return !is_confirmed(each); });
    return std::move(found_);
  }

 private:
  /// Null unless both have that stage, with as many cells.
  Both<const FineFingerprint*> cells_of(Stage stage) const {
    if (!fine_[0].contains(stage) || !fine_[1].contains(stage) ||
        fine_[0].at(stage).grid.cells != fine_[1].at(stage).grid.cells)
      return {};
    return {&fine_[0].at(stage), &fine_[1].at(stage)};
  }

  void compare_written(double tolerance) {
    struct Contents {
      std::vector<std::optional<Image>> after, before;
      std::vector<std::vector<std::byte>> buffers;
    };
    const Both<Contents> contents = pair_.both([&](FrameReader& frame, size_t side) {
      const Written written = written_in(frame, events_[side]);
      Contents own;
      for (const uint64_t buffer : written.buffers)
        own.buffers.push_back(frame.session.bytes_of(events_[side], buffer));
      for (const Subimage& image : written.images)
        own.after.push_back(frame.session.image(events_[side], image));
      for (const Subimage& image : written.images)
        own.before.push_back(frame.session.image(events_[side] - 1, image));
      // Only the first layer and sample are read, and a buffer may be written by its address.
      const auto is_whole = [&](const Subimage& image) {
        return frame.resource(image.resource).size_at(image.mip)[2] <= 1 &&
               frame.resource(image.resource).samples <= 1;
      };
      sees_all_[side] = !(written.images.empty() && written.buffers.empty()) &&
                        std::ranges::all_of(written.images, is_whole);
      return own;
    });
    const auto& [old, now] = contents;
    found_.has_effect = !sees_all_[0] || !sees_all_[1] || old.buffers != now.buffers ||
                        old.after.size() != now.after.size();
    for (size_t i = 0; i < std::min(old.after.size(), now.after.size()); ++i) {
      if (!have_one_size(old.after[i], now.after[i]) || !old.before[i] || !now.before[i]) {
        found_.has_effect = true;
        continue;
      }
      const PixelMask mask = made_to_differ({&*old.before[i], &*now.before[i]},
                                            {&*old.after[i], &*now.after[i]}, tolerance);
      if (found_.pixels.pixels.empty()) found_.pixels = {mask.width, mask.height};
      found_.pixels.add(mask);
    }
    found_.has_effect |= found_.pixels.count() > 0;
  }

  /// A pixel that differed before counts only if this event has done something else to it.
  PixelMask made_to_differ(Both<const Image*> before, Both<const Image*> after,
                           double tolerance) const {
    PixelMask mask(after[1]->width, after[1]->height);
    const auto [old, now] = cells_of(Stage::Fragment);
    const bool has_cells = now != nullptr && now->grid.cells == std::array{mask.width, mask.height};
    for (size_t i = 0; i < mask.pixels.size(); ++i) {
      if (texel_distance(*after[0], *after[1], i) <= tolerance) continue;
      const bool is_touched = texel_distance(*before[0], *after[0], i) > 0 ||
                              texel_distance(*before[1], *after[1], i) > 0;
      mask.pixels[i] = has_cells ? old->cells[i] != now->cells[i] ||
                                       texel_distance(*before[0], *before[1], i) == 0
                                 : is_touched;
    }
    return mask;
  }

  /// The cells worth tracing, spread over those that differ.
  std::vector<size_t> choose_samples(Stage stage) const {
    const auto [old, now] = cells_of(stage);
    std::vector<size_t> computed, counted;
    const bool has_pixels = stage == Stage::Fragment && now != nullptr &&
                            found_.pixels.pixels.size() == now->cells.size() &&
                            found_.pixels.count() > 0;
    for (size_t i = 0; now != nullptr && i < now->cells.size(); ++i) {
      const FingerprintCell &one = old->cells[i], &other = now->cells[i];
      if (one == other || (has_pixels && !found_.pixels.pixels[i])) continue;
      // A GPU may shade a vertex several times.
      if (stage == Stage::Vertex && one.sum * other.invocations == other.sum * one.invocations)
        continue;
      (stage == Stage::Vertex || one.invocations == other.invocations ? computed : counted)
          .push_back(i);
    }
    // Where only the counts differ, a test or a discard is the reason.
    const std::vector<size_t>& cells =
        computed.empty() && (!suspect_.is_downstream || is_any_left(stage)) ? counted : computed;
    std::vector<size_t> chosen;
    for (const double place : kSamplePlaces) {
      const auto at = static_cast<size_t>(place * static_cast<double>(cells.size()));
      if (!cells.empty() && std::ranges::count(chosen, cells[at]) == 0) chosen.push_back(cells[at]);
    }
    return chosen;
  }

  static Selection selection_at(Stage stage, const FingerprintPart& grid, size_t cell) {
    const auto x = static_cast<uint32_t>(grid.origin[0] + cell % grid.cells[0]);
    const auto y = static_cast<uint32_t>(grid.origin[1] + cell / grid.cells[0]);
    if (stage == Stage::Vertex) return {.vertex = x, .instance = y};
    if (stage == Stage::Fragment) return {.pixels = PixelBox{x, y}};
    return {.thread = Selection::Id{x, y % std::max(grid.layer_rows, 1U),
                                    y / std::max(grid.layer_rows, 1U)}};
  }

  /// Whether a trace has shown an alteration of the fingerprints at work.
  bool is_confirmed(const Alteration& likely) const {
    return std::ranges::any_of(found_.alterations, [&](const Alteration& seen) {
      // A fingerprint names a resource, and a trace a read. A uniform's array is in a buffer too.
      if (likely.kind == Alteration::Kind::Buffer)
        return seen.kind == likely.kind || seen.name.find('[') != std::string::npos;
      return seen.kind == likely.kind &&
             (likely.kind != Alteration::Kind::Constant || seen.name.starts_with(likely.name));
    });
  }

  bool is_any_left(Stage stage) const {
    return std::ranges::any_of(suspect_.alterations, [&](const Alteration& likely) {
      return likely.stage.value_or(stage) == stage && !is_confirmed(likely);
    });
  }

  void trace_samples(Stage stage) {
    // The fragments of a draw that has moved differ in every input.
    if (has_moved_ && !is_any_left(stage)) return;
    for (const size_t cell : choose_samples(stage)) {
      const auto [old, now] = cells_of(stage);
      const std::vector<PartedValue> values = find_parted_values(
          pair_, events_,
          {selection_at(stage, old->grid, cell), selection_at(stage, now->grid, cell)});
      const bool reads_an_effect =
          std::ranges::any_of(values, [&](const PartedValue& value) { return is_upstream(value); });
      for (const PartedValue& value : values) {
        if (!is_upstream(value) && !(value.has_moved && reads_an_effect) && is_real(value))
          add(value.alteration);
      }
      has_moved_ |= stage == Stage::Vertex;
      if (!values.empty() && !is_any_left(stage)) return;
    }
  }

  bool is_upstream(const PartedValue& value) const {
    for (const size_t side : {0, 1}) {
      const std::vector<uint64_t>& reads = suspect_.events[side]->reads;
      const auto is_reached = [&](uint64_t resource) {
        return reach_.has_reached(side, resource, index_);
      };
      const WhySource& source = value.sources[side];
      if (source.resource && is_reached(*source.resource)) return true;
      // Which buffer an attribute or a uniform is from is not known.
      const auto is_reached_buffer = [&](uint64_t resource) {
        return is_reached(resource) && !pair_.frames[side].resource(resource).is_image();
      };
      if (!source.resource && source.kind == FlowAccess::Kind::Input &&
          std::ranges::any_of(reads, is_reached_buffer))
        return true;
    }
    return false;
  }

  /// Its neighbours choose a fragment's mip, so in an effect the same texture may give another
  /// value.
  bool is_real(const PartedValue& value) const {
    const auto is_texture = [](const Alteration& each) {
      return each.kind == Alteration::Kind::Texture;
    };
    if (value.sources[1].kind == FlowAccess::Kind::Input &&
        value.alteration.stage == Stage::Fragment)
      return !suspect_.is_downstream && !has_moved_;
    return !is_texture(value.alteration) || !suspect_.is_downstream ||
           suspect_.either().is_unsure || std::ranges::any_of(suspect_.alterations, is_texture) ||
           std::ranges::any_of(suspect_.ambient, is_texture);
  }

  void add(const Alteration& alteration) {
    // Of a buffer or a texture, one read at each place in the shader is enough.
    const auto is_alike = [&](const Alteration& known) {
      return known.kind == alteration.kind &&
             (known.name == alteration.name ||
              (known.kind == Alteration::Kind::Texture && known.line == alteration.line));
    };
    if (std::ranges::none_of(found_.alterations, is_alike))
      found_.alterations.push_back(alteration);
  }

  FramePair& pair_;
  const Suspect& suspect_;
  size_t index_;
  const Reach& reach_;
  Both<uint32_t> events_;
  Both<std::map<Stage, FineFingerprint>> fine_;
  Both<bool> sees_all_{};
  bool has_moved_ = false;
  Inquiry found_;
};

}  // namespace

Inquiry inquire(FramePair& pair, const std::vector<Suspect>& suspects, size_t index,
                const Reach& reach, double tolerance) {
  return Inquirer(pair, suspects[index], index, reach).run(tolerance);
}

PixelMask pixels_of(FramePair& pair, const Suspect& suspect) {
  FrameReader& frame = pair.frames[suspect.events[1] != nullptr ? 1 : 0];
  const uint32_t event = suspect.either().id;
  const Written written = written_in(frame, event);
  if (written.images.empty()) return {};
  const std::optional<Image> after = frame.session.image(event, written.images[0]);
  const std::optional<Image> before = frame.session.image(event - 1, written.images[0]);
  return have_one_size(before, after) ? compare_pictures(*before, *after, 0).differing
                                      : PixelMask();
}

}  // namespace shaderprobe
