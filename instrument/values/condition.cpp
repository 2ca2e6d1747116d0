#include "instrument/values/condition.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "instrument/error.h"

namespace shaderprobe {
namespace {

constexpr uint64_t kSign = uint64_t{1} << 63;

/// Holds every 64-bit integer and every double exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

uint64_t rank_of(double number) {
  const auto bits = std::bit_cast<uint64_t>(number);
  return (bits & kSign) != 0 ? ~bits : bits | kSign;
}

uint64_t rank_of(float number) {
  const auto bits = std::bit_cast<uint32_t>(number);
  return uint64_t{(bits >> 31) != 0 ? ~bits : bits | 1U << 31} << 32;
}

/// Where a number falls among the ranks of one class. Signed and wide, so that a number beyond
/// the class's range needs no special case.
struct Ranks {
  Number lowest, highest;  ///< Of the class's numbers, NaNs left out.
  Number first, last;      ///< Of those that equal the number; first > last if none does.
};

template <class Float>
Ranks float_ranks(Number number) {
  const auto rounded = static_cast<Float>(number);
  const Float infinity = std::numeric_limits<Float>::infinity();
  const auto rank = [](Float value) { return static_cast<Number>(rank_of(value)); };
  return {rank(-infinity), rank(infinity), rank(rounded == 0 ? -Float{0} : rounded),
          rank(rounded == 0 ? Float{0} : rounded)};
}

Ranks integer_ranks(Number number, Number rank_of_zero) {
  return {0, static_cast<Number>(~uint64_t{0}), std::ceil(number) + rank_of_zero,
          std::floor(number) + rank_of_zero};
}

RankRange range_for(const Ranks& ranks, std::string_view op, bool is_nan) {
  Number first = ranks.lowest;
  Number last = ranks.highest;
  if (!is_nan) {
    if (op != "<" && op != "<=") first = std::max(first, op == ">" ? ranks.last + 1 : ranks.first);
    if (op != ">" && op != ">=") last = std::min(last, op == "<" ? ranks.first - 1 : ranks.last);
  }
  if (first > last) {
    first = 1;
    last = 0;
  }
  const auto halves = [](Number rank) {
    return std::bit_cast<std::array<uint32_t, 2>>(static_cast<uint64_t>(rank));
  };
  return {halves(first), halves(last), (op == "!=") != is_nan ? 1U : 0U};
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::optional<Number> parse_number(std::string_view text) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  if (text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x");
  if (hex) text.remove_prefix(2);
  Number number = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number,
                                      hex ? std::chars_format::hex : std::chars_format::general);
  const std::string_view suffix(result.ptr, end);
  if (result.ec != std::errc() || (!suffix.empty() && suffix != "f" && suffix != "u")) {
    return std::nullopt;
  }
  return number;
}

}  // namespace

Condition parse_condition(std::string_view text) {
  const auto fail = [&](const std::string& why) {
    return InputError("cannot read the condition '" + std::string(text) + "': " + why);
  };
  const size_t start = std::min(text.find_first_of("<>=!"), text.size());
  const size_t end = std::min(text.find_first_not_of("<>=!", start), text.size());
  const std::string_view name = trim(text.substr(0, start));
  const std::string_view op = text.substr(start, end - start);
  constexpr std::array<std::string_view, 6> kOperators = {"<", "<=", ">", ">=", "==", "!="};
  if (name.empty() || std::ranges::count(kOperators, op) == 0) {
    throw fail("write NAME OP NUMBER, with one of < <= > >= == !=");
  }
  const std::optional<Number> number = parse_number(trim(text.substr(end)));
  if (!number) throw fail("'" + std::string(trim(text.substr(end))) + "' is not a number");
  const bool is_nan = std::isnan(*number);
  if (is_nan && op != "==" && op != "!=") throw fail("nan can only be compared with == and !=");
  const auto range = [&](const Ranks& ranks) { return range_for(ranks, op, is_nan); };
  return {std::string(name),
          {range(float_ranks<float>(*number)), range(float_ranks<double>(*number)),
           range(integer_ranks(*number, kSign)), range(integer_ranks(*number, 0))},
          std::string(trim(text))};
}

}  // namespace shaderprobe
