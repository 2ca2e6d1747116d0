#include "replay/text/text.h"

#include <fmt/format.h>

#include <utf8.h>
#include <algorithm>
#include <bit>
#include <ostream>

namespace shaderprobe {
namespace {

bool is_continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

/// Not control characters, those that XML forbids, or those that reorder the text around them.
bool is_printable(uint32_t code) {
  const auto is_in = [code](uint32_t first, uint32_t last) {
    return code >= first && code <= last;
  };
  return code == '\t' || !(code < ' ' || is_in(0x7F, 0x9F) || is_in(0x2028, 0x202E) ||
                           is_in(0x2066, 0x2069) || is_in(0xFFFE, 0xFFFF));
}

/// The length of the character at the start of `text`, or 0 if it is not one to print.
size_t printable_length(std::string_view text) {
  const std::string_view start = text.substr(0, 4);
  auto next = start.begin();
  if (utf8::find_invalid(start.begin(), start.end()) == next) return 0;
  return is_printable(utf8::unchecked::next(next)) ? next - start.begin() : 0;
}

size_t width_of(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    if (length == 0) safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    safe += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return safe;
}

std::string_view without_indent(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return letter >= 0x80 || std::isalnum(letter) != 0 ||
           std::string_view("_-+=.,:/@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (printable(text) != text) {
    std::string quoted;
    for (const char letter : text)
      quoted.append(letter == '\'' || letter == '\\' ? "\\" : "") += letter;
    return "$'" + printable(quoted) + "'";
  }
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char letter : text)
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

std::string lower_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string short_number(double value) {
  if (value >= 1e9) return fmt::format("{:.3g}G", value / 1e9);
  if (value >= 1e6) return fmt::format("{:.3g}M", value / 1e6);
  if (value >= 1e4) return fmt::format("{:.3g}K", value / 1e3);
  return fmt::format("{:.4g}", value);
}

std::string grouped(uint64_t number) {
  std::string text = std::to_string(number);
  for (size_t at = text.size(); at > 3;) text.insert(at -= 3, ",");
  return text;
}

std::string percent(double part, double whole) {
  return whole > 0 ? fmt::format("{:.1f}%", 100 * part / whole) : "-";
}

std::string duration(double nanoseconds) {
  if (nanoseconds >= 1e9) return fmt::format("{:.2f} s", nanoseconds / 1e9);
  if (nanoseconds >= 1e6) return fmt::format("{:.2f} ms", nanoseconds / 1e6);
  return fmt::format("{:.1f} us", nanoseconds / 1e3);
}

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    left_.push_back(heading.starts_with('<'));
    if (left_.back()) heading.erase(0, 1);
  }
  rows_.push_back(std::move(headings));
}

void Table::add(std::vector<std::string> row) {
  row.resize(left_.size());
  for (std::string& cell : row) cell = printable(cell);
  rows_.push_back(std::move(row));
}

void Table::write(std::ostream& out, std::string_view indent) const {
  std::vector<size_t> widths(left_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  for (const auto& row : rows_) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += (left_[i] ? row[i] + padding : padding + row[i]) + "  ";
    }
    out << line.erase(line.find_last_not_of(' ') + 1) << '\n';
  }
}

}  // namespace shaderprobe
