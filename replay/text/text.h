#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace shaderprobe {

/// Text from a capture, made safe for a terminal: control characters and bytes that are not UTF-8
/// become escapes such as `\x1b`.
std::string printable(std::string_view text);

std::string_view without_indent(std::string_view line);

/// Quoted, if a POSIX shell would otherwise take it for anything but one word. What cannot be
/// printed is spelt as in `$'\xe9'`.
std::string shell_word(const std::string& text);

std::string lower_case(std::string text);

/// As in `1.23M`.
std::string short_number(double value);
/// As in `1,234,567`.
std::string grouped(uint64_t number);
/// As in `12.3%`; `-` if the whole is 0.
std::string percent(double part, double whole);
/// As in `1.25 ms`.
std::string duration(double nanoseconds);

/// Columns of text, lined up.
class Table {
 public:
  /// A heading that starts with `<` is that of a column of words; the others hold numbers.
  explicit Table(std::vector<std::string> headings);
  void add(std::vector<std::string> row);
  void write(std::ostream& out, std::string_view indent = "") const;

 private:
  std::vector<bool> left_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace shaderprobe
