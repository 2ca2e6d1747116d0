#include "replay/history/texel_write.h"

#include <algorithm>
#include <cmath>

#include "replay/history/candidates.h"

namespace shaderprobe {
namespace {

TexelValue numbers_of(const Step& step, const TypeTable& types) {
  const Value value = step.value();
  TexelValue numbers;
  for_each_scalar(types, {value.type}, [&](Part part) {
    numbers.push_back(value.is_set(part)
                          ? std::visit([](auto each) { return static_cast<double>(each); },
                                       value.scalar(types, part))
                          : NAN);
  });
  return numbers;
}

TexelWrite::Fragment fragment_of(Invocation invocation, std::optional<uint32_t> location) {
  TexelWrite::Fragment fragment{.depth = invocation.depth};
  const TypeTable& types = invocation.steps.table().types;
  for (const Step& output : outputs_of(invocation)) {
    const Site& site = output.site();
    if (site.built_in == "gl_FragDepth") fragment.depth = numbers_of(output, types).at(0);
    if (!location || !site.interface_location || !fragment.output.empty()) continue;
    // An array has a location for each element.
    const Type& type = types[site.type];
    const uint32_t count = type.kind == TypeKind::Array ? type.count : 1;
    const uint32_t element = *location - *site.interface_location;
    if (element >= count) continue;
    const TexelValue all = numbers_of(output, types);
    const auto size = static_cast<ptrdiff_t>(all.size() / count);
    fragment.output.assign(all.begin() + element * size, all.begin() + (element + 1) * size);
  }
  fragment.invocation = std::move(invocation);
  return fragment;
}

class Examiner {
 public:
  Examiner(FrameReader& frame, uint32_t event, const Texel& texel, Detail detail)
      : frame_(frame),
        texel_(texel),
        detail_(detail),
        resource_(frame.resource(texel.image.resource)),
        usages_(usages_at(resource_, event)),
        write_{.event = event} {}

  std::optional<TexelWrite> run() {
    const Event* event = frame_.event(write_.event);
    const bool is_target =
        usages_.contains("ColorTarget") || usages_.contains("DepthStencilTarget");
    const bool runs_shaders = event != nullptr && event->runs_shaders();
    write_.kind = runs_shaders ? event->kind : usages_.contains("Clear") ? "clear" : "copy";
    const bool touches = runs_shaders             ? is_target ? examine_draw() : examine_store()
                                     : write_.kind == "clear" ? examine_clear(event)
                                                  : examine_transfer();
    if (!touches) return std::nullopt;
    read_values();
    return std::move(write_);
  }

 private:
  /// Returns whether the event has changed the texel.
  bool read_values() {
    write_.after = frame_.value_after(write_.event, texel_);
    write_.before = frame_.value_after(write_.event - 1, texel_);
    return !is_same(write_.before, write_.after);
  }

  /// A clear's rectangles are not known, so one that changes nothing counts only if it is whole.
  bool examine_clear(const Event* event) {
    const bool is_first = std::ranges::find_if(resource_.uses, may_write)->event == write_.event;
    const bool is_whole = is_first || (event != nullptr && event->kind == "begin-pass");
    return read_values() || (is_whole && resource_.mips <= 1 && resource_.layers <= 1);
  }

  bool examine_store() {
    const bool has_changed = read_values();
    write_.store = find_store(frame_, write_.event, texel_, write_.after);
    return write_.store || has_changed;
  }

  bool take_region(const TransferRegion& region) {
    const Subimage& to = region.to.image;
    const uint32_t layer = texel_.image.layer - to.layer;
    if (to.resource != resource_.id || to.mip != texel_.image.mip ||
        (layer >= region.layers && resource_.depth <= 1))
      return false;
    const std::array<uint32_t, 2> at = {texel_.x, flipped_row(frame_.session, to, texel_.y)};
    std::array<double, 2> along{};
    for (size_t axis = 0; axis < 2; ++axis) {
      const auto& [first, second] = region.to.corners;
      along[axis] = (at[axis] + 0.5 - static_cast<double>(first[axis])) /
                    static_cast<double>(second[axis] - first[axis]);
      if (along[axis] < 0 || along[axis] > 1) return false;
    }
    write_.source.reset();
    if (!region.from || !frame_.session.resources().contains(region.from->image.resource))
      return true;
    Subimage from = region.from->image;
    const std::array<uint32_t, 3> size = frame_.resource(from.resource).size_at(from.mip);
    from.layer = std::min(from.layer + layer, size[2] - 1);
    const auto source = [&](size_t axis) {
      const auto& [first, second] = region.from->corners;
      const double place = std::lerp(static_cast<double>(first[axis]),
                                     static_cast<double>(second[axis]), along[axis]);
      return static_cast<uint32_t>(std::clamp<double>(place, 0, size[axis] - 1));
    };
    write_.source = {from, source(0), flipped_row(frame_.session, from, source(1))};
    return true;
  }

  /// The resolve at a pass's end has no arguments, and neither has the making of mips.
  std::optional<Texel> implied_source() const {
    if (usages_.contains("GenMips")) {
      if (texel_.image.mip == 0) return std::nullopt;
      return Texel{
          {resource_.id, texel_.image.mip - 1, texel_.image.layer}, texel_.x * 2, texel_.y * 2};
    }
    std::vector<uint64_t> sources, targets;
    for (const auto& [id, other] : frame_.session.resources()) {
      if (other.format != resource_.format) continue;
      const std::set<std::string> usages = usages_at(other, write_.event);
      if (usages.contains("ResolveSrc") && other.size_at(0)[0] > texel_.x &&
          other.size_at(0)[1] > texel_.y)
        sources.push_back(id);
      if (usages.contains("ResolveDst")) targets.push_back(id);
    }
    // With several of one format, nothing says which goes where.
    if (sources.size() != 1 || targets.size() != 1) return std::nullopt;
    return Texel{
        {sources[0], 0, std::min(texel_.image.layer, frame_.resource(sources[0]).layers - 1)},
        texel_.x,
        texel_.y};
  }

  bool examine_transfer() {
    const auto regions = frame_.session.regions(write_.event);
    bool touches = false;
    for (const TransferRegion& region : regions.value_or(std::vector<TransferRegion>()))
      touches |= take_region(region);
    if (!regions) write_.source = implied_source();
    // RenderDoc calls a blit a resolve too.
    if (write_.source ? frame_.resource(write_.source->image.resource).samples > resource_.samples
                      : !regions && usages_.contains("ResolveDst"))
      write_.kind = "resolve";
    return regions ? touches : write_.source || read_values();
  }

  /// Which of the draw's layers the texel is in the target `view`.
  std::optional<uint32_t> layer_in(const Json& view, const ShaderEvent& work) const {
    if (view.is_null() || view.at("id") != resource_.id || view.at("mip") != texel_.image.mip)
      return std::nullopt;
    const layer::Surface& surface = work.command.target;
    const uint32_t layer = texel_.image.layer - view.at("layer").get<uint32_t>();
    return layer < std::max<uint32_t>(surface.layers, std::bit_width(surface.view_mask))
               ? std::optional(layer)
               : std::nullopt;
  }

  bool examine_draw() {
    const Json& state = frame_.state(write_.event);
    const ShaderEvent& work = frame_.session.work(write_.event);
    std::optional<uint32_t> layer = layer_in(state.at("depth_target"), work);
    for (const Json& target : state.at("targets")) {
      if (!layer && (layer = layer_in(target, work))) write_.location = target.at("location");
    }
    if (!layer) return false;
    if (work.use_of(Stage::Fragment) == nullptr) return read_values();
    if (write_.location) write_.blend = state.at("blend").at(*write_.location);

    Selection selection{.pixels = pixel_in(frame_, work, texel_), .stages = {Stage::Fragment}};
    if (work.command.target.layers > 1 || work.command.target.view_mask != 0)
      selection.layer = layer;
    for (Invocation& each : frame_.trace(write_.event, selection, detail_).invocations) {
      if (!each.has_sample || each.key.sample == texel_.image.sample)
        write_.fragments.push_back(fragment_of(std::move(each), write_.location));
    }
    if (write_.fragments.empty()) return false;
    judge_fragments(state, *layer);
    return true;
  }

  void judge_fragments(const Json& state, uint32_t layer) {
    const Json& view = state.at("depth_target");
    const std::string compare = state.at("depth").at("compare");
    const bool tests_depth = !view.is_null() && state["depth"].at("test") == true;
    const bool has_changed = read_values();
    for (TexelWrite::Fragment& fragment : write_.fragments) {
      const Invocation& invocation = fragment.invocation;
      if (invocation.discarded()) fragment.rejected = "discard";
      if (invocation.rejected == false ||
          (invocation.rejected != true && (has_changed || !tests_depth)))
        continue;
      if (!tests_depth) {
        fragment.rejected = "stencil";
        continue;
      }
      const Texel depth{{view.at("id"), view.at("mip"), view.at("layer").get<uint32_t>() + layer,
                         texel_.image.sample},
                        texel_.x,
                        texel_.y};
      const double before = frame_.value_after(write_.event - 1, depth).at(0);
      const double after = frame_.value_after(write_.event, depth).at(0);
      // Another fragment of the same draw may have come first.
      const bool lost_to_own = invocation.rejected == true && before != after &&
                               passes(compare, fragment.depth, before) &&
                               !passes(compare, fragment.depth, after);
      // A target's format rounds a depth, so the comparison here need not be the GPU's.
      const bool is_only_test =
          invocation.rejected == true && state.at("stencil").at("test") == false;
      if (lost_to_own || is_only_test || !passes(compare, fragment.depth, before)) {
        fragment.rejected = "depth";
        write_.depth_test = {compare, lost_to_own ? after : before, depth,
                             lost_to_own ? std::optional(write_.event) : std::nullopt};
      } else if (invocation.rejected == true) {
        fragment.rejected = "stencil";
      }
    }
    // Of those that passed, the nearest shows, or without a depth test the last.
    for (size_t index = 0; index < write_.fragments.size(); ++index) {
      const TexelWrite::Fragment& own = write_.fragments[index];
      const TexelWrite::Fragment& best = *write_.shown();
      if (!best.rejected.empty() ||
          (own.rejected.empty() && (!tests_depth || passes(compare, own.depth, best.depth))))
        write_.shown_fragment = index;
    }
    if (write_.rejected() != "depth") write_.depth_test.reset();
  }

  FrameReader& frame_;
  const Texel& texel_;
  Detail detail_;
  const Resource& resource_;
  std::set<std::string> usages_;
  TexelWrite write_;
};

}  // namespace

bool passes(std::string_view compare, double value, double against) {
  if (compare == "NotEqual") return value != against;
  return compare == "AlwaysTrue" || (compare.starts_with("Less") && value < against) ||
         (compare.starts_with("Greater") && value > against) ||
         (compare.ends_with("Equal") && value == against);
}

std::optional<TexelWrite> examine(FrameReader& frame, uint32_t event, const Texel& texel,
                                  Detail detail) {
  return Examiner(frame, event, texel, detail).run();
}

}  // namespace shaderprobe
