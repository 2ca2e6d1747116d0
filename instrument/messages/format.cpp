#include "instrument/messages/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace shaderprobe {
namespace {

constexpr int kWidest = 1024;

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

bool take(std::string_view& text, std::string_view letters) {
  const bool found = !text.empty() && is_one_of(text[0], letters);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

int take_number(std::string_view& text) {
  int number = 0;
  for (; !text.empty() && is_one_of(text[0], "0123456789"); text.remove_prefix(1))
    number = std::min(number * 10 + (text[0] - '0'), kWidest);
  return number;
}

std::string padded(std::string prefix, const std::string& body, std::string_view flags, int width,
                   bool zeros) {
  const auto room =
      static_cast<size_t>(std::max(width - static_cast<int>(prefix.size() + body.size()), 0));
  if (is_one_of('-', flags)) return prefix.append(body).append(room, ' ');
  return zeros ? prefix.append(room, '0').append(body) : std::string(room, ' ') + prefix + body;
}

std::string sign_of(bool negative, std::string_view flags) {
  return negative ? "-" : is_one_of('+', flags) ? "+" : is_one_of(' ', flags) ? " " : "";
}

std::string float_digits(double size, char conversion, int precision, bool alternate) {
  const bool is_hex = is_one_of(conversion, "aA");
  const std::string digits =
      is_hex && precision < 0 ? "" : fmt::format(".{}", precision < 0 ? 6 : precision);
  return fmt::format(
      fmt::runtime(fmt::format("{{:{}{}{}}}", alternate ? "#" : "", digits, conversion)), size);
}

std::string integer_digits(uint64_t size, char conversion, int precision) {
  const char base = is_one_of(conversion, "xXo") ? conversion : 'd';
  std::string digits = precision == 0 && size == 0
                           ? ""
                           : fmt::format(fmt::runtime(fmt::format("{{:{}}}", base)), size);
  return digits.insert(0, std::max(precision - static_cast<int>(digits.size()), 0), '0');
}

}  // namespace

MessageFormat::MessageFormat(const TypeTable& types, const MessageSite& site)
    : types_(types), site_(site) {
  if (site.format) parse(*site.format);
}

/// `%[flags][width][.precision][vN][length]conversion`, after the `%`.
bool MessageFormat::parse_specifier(std::string_view& rest, Piece& piece) const {
  for (; !rest.empty() && is_one_of(rest[0], "-+ #0"); rest.remove_prefix(1))
    piece.flags += rest[0];
  piece.width = take_number(rest);
  if (take(rest, ".")) piece.precision = take_number(rest);
  if (take(rest, "v")) piece.components = take_number(rest);
  while (take(rest, "hlLjzt")) {
  }
  if (rest.empty() || !is_one_of(rest[0], "diuxXocfFeEgGaAps")) return false;
  piece.conversion = rest[0];
  rest.remove_prefix(1);
  // The validation layer once spelt a 64-bit number `%ul`.
  if (piece.conversion == 'u' && piece.argument < site_.arguments.size()) {
    const TypeId type = site_.arguments[piece.argument].type;
    if (type != kNone &&
        types_[types_[type].kind == TypeKind::Vector ? types_[type].element : type].bits == 64)
      take(rest, "l");
  }
  return true;
}

bool MessageFormat::fits(const Piece& piece, const MessageSite::Argument& argument) const {
  if (argument.type == kNone) return argument.text && piece.conversion == 's';
  const Type& type = types_[argument.type];
  const bool is_vector = type.kind == TypeKind::Vector;
  const Type& scalar = is_vector ? types_[type.element] : type;
  if (piece.conversion == 'p' && piece.components == 1 &&
      (type.name == "uvec2" || type.name == "uint2"))
    return true;
  if (!scalar.is_scalar() || piece.components != (is_vector ? type.count : 1)) return false;
  if (is_one_of(piece.conversion, "fFeEgGaA")) return scalar.kind == TypeKind::Float;
  if (piece.conversion == 's') return scalar.kind == TypeKind::Bool;
  return scalar.kind != TypeKind::Float && (piece.conversion != 'p' || scalar.bits == 64);
}

void MessageFormat::parse(std::string_view rest) {
  const std::vector<MessageSite::Argument>& arguments = site_.arguments;
  Piece piece;
  while (!rest.empty()) {
    const std::string_view start = rest;
    if (!take(rest, "%") || take(rest, "%")) {
      piece.before += start[0];
      if (start[0] != '%') rest.remove_prefix(1);
      continue;
    }
    const bool is_known = parse_specifier(rest, piece);
    const std::string_view written = start.substr(0, start.size() - rest.size());
    if (!is_known) {
      mismatches_.push_back(fmt::format("{} is no specifier", start.substr(0, written.size() + 1)));
      piece = {.before = piece.before.append(written),
               .argument = piece.argument,
               .offset = piece.offset};
      continue;
    }
    uint32_t words = 0;
    if (piece.argument < arguments.size()) {
      const MessageSite::Argument& argument = arguments[piece.argument];
      words = argument.type == kNone ? 0 : types_[argument.type].words;
      piece.fits = fits(piece, argument);
      const std::string type = argument.type != kNone ? types_[argument.type].name
                               : argument.text        ? "string"
                                                      : "value that cannot be recorded";
      if (!piece.fits)
        mismatches_.push_back(fmt::format("{} does not fit argument {}, of type {}", written,
                                          piece.argument + 1, type));
    }
    pieces_.push_back(piece);
    piece = {.argument = piece.argument + 1, .offset = piece.offset + words};
  }
  if (piece.argument != arguments.size())
    mismatches_.push_back(
        fmt::format("it takes {} argument(s), and is given {}", piece.argument, arguments.size()));
  pieces_.push_back(piece);
}

std::string MessageFormat::scalar_text(const Piece& piece, const Type& type,
                                       const Scalar& scalar) const {
  const std::string& flags = piece.flags;
  const char conversion = piece.conversion;
  const bool zeros = is_one_of('0', flags);
  const bool alternate = is_one_of('#', flags);
  if (type.kind == TypeKind::Float) {
    const double number = std::visit([](auto value) { return static_cast<double>(value); }, scalar);
    std::string digits = float_digits(std::abs(number), conversion, piece.precision, alternate);
    std::string prefix = sign_of(std::signbit(number) && !std::isnan(number), flags);
    if (is_one_of(conversion, "aA") && std::isfinite(number)) {
      prefix += digits.substr(0, 2);
      digits.erase(0, 2);
    }
    return padded(prefix, digits, flags, piece.width, zeros && std::isfinite(number));
  }
  uint64_t bits = std::visit([](auto value) { return static_cast<uint64_t>(value); }, scalar);
  if (conversion == 's') return padded("", bits != 0 ? "true" : "false", flags, piece.width, false);
  if (conversion == 'c') return padded("", {static_cast<char>(bits)}, flags, piece.width, false);
  if (conversion == 'p') return padded("0x", fmt::format("{:x}", bits), flags, piece.width, zeros);
  std::string prefix;
  if (is_one_of(conversion, "xXo")) {
    bits &= ~uint64_t{0} >> (64 - type.bits);
    if (alternate && bits != 0) prefix = conversion == 'o' ? "0" : std::string{'0', conversion};
  } else {
    // The sign is the value's own, whatever the format says.
    const bool negative = type.kind == TypeKind::Int && static_cast<int64_t>(bits) < 0;
    prefix = sign_of(negative, conversion == 'u' ? "" : flags);
    if (negative) bits = 0 - bits;
  }
  return padded(prefix, integer_digits(bits, conversion, piece.precision), flags, piece.width,
                zeros && piece.precision < 0);
}

std::string MessageFormat::value_text(const Piece& piece, const Value& value) const {
  if (!piece.fits) return to_text(types_, value);
  if (piece.conversion == 'p' && piece.components == 1)
    return scalar_text(piece, {TypeKind::Address}, uint64_t{value.words[1]} << 32 | value.words[0]);
  std::string text;
  for_each_scalar(types_, {value.type}, [&](Part part) {
    if (part.offset > 0) text += ", ";
    text += scalar_text(piece, types_[part.type], value.scalar(types_, part));
  });
  return text;
}

std::string MessageFormat::log_text(std::span<const uint32_t> words) const {
  std::string text;
  for (const MessageSite::Argument& argument : site_.arguments) {
    const Value value = masked_value(types_, argument.type, words);
    words = words.subspan(1 + value.words.size());
    text.append(text.empty() ? "" : ", ")
        .append(*argument.text)
        .append(" = ")
        .append(to_text(types_, value));
  }
  return text;
}

std::string MessageFormat::text(std::span<const uint32_t> words) const {
  if (!site_.format) return log_text(words);
  std::string text;
  for (const Piece& piece : pieces_) {
    text += piece.before;
    if (piece.conversion == 0) continue;
    if (piece.argument >= site_.arguments.size()) {
      text += "<missing>";
    } else if (const MessageSite::Argument& argument = site_.arguments[piece.argument];
               argument.type != kNone) {
      const auto own = words.subspan(piece.offset, types_[argument.type].words);
      text += value_text(piece, {argument.type, {own.begin(), own.end()}});
    } else {
      const size_t length = piece.fits ? static_cast<size_t>(piece.precision) : std::string::npos;
      text += padded("", argument.text.value_or("?").substr(0, length), piece.flags, piece.width,
                     false);
    }
  }
  return text;
}

}  // namespace shaderprobe
