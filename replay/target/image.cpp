#include "replay/target/image.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>

namespace shaderprobe {
namespace {

using Number = TexelReader::Number;
using Field = TexelReader::Field;

/// A float with a 5-bit exponent: a half, or one of the unsigned 11- and 10-bit kinds.
float small_float(uint32_t value, uint32_t bits) {
  const int mantissa_bits = bits == 16 ? 10 : static_cast<int>(bits) - 5;
  const auto mantissa = static_cast<float>(value & ((1U << mantissa_bits) - 1));
  const int exponent = static_cast<int>(value >> mantissa_bits & 31);
  float size = std::ldexp(std::ldexp(mantissa, -mantissa_bits) + (exponent == 0 ? 0.0F : 1.0F),
                          std::max(exponent, 1) - 15);
  if (exponent == 31) size = mantissa == 0 ? INFINITY : NAN;
  return (value & 0x8000) != 0 ? -size : size;
}

float convert(uint32_t value, uint32_t bits, Number number) {
  const int32_t with_sign = static_cast<int32_t>(value << (32 - bits)) >> (32 - bits);
  const auto most = static_cast<float>(~0U >> (32 - bits));
  switch (number) {
    case Number::UNorm:
      return static_cast<float>(value) / most;
    case Number::SNorm:
      return std::max(static_cast<float>(with_sign) / ((most - 1) / 2), -1.0F);
    case Number::UInt:
      return static_cast<float>(value);
    case Number::SInt:
      return static_cast<float>(with_sign);
    default:
      return bits == 32 ? std::bit_cast<float>(value) : small_float(value, bits);
  }
}

std::vector<Field> fields_of(const TexelFormat& format) {
  static const std::map<std::string, std::vector<Field>> packed = {
      {"R10G10B10A2", {{0, 10}, {10, 10}, {20, 10}, {30, 2}}},
      {"R11G11B10", {{0, 11}, {11, 11}, {22, 10}}},
      {"R5G6B5", {{0, 5}, {5, 6}, {11, 5}}},
      {"D16S8", {{0, 16}}},
      {"D24S8", {{0, 24}}},
      {"S8D24", {{8, 24}}},
      {"X8D24", {{8, 24}}},
      {"D32S8", {{0, 32}}},
  };
  if (const auto found = packed.find(format.packing); found != packed.end()) return found->second;
  std::vector<Field> fields;
  const uint32_t bits = format.component_bytes * 8;
  if (format.packing != "Regular" || bits == 0 || bits > 32) return fields;
  for (uint32_t i = 0; i < std::min(format.components, 4U); ++i) fields.push_back({i * bits, bits});
  return fields;
}

Number number_of(const TexelFormat& format, uint32_t bits) {
  if (format.number == "Float" || (format.number == "Depth" && bits == 32)) return Number::Float;
  if (format.number == "UInt" || format.number == "UScaled") return Number::UInt;
  if (format.number == "SInt" || format.number == "SScaled") return Number::SInt;
  return format.number == "SNorm" ? Number::SNorm : Number::UNorm;
}

}  // namespace

TexelReader::TexelReader(const TexelFormat& format)
    : fields_(fields_of(format)), number_(number_of(format, fields_.empty() ? 0 : bits(0))) {
  if (format.packing == "S8D24") stencil_byte_ = 0;
  if (format.packing.ends_with("S8") && components() != 0) stencil_byte_ = bytes();
}

TexelReader::Codes TexelReader::codes(const std::byte* texel) const {
  Codes words{}, codes{};
  std::memcpy(words.data(), texel, bytes());
  for (size_t i = 0; i < fields_.size(); ++i) {
    const auto [shift, bits] = fields_[i];
    codes[i] = words[shift / 32] >> shift % 32 & ~0U >> (32 - bits);
  }
  return codes;
}

float TexelReader::value(const Codes& codes, size_t component) const {
  return convert(codes[component], bits(component), number_);
}

bool decode_texels(Image& image, const TexelFormat& format, std::span<const std::byte> bytes) {
  const TexelReader reader(format);
  const size_t count = size_t{image.width} * image.height;
  if (reader.components() == 0 || count == 0) return false;
  image.is_depth = format.number == "Depth";
  const size_t stride = image.is_depth ? bytes.size() / count : reader.bytes();
  if (stride < reader.bytes() || bytes.size() < count * stride) return false;

  const Number number = reader.number();
  image.components = static_cast<uint32_t>(reader.components());
  image.is_float = number == Number::Float && !image.is_depth;
  image.texels.assign(count, {0, 0, 0, 1});
  const bool is_wide = reader.bits(0) == 32 && (number == Number::UInt || number == Number::SInt);
  image.integers.assign(is_wide ? count : 0, {});
  for (size_t index = 0; index < count; ++index) {
    const TexelReader::Codes codes = reader.codes(&bytes[index * stride]);
    std::array<float, 4>& texel = image.texels[index];
    for (size_t i = 0; i < image.components; ++i) {
      texel[i] = reader.value(codes, i);
      if (!is_wide) continue;
      image.integers[index][i] =
          number == Number::SInt ? int64_t{static_cast<int32_t>(codes[i])} : int64_t{codes[i]};
    }
    if (format.bgra) std::swap(texel[0], texel[2]);
  }
  return true;
}

std::string Image::text(uint32_t x, uint32_t y) const {
  const auto list = [&](const auto& numbers) {
    return fmt::format("{}", fmt::join(std::span(numbers).first(components), ", "));
  };
  std::array<float, 4> texel = at(x, y);
  // The sign of a NaN means nothing.
  std::ranges::replace_if(
      texel, [](float value) { return std::isnan(value); }, NAN);
  return integers.empty() ? list(texel) : list(integers[size_t{y} * width + x]);
}

std::array<uint8_t, 3> Image::display(uint32_t x, uint32_t y, float gain) const {
  const auto encode = [&](float value) {
    value = std::isnan(value) ? 0 : std::clamp(value * gain, 0.0F, 1.0F);
    return static_cast<uint8_t>(std::lround(255 * (is_float ? std::pow(value, 1 / 2.2F) : value)));
  };
  const std::array<float, 4>& texel = at(x, y);
  const bool grey = components == 1;
  return {encode(texel[0]), encode(texel[grey ? 0 : 1]), encode(texel[grey ? 0 : 2])};
}

std::optional<uint64_t> count_differences(const std::optional<Image>& before,
                                          const std::optional<Image>& after) {
  if (!before || !after) return std::nullopt;
  const Image& old = *before;
  const Image& now = *after;
  uint64_t count = 0;
  for (size_t i = 0; i < old.texels.size(); ++i) {
    using Bits = std::array<uint32_t, 4>;
    const bool same = old.integers.empty() ? std::bit_cast<Bits>(old.texels[i]) ==
                                                 std::bit_cast<Bits>(now.texels.at(i))
                                           : old.integers[i] == now.integers.at(i);
    count += same ? 0 : 1;
  }
  return count;
}

}  // namespace shaderprobe
