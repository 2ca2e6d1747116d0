#include "replay/history/colour_origin.h"

#include <algorithm>
#include <cmath>

#include "replay/history/candidates.h"

namespace shaderprobe {
namespace {

/// How many times as bright as the surface a layer over it must be to count instead.
constexpr double kSurfaceBonus = 6;
/// Beneath so little, nothing shows.
constexpr double kOpaque = 0.02;

bool has_nan(const TexelValue& value) {
  return std::ranges::any_of(std::span(value).first(std::min<size_t>(value.size(), 3)),
                             [](double each) { return std::isnan(each); });
}

/// How much of what was there before a draw keeps, by channel.
double kept_share(const TexelWrite& write, size_t channel) {
  if (write.blend.is_null()) return 0;
  if (write.blend.at("write_mask").get<std::string>().find("RGB"[channel]) == std::string::npos)
    return 1;
  if (write.blend.at("enabled") == false) return 0;
  const Json& equation = write.blend.at("color");
  if (equation.at("operation") == "Minimum" || equation["operation"] == "Maximum")
    return write.before[channel] == write.after[channel] ? 1 : 0;
  double kept = 1;
  for (const TexelWrite::Fragment& fragment : write.fragments) {
    if (!fragment.rejected.empty()) continue;
    const auto output = [&](size_t at) {
      return at < fragment.output.size() ? fragment.output[at] : 1;
    };
    const std::string factor = equation.at("destination");
    const std::string_view base =
        std::string_view(factor).substr(factor.starts_with("Inv") ? 3 : 0);
    double share = base == "Zero"       ? 0
                   : base == "One"      ? 1
                   : base == "SrcCol"   ? output(channel)
                   : base == "SrcAlpha" ? output(3)
                                        : 0.5;
    if (factor.starts_with("Inv")) share = 1 - share;
    // A draw that multiplies only tints what is there.
    kept *= share + (equation.at("source") == "DstCol" ? output(channel) : 0);
  }
  return std::isfinite(kept) ? std::clamp(kept, 0.0, 1.0) : 0;
}

struct Layer {
  TexelWrite write;
  double brightness = 0;
  bool is_opaque = true;
};

}  // namespace

ColourOrigin find_colour_origin(FrameReader& frame, const Texel& texel, uint32_t last,
                                Detail detail) {
  const std::vector<uint32_t> candidates = find_candidates(frame, texel, last, false);
  const bool is_multisampled = frame.resource(texel.image.resource).samples > 1;
  std::vector<Layer> layers;
  std::array<double, 3> showing = {1, 1, 1};
  for (auto event = candidates.rbegin();
       event != candidates.rend() && std::ranges::max(showing) > kOpaque; ++event) {
    std::optional<TexelWrite> write = examine(frame, *event, texel, detail);
    if (!write || !write->rejected().empty()) continue;
    // Such a draw may cover other samples alone, or leave the depth as it is.
    if ((is_multisampled || !write->location) && write->shown() != nullptr &&
        is_same(write->before, write->after))
      continue;
    Layer layer{std::move(*write)};
    const TexelValue& before = layer.write.before;
    const TexelValue& after = layer.write.after;
    for (size_t channel = 0; channel < showing.size(); ++channel) {
      const double kept = channel < after.size() ? kept_share(layer.write, channel) : 0;
      if (channel < after.size())
        layer.brightness +=
            showing[channel] * std::abs(after[channel] - (kept == 0 ? 0 : kept * before[channel]));
      layer.is_opaque &= kept <= kOpaque;
      showing[channel] *= kept;
    }
    const bool is_blended =
        !layer.write.blend.is_null() && (layer.write.blend["enabled"] == true || !layer.is_opaque);
    if (has_nan(after) && (!has_nan(before) || !is_blended)) return {std::move(layer.write)};
    // A blend keeps a NaN even with a factor of 0.
    if (has_nan(after)) showing = {1, 1, 1};
    if (!has_nan(after)) layers.push_back(std::move(layer));
  }
  if (layers.empty()) return {};
  // A black surface is still the surface, while a clear is only what was left.
  const auto claim = [](const Layer& layer) {
    constexpr double kDark = 0.05;
    return layer.is_opaque && layer.write.kind != "clear"
               ? kSurfaceBonus * std::max(layer.brightness, kDark)
               : layer.brightness;
  };
  Layer& best = *std::ranges::max_element(layers, {}, claim);
  double total = 0;
  for (const Layer& layer : layers) total += layer.brightness;
  ColourOrigin origin;
  for (const Layer& layer : layers) {
    if (&layer != &best && layer.write.kind != "clear")
      origin.blended.emplace_back(layer.write.event, total > 0 ? layer.brightness / total : 0);
  }
  origin.write = std::move(best.write);
  return origin;
}

}  // namespace shaderprobe
