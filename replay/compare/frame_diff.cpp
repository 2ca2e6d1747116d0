#include "replay/compare/frame_diff.h"

#include <algorithm>
#include <cmath>

#include "replay/compare/pipeline_changes.h"
#include "replay/compare/unseen_causes.h"

namespace shaderprobe {
namespace {

/// After so many events of one shader that the same constants have left alone, the rest are
/// trusted.
constexpr int kHarmlessTimes = 2;

class FrameDiffer {
 public:
  FrameDiffer(Session& old, Session& now, const DiffRequest& request)
      : pair_(old, now), request_(request) {}

  FrameDiff run() {
    result_.pictures =
        pair_.both([](FrameReader& frame, size_t) { return final_picture(frame.session); });
    const auto& [before, after] = result_.pictures;
    if (before && after) result_.picture = compare_pictures(*before, *after, request_.tolerance);
    frames_ = pair_.both([](FrameReader& frame, size_t) {
      FrameCounts counts = shaderprobe::run(frame.session, FrameCountsRequest{});
      FrameFingerprint taken = take_fingerprint(frame.session, counts);
      // Its warnings are of hidden fragments, which are counted on both sides.
      counts.info.warnings.clear();
      taken.info.merge(counts.info);
      return taken;
    });
    suspects_ = find_suspects({frames_.data(), &frames_[1]});
    question_suspects();
    if (result_.picture && result_.picture->differing.count() > 0) add_unseen_causes();
    add_cost_causes();
    list_events();
    for (const size_t side : {0, 1}) result_.info[side] = std::move(frames_[side].info);
    return std::move(result_);
  }

 private:
  /// The same for events that differ in the same constants alone. Otherwise empty.
  static std::string constants_key(const Suspect& suspect) {
    std::string key;
    for (const StageFingerprint& stage : suspect.either().stages) key += stage.code;
    for (const auto* list : {&suspect.alterations, &suspect.ambient}) {
      for (const Alteration& each : *list) {
        if (each.kind != Alteration::Kind::Constant) return {};
        key += each.name + each.values[0] + each.values[1];
      }
    }
    return suspect.either().is_unsure ? "" : key;
  }

  void question_suspects() {
    std::set<size_t> differing;
    for (size_t index = 0; index < suspects_.size(); ++index) {
      if (suspects_[index].differs) differing.insert(index);
    }
    const Reach reach(suspects_, differing);
    std::map<std::string, int> harmless;
    for (const size_t index : differing) {
      const Suspect& suspect = suspects_[index];
      const std::string key = suspect.is_paired() ? constants_key(suspect) : "";
      const bool is_unaltered = suspect.alterations.empty() && suspect.ambient.empty();
      if (suspect.is_downstream && !key.empty() &&
          (is_unaltered || harmless[key] >= kHarmlessTimes))
        continue;
      const bool can_be_asked = suspect.is_paired() && suspect.either().traits.kind != "trace-rays";
      if (!can_be_asked) {
        inquiries_[index] = {true, suspect.is_paired() ? PixelMask() : pixels_of(pair_, suspect),
                             suspect.likely_alterations()};
        if (suspect.seems_a_cause()) causes_.insert(index);
        continue;
      }
      const Inquiry& found = inquiries_[index] =
          inquire(pair_, suspects_, index, reach, request_.tolerance);
      if (found.has_effect && (!found.alterations.empty() || !suspect.is_downstream))
        causes_.insert(index);
      if (found.has_effect && found.alterations.empty()) ++harmless[key];
    }
  }

  void add_unseen_causes() {
    for (auto& [index, found] :
         find_unseen_causes(pair_, suspects_, inquiries_, request_.tolerance)) {
      causes_.insert(index);
      inquiries_[index] = std::move(found);
    }
    // What reads such an event's image has seemed to have another texture, or no reason at all.
    const Reach reach(suspects_, causes_);
    std::erase_if(causes_, [&](size_t index) {
      Suspect& suspect = suspects_[index];
      if (!suspect.differs || !suspect.is_paired() || suspect.is_downstream ||
          !reach.readers.contains(index) || suspect.either().traits.kind == "trace-rays")
        return false;
      suspect.is_downstream = true;
      return (inquiries_[index] = inquire(pair_, suspects_, index, reach, request_.tolerance))
          .alterations.empty();
    });
    // Where frames feed each other, the first to differ may only have had another past.
    const auto first = std::ranges::find_if(
        suspects_, [&](const Suspect& each) { return has_effect(&each - suspects_.data()); });
    if (causes_.empty() && first != suspects_.end()) causes_.insert(first - suspects_.begin());
  }

  bool has_effect(size_t index) const {
    return suspects_[index].differs &&
           (!inquiries_.contains(index) || inquiries_.at(index).has_effect);
  }

  void add_cost_causes() {
    for (size_t index = 0; index < suspects_.size(); ++index) {
      const Suspect& suspect = suspects_[index];
      if (has_effect(index) || causes_.contains(index) || !suspect.has_other_cost() ||
          (suspect.is_downstream && suspect.alterations.empty()))
        continue;
      std::vector<Alteration> own =
          compare_shaders(pair_, {suspect.events[0]->id, suspect.events[1]->id});
      std::ranges::copy_if(
          suspect.likely_alterations(), std::back_inserter(own),
          [](const Alteration& each) { return each.kind != Alteration::Kind::Shader; });
      causes_.insert(index);
      inquiries_[index] = {.alterations = std::move(own)};
    }
  }

  DifferingEvent summary_of(size_t index) const {
    DifferingEvent found = suspects_[index].summary();
    if (!inquiries_.contains(index)) return found;
    std::ranges::copy_if(
        inquiries_.at(index).unconfirmed, std::back_inserter(found.unconfirmed),
        [&](const Alteration& each) { return !is_ignored(each, request_.ignored); });
    return found;
  }

  /// A shadow map or a sky's cube has other proportions, or else no colour and another size.
  bool is_on_screen(const Suspect& suspect, const PixelMask& pixels) const {
    const PixelMask& screen = result_.picture->differing;
    if (pixels.width == screen.width && pixels.height == screen.height) return true;
    const double stretch =
        1.0 * pixels.width * screen.height / (1.0 * pixels.height * screen.width);
    return std::abs(stretch - 1) < 0.05 && suspect.either().writes != suspect.either().tested;
  }

  PixelMask own_pixels(size_t index) const {
    if (inquiries_.contains(index)) return inquiries_.at(index).pixels;
    const EventFingerprint& event = suspects_[index].either();
    return tiles_as_pixels(suspects_[index], event.width, event.height);
  }

  /// Its own pixels if it draws on the screen, or else those of the first such draws that read it.
  PixelMask on_screen(size_t cause) const {
    PixelMask found(result_.picture->differing.width, result_.picture->differing.height);
    std::set<uint64_t> hidden;
    const size_t side = suspects_[cause].events[1] != nullptr ? 1 : 0;
    for (size_t index = cause; index < suspects_.size() && (index == cause || !hidden.empty());
         ++index) {
      const EventFingerprint* event = suspects_[index].events[side];
      if (event == nullptr) continue;
      const bool reads_it =
          std::ranges::any_of(event->reads, [&](uint64_t each) { return hidden.contains(each); });
      if (index != cause &&
          (!reads_it || (event->runs_shaders() && (!has_effect(index) || causes_.contains(index)))))
        continue;
      const PixelMask pixels = own_pixels(index);
      is_on_screen(suspects_[index], pixels)
          ? found.add(pixels)
          : hidden.insert(event->writes.begin(), event->writes.end());
    }
    return found;
  }

  void measure(size_t index, DifferingEvent& cause) const {
    const auto& [before, after] = result_.pictures;
    if (!have_one_size(before, after) || !inquiries_.contains(index) ||
        !inquiries_.at(index).has_effect)
      return;
    PixelMask mask = on_screen(index);
    // What is drawn over a clear is the draw's doing.
    for (const size_t later :
         suspects_[index].either().runs_shaders() ? std::set<size_t>() : causes_) {
      if (later > index && suspects_[later].either().runs_shaders()) mask.remove(on_screen(later));
    }
    double largest = -1;
    for (size_t i = 0; i < mask.pixels.size(); ++i) {
      if (!(mask.pixels[i] = mask.pixels[i] && result_.picture->differing.pixels[i])) continue;
      const std::array at = {static_cast<uint32_t>(i % mask.width),
                             static_cast<uint32_t>(i / mask.width)};
      if (const double distance = colour_distance(*before, *after, at[0], at[1]);
          distance > largest)
        std::tie(largest, cause.example) = std::pair(distance, at);
    }
    cause.pixels = mask.count();
    cause.bounds = mask.bounds();
  }

  void list_events() {
    std::set<size_t> kept;
    for (const size_t index : causes_) {
      DifferingEvent cause = summary_of(index);
      std::vector<Alteration> all =
          inquiries_.contains(index) ? inquiries_[index].alterations : std::vector<Alteration>();
      std::ranges::copy_if(all, std::back_inserter(cause.alterations), [&](const Alteration& each) {
        return !is_ignored(each, request_.ignored);
      });
      if (cause.alterations.empty() && !all.empty()) {
        result_.ignored.emplace_back(std::move(cause)).alterations = std::move(all);
        continue;
      }
      measure(index, cause);
      result_.causes.push_back(std::move(cause));
      if (!inquiries_.contains(index) || inquiries_[index].has_effect) kept.insert(index);
    }
    std::ranges::stable_sort(result_.causes, std::greater(), &DifferingEvent::pixels);
    for (const size_t index : Reach(suspects_, kept).readers) {
      const Suspect& suspect = suspects_[index];
      if (!causes_.contains(index) &&
          (has_effect(index) || (suspect.is_paired() && !suspect.either().runs_shaders())))
        result_.effects.push_back(summary_of(index));
    }
  }

  FramePair pair_;
  const DiffRequest& request_;
  Both<FrameFingerprint> frames_;
  std::vector<Suspect> suspects_;
  /// These go by the index of a suspect.
  std::map<size_t, Inquiry> inquiries_;
  std::set<size_t> causes_;
  FrameDiff result_;
};

}  // namespace

std::optional<bool> FrameDiff::same() const {
  if (!causes.empty() || pictures[0].has_value() != pictures[1].has_value()) return false;
  if (picture && picture->differing.count() > 0 && ignored.empty()) return false;
  return info[0].is_complete() && info[1].is_complete() ? std::optional(true) : std::nullopt;
}

FrameDiff run(Session& old, Session& now, const DiffRequest& request) {
  return FrameDiffer(old, now, request).run();
}

}  // namespace shaderprobe
