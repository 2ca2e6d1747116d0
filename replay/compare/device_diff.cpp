#include "replay/compare/device_diff.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "instrument/slice/slice.h"
#include "instrument/trace/diff.h"
#include "instrument/trace/trace_json.h"
#include "replay/analysis/invocation_id.h"
#include "replay/target/file_hash.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

bool is_near(double a, double b, double tolerance) {
  return is_same({a}, {b}) ||
         (std::isfinite(a - b) && std::abs(a - b) <= tolerance * std::max(std::abs(a), 1.0));
}

/// Whether a pixel lies among the values around it in the other image. Devices may put an edge, or
/// a texel's border, one pixel apart.
bool lies_among(const Image& image, const Image& other, uint32_t x, uint32_t y, double tolerance) {
  for (size_t component = 0; component < image.components; ++component) {
    const double value = image.at(x, y)[component];
    bool has_lower = false, has_higher = false;
    for (uint32_t row = std::max(y, 1U) - 1; row < std::min(y + 2, other.height); ++row) {
      for (uint32_t column = std::max(x, 1U) - 1; column < std::min(x + 2, other.width); ++column) {
        const double theirs = other.at(column, row)[component];
        has_lower |= theirs < value || is_near(value, theirs, tolerance);
        has_higher |= theirs > value || is_near(value, theirs, tolerance);
      }
    }
    if (!has_lower || !has_higher) return false;
  }
  return true;
}

/// A word that would be a tiny float is more likely an integer.
bool is_same_word(float a, float b, double tolerance) {
  const auto is_count = [](float word) { return std::fpclassify(word) == FP_SUBNORMAL; };
  return is_count(a) || is_count(b) ? std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b)
                                    : is_near(a, b, tolerance);
}

/// Integers must be equal.
bool are_near(const Json& one, const Json& other, double tolerance) {
  if (one.is_number_float() && other.is_number_float()) return is_near(one, other, tolerance);
  if (!one.is_structured() || one.type() != other.type() || one.size() != other.size())
    return one == other;
  return std::equal(one.begin(), one.end(), other.begin(),
                    [&](const Json& a, const Json& b) { return are_near(a, b, tolerance); });
}

/// Of its largest number.
double magnitude_of(const Json& value) {
  if (!value.is_structured())
    return value.is_number() ? std::abs(value.get<double>()) : double{INFINITY};
  double largest = 0;
  for (const Json& part : value) largest = std::max(largest, magnitude_of(part));
  return largest;
}

class DeviceDiffer {
 public:
  DeviceDiffer(Session& session, const DeviceDiffRequest& request)
      : frame_(session), request_(request) {}

  DeviceDiff run() {
    DeviceDiff result;
    for (const SavedRun::Step& step : request_.other.steps) {
      if (frame_.event(step.event) == nullptr)
        throw InputError("the saved run has an event that the capture lacks");
      for (const SavedRun::Patch& patch : step.patches) apply(patch);
      if ((result.parting = compare(step))) break;
    }
    result.info = {std::move(frame_.info), request_.other.info};
    return result;
  }

 private:
  void apply(const SavedRun::Patch& patch) {
    Image& image = theirs_[patch.of];
    if (image.width != patch.whole_width || image.height != patch.whole_height) {
      image = {.width = patch.whole_width, .height = patch.whole_height};
      image.texels.resize(size_t{image.width} * image.height);
    }
    const PixelBox& box = patch.box;
    for (size_t row = 0; row < box.height; ++row)
      std::copy_n(&patch.texels[row * box.width], box.width,
                  &image.texels[(box.y + row) * image.width + box.x]);
  }

  std::optional<DeviceDiff::Parting> compare(const SavedRun::Step& step) {
    for (auto& [place, ours] : contents_after(frame_, step.event)) {
      const Image& saved = theirs_[on_any_device(frame_.session, place)];
      if (saved.texels.size() != ours.texels.size() || saved.width != ours.width) {
        frame_.info.skip(step.event, "the saved run lacks " + ours.name);
        continue;
      }
      ours.integers.clear();
      Image theirs = ours;
      theirs.texels = saved.texels;
      const bool is_image = frame_.resource(place.resource).is_image();
      const PixelMask parted = parted_pixels({&ours, &theirs}, is_image);
      const std::optional<PixelBox> bounds = parted.bounds();
      if (!bounds) continue;
      const Event& event = *frame_.event(step.event);
      DeviceDiff::Parting found{.event = event.id,
                                .kind = event.kind,
                                .resource = ours.name,
                                .is_image = is_image,
                                .count = parted.count(),
                                .bounds = *bounds};
      const size_t first = parted.first();
      found.example = {static_cast<uint32_t>(first % ours.width),
                       static_cast<uint32_t>(first / ours.width)};
      if (event.runs_shaders()) find_line(step, parted, found);
      if (event.runs_shaders() && !found.line) find_suspects(event, found);
      found.pictures = {std::move(ours), std::move(theirs)};
      for (const size_t side : {0, 1}) {
        const std::array<float, 4>& texel =
            found.pictures[side].at(found.example[0], found.example[1]);
        found.values[side].assign(texel.begin(), texel.begin() + found.pictures[side].components);
      }
      return found;
    }
    return std::nullopt;
  }

  PixelMask parted_pixels(std::array<const Image*, 2> images, bool is_image) const {
    const auto& [ours, theirs] = images;
    PixelMask parted(ours->width, ours->height);
    const double tolerance = request_.tolerance;
    for (size_t i = 0; i < parted.pixels.size(); ++i) {
      const auto x = static_cast<uint32_t>(i % ours->width),
                 y = static_cast<uint32_t>(i / ours->width);
      parted.pixels[i] = is_image
                             ? texel_distance(*ours, *theirs, i) > tolerance &&
                                   !(lies_among(*ours, *theirs, x, y, tolerance) &&
                                     lies_among(*theirs, *ours, x, y, tolerance))
                             : !is_same_word(ours->texels[i][0], theirs->texels[i][0], tolerance);
    }
    return parted;
  }

  void find_line(const SavedRun::Step& step, const PixelMask& parted, DeviceDiff::Parting& found) {
    const ShaderEvent& work = frame_.session.work(step.event);
    if (!work.pipeline.shaders.empty())
      found.shader = frame_.session.shader(work.pipeline.shaders.back()).name();
    // The one that the user has asked for comes last.
    for (auto text = step.traces.rbegin(); text != step.traces.rend() && !found.line; ++text) {
      const Trace saved = read_trace_json(*text);
      if (saved.invocations.empty()) continue;
      const Invocation& theirs = saved.invocations[visible_invocation(saved)];
      const Key& key = theirs.key;
      const bool is_fragment = theirs.stage == Stage::Fragment && found.is_image;
      if (is_fragment && (key.x >= parted.width || key.y >= parted.height ||
                          !parted.pixels[size_t{key.y} * parted.width + key.x]))
        continue;
      const Selection selection = selection_of(theirs.stage, key);
      Trace own = frame_.trace(step.event, selection, Detail::Everything);
      if (own.invocations.empty() || own.truncated) continue;
      found.line = first_line(
          *frame_.follow(step.event, std::move(own.invocations[visible_invocation(own)])), theirs);
      if (found.line) found.line->selection = selection;
      if (found.line && is_fragment) found.example = {key.x, key.y};
    }
  }

  /// A thread may write to any place, so a dispatch is checked whole.
  void find_suspects(const Event& event, DeviceDiff::Parting& found) {
    CheckRequest request{.event = event.id};
    if (event.is_draw() && found.is_image &&
        frame_.session.work(event.id).use_of(Stage::Fragment) != nullptr)
      request.selection.pixels = PixelBox{found.example[0], found.example[1]};
    try {
      found.suspects = shaderprobe::run(frame_.session, request).findings;
    } catch (const InputError&) {
      // As for an image that is larger than the target. The event is still where they part.
    } catch (const ShaderRefused&) {
      // The same.
    }
  }

  /// Among the lines that the results depend on.
  std::optional<DeviceDiff::Line> first_line(const FollowedInvocation& followed,
                                             const Invocation& theirs) {
    const Invocation& ours = followed.invocation;
    FlowNodes results;
    for (const auto& [location, nodes] : followed.flow.outputs)
      results.insert(results.end(), nodes.begin(), nodes.end());
    for (const FlowAccess& access : followed.flow.accesses)
      results.insert(results.end(), access.nodes.begin(),
                     access.is_store ? access.nodes.end() : access.nodes.begin());
    results.resize(std::min<size_t>(results.size(), kMostResults));
    const Slice slice = slice_of(
        followed.flow, frame_.session.shader(*followed.work, ours.stage).source(), results);
    const auto value = [](const Invocation& of, const Step& step) {
      return value_to_json(of.steps.table().types, step.value());
    };
    const auto is_harmless = [&](const Step& left, const Step& right) {
      const auto reads_it = [&](const Slice::Read& read) {
        return followed.flow.accesses[read.access].name == left.name();
      };
      // One that only chose a way or a place has no weight.
      const auto weighs = [&](const Slice::Statement& statement) {
        const double here = magnitude_of(value(ours, left)),
                     there = magnitude_of(value(theirs, right));
        return statement.location == left.location() &&
               (statement.weight == 0 ||
                statement.weight * std::max(here, there) >= request_.tolerance * here);
      };
      const bool matters = left.kind() == StepKind::Input
                               ? std::ranges::any_of(slice.reads, reads_it)
                               : std::ranges::any_of(slice.statements, weighs);
      return !matters || are_near(value(ours, left), value(theirs, right), request_.tolerance);
    };
    const TraceDiff found = diff(ours, theirs, Detail::Everything, is_harmless);
    const std::optional<StepPair> at = found.first_value ? found.first_value : found.parting;
    if (!at || (*at)[0] == kNone || (*at)[1] == kNone) return std::nullopt;
    const Step step = ours.steps[(*at)[0]];
    const Source& source = ours.steps.table().source;
    DeviceDiff::Line line{
        .file = std::string(source.file_name(step.location())),
        .line = step.location().line,
        .source = std::string(without_indent(source.text(step.location()))),
        .name = step.name(),
        .values = {dump(value(ours, step)), dump(value(theirs, theirs.steps[(*at)[1]]))}};
    for (const auto& [own, other] : found.inputs) {
      line.inputs.push_back({ours.steps[own].name(), dump(value(ours, ours.steps[own])),
                             dump(value(theirs, theirs.steps[other]))});
    }
    return line;
  }

  static constexpr size_t kMostResults = 64;

  FrameReader frame_;
  const DeviceDiffRequest& request_;
  std::map<Subimage, Image> theirs_;
};

}  // namespace

std::optional<bool> DeviceDiff::same() const {
  if (parting) return false;
  return info[0].skipped.empty() && info[1].skipped.empty() ? std::optional(true) : std::nullopt;
}

DeviceDiff run(Session& session, const DeviceDiffRequest& request) {
  if (hash_of_file(session.capture()).text() != request.other.capture_hash)
    throw InputError("the saved run is of another capture, " + request.other.info.capture);
  return DeviceDiffer(session, request).run();
}

}  // namespace shaderprobe
