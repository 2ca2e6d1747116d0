#include "replay/target/difference.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "replay/text/text.h"

namespace shaderprobe {
namespace {

constexpr double kSlightShare = 1e-6;

void add_unreadable(Difference& difference) {
  difference.largest.reset();
  difference.largest_share = INFINITY;
  difference.is_slight = false;
}

/// `steps` is how far apart the two are as integers.
void add_change(Difference& difference, double old, double now, uint32_t steps, bool is_integer) {
  // The bits of a NaN mean nothing.
  if (old == now || (std::isnan(old) && std::isnan(now))) return;
  const bool is_finite = std::isfinite(old) && std::isfinite(now);
  const double change = is_finite ? std::abs(now - old) : INFINITY;
  const double share = is_finite && !is_integer ? change / std::max(1.0, std::abs(old)) : INFINITY;
  if (difference.largest) difference.largest = std::max(*difference.largest, change);
  difference.largest_share = std::max(difference.largest_share, share);
  difference.is_slight &=
      is_finite && !is_integer && (steps <= 1 || change <= kSlightShare * std::abs(old));
}

uint32_t steps_between(uint32_t a, uint32_t b) {
  return std::min(a - b, b - a);
}

/// A buffer has no type. Small integers are the tiniest of floats, which few shaders compute.
void compare_words(Difference& difference, std::span<const std::byte> before,
                   std::span<const std::byte> after) {
  difference.elements = (before.size() + 3) / 4;
  for (size_t at = 0; at < before.size(); at += 4) {
    std::array<uint32_t, 2> words{};
    std::memcpy(words.data(), &before[at], std::min<size_t>(4, before.size() - at));
    std::memcpy(&words[1], &after[at], std::min<size_t>(4, before.size() - at));
    if (words[0] == words[1]) continue;
    ++difference.differing;
    const uint32_t steps = steps_between(words[0], words[1]);
    const auto floats = std::bit_cast<std::array<float, 2>>(words);
    const auto is_usual = [](float number) { return std::isnormal(number); };
    std::ranges::any_of(floats, is_usual)
        ? add_change(difference, floats[0], floats[1], steps, false)
        : add_change(difference, 0, steps, steps, true);
  }
}

void compare_texel(Difference& difference, const TexelReader& reader, size_t stride,
                   const std::byte* before, const std::byte* after) {
  const size_t stencil = reader.stencil_byte().value_or(stride);
  if (reader.components() == 0 || reader.bytes() > stride ||
      (stencil < stride && before[stencil] != after[stencil])) {
    return add_unreadable(difference);
  }
  const TexelReader::Codes old = reader.codes(before), now = reader.codes(after);
  const bool is_integer =
      reader.number() == TexelReader::Number::UInt || reader.number() == TexelReader::Number::SInt;
  for (size_t i = 0; i < reader.components(); ++i) {
    const uint32_t steps = steps_between(old[i], now[i]);
    // A float would round a large integer.
    is_integer&& reader.bits(i) == 32
        ? add_change(difference, 0, steps, steps, true)
        : add_change(difference, reader.value(old, i), reader.value(now, i), steps, is_integer);
  }
}

}  // namespace

std::string Output::title() const {
  std::string text = name;
  if (image && image->mip != 0) text += fmt::format(", mip {}", image->mip);
  if (image && image->first_layer != 0) text += fmt::format(", from layer {}", image->first_layer);
  return text;
}

Difference difference_of(const Output& output, std::span<const std::byte> before,
                         std::span<const std::byte> after) {
  Difference difference{.resource = output.title(), .largest = 0, .is_slight = true};
  const Output::Layout image = output.image.value_or(Output::Layout());
  const uint64_t area = uint64_t{image.width} * image.height;
  const double claimed = static_cast<double>(area) * image.depth * image.samples * image.layers;
  const uint64_t plane = area * image.depth;
  const uint64_t texels = plane * image.samples * image.layers;
  // A compressed image has no texel for each pixel.
  if (claimed == 0 || claimed > static_cast<double>(before.size()) || before.size() % texels != 0) {
    compare_words(difference, before, after);
    return difference;
  }

  const TexelReader reader(image.format);
  const size_t stride = before.size() / texels;
  std::vector<bool> differs(plane * image.layers), pixels(image.is_target ? area : 0);
  for (uint64_t texel = 0; texel < texels; ++texel) {
    const size_t at = texel * stride;
    if (std::memcmp(&before[at], &after[at], stride) == 0) continue;
    compare_texel(difference, reader, stride, &before[at], &after[at]);
    differs[texel / plane / image.samples * plane + texel % plane] = true;
    if (!image.is_target) continue;
    const uint64_t row = texel % area / image.width;
    pixels[(image.is_bottom_up ? image.height - 1 - row : row) * image.width +
           texel % image.width] = true;
  }
  difference.is_image = true;
  difference.elements = differs.size();
  difference.differing = std::count(differs.begin(), differs.end(), true);
  difference.width = image.width;
  if (image.is_target) difference.pixels = std::make_shared<std::vector<bool>>(std::move(pixels));
  return difference;
}

std::string describe(const Difference& difference) {
  std::string text =
      fmt::format("{} of {} {} of {} differ{}", grouped(difference.differing),
                  grouped(difference.elements), difference.is_image ? "pixels" : "words",
                  difference.resource, difference.differing == 1 ? "s" : "");
  if (!difference.largest) return text;
  const double largest = *difference.largest;
  if (std::isinf(largest)) return text + ", with a NaN or an infinity on one side";
  if (largest == 0) return text + ", only in the sign of a zero or the bits of a NaN";
  const double steps = std::round(largest * 255);
  if (difference.is_image && steps >= 1 && steps < 255 && std::abs(largest * 255 - steps) < 1e-4)
    return text + fmt::format(", by at most {}/255", steps);
  return text + fmt::format(", by at most {:.3g}", largest);
}

}  // namespace shaderprobe
