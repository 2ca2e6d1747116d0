#include "replay/cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>

namespace shaderprobe::cli {
namespace {

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    std::string_view part = text.substr(start, end - start);
    part.remove_prefix(std::min(part.find_first_not_of(' '), part.size()));
    parts.push_back(part.substr(0, part.find_last_not_of(' ') + 1));
    start = end + 1;
  }
  return parts;
}

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

[[noreturn]] void reject(const std::string& option, const std::string& text,
                         const std::string& wanted) {
  throw InputError(fmt::format("{} takes {}, not '{}'", option, wanted, text));
}

Selection::Id parse_id(const std::string& option, const std::string& text) {
  std::vector<uint32_t> numbers = parse_numbers(option, text, 1, 3, "X,Y,Z");
  numbers.resize(3);
  return {numbers[0], numbers[1], numbers[2]};
}

}  // namespace

std::vector<uint32_t> parse_numbers(const std::string& option, const std::string& text,
                                    size_t least, size_t most, const std::string& example,
                                    std::string_view separators) {
  std::vector<uint32_t> numbers;
  for (const std::string_view part : split(text, separators)) {
    const auto number = whole_text_as<uint32_t>(part);
    if (!number) reject(option, text, example + ", in whole numbers from 0");
    numbers.push_back(*number);
  }
  if (numbers.size() < least || numbers.size() > most) reject(option, text, example);
  return numbers;
}

uint32_t parse_number(const std::string& option, const std::string& text, uint32_t least) {
  const auto number = whole_text_as<uint32_t>(text);
  if (!number || *number < least)
    reject(option, text, fmt::format("a whole number from {}", least));
  return *number;
}

uint64_t parse_size(const std::string& option, const std::string& text) {
  const size_t unit =
      text.empty() ? std::string::npos : std::string_view("KMGkmg").find(text.back());
  const auto number =
      whole_text_as<uint32_t>(unit == std::string::npos ? text : text.substr(0, text.size() - 1));
  const uint64_t size = uint64_t{number.value_or(0)}
                        << (unit == std::string::npos ? 0 : 10 * (unit % 3 + 1));
  if (size < 1024) reject(option, text, "a size of at least 1K, such as 64M");
  return size;
}

std::array<double, 2> parse_range(const std::string& option, const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ",");
  const auto low = whole_text_as<double>(parts.front());
  const auto high = whole_text_as<double>(parts.back());
  if (parts.size() != 2 || !low || !high || !std::isfinite(*high - *low) || *low >= *high) {
    reject(option, text, "LOW,HIGH");
  }
  return {*low, *high};
}

LineName parse_line(const std::string& option, const std::string& text) {
  const size_t colon = text.rfind(':');
  const auto line = whole_text_as<uint32_t>(std::string_view(text).substr(colon + 1));
  if (line.value_or(0) == 0) reject(option, text, "FILE:LINE or LINE");
  return {colon == std::string::npos ? "" : text.substr(0, colon), *line};
}

std::vector<std::string> parse_names(const std::string& option, const std::string& text) {
  std::vector<std::string> names;
  for (const std::string_view name : split(text, ",")) {
    if (name.empty()) reject(option, text, "names, such as a,b");
    names.emplace_back(name);
  }
  return names;
}

LineSpan parse_lines(const std::string& option, const std::string& text) {
  const size_t colon = text.rfind(':');
  const std::vector<uint32_t> ends =
      parse_numbers(option, text.substr(colon + 1), 1, 2, "A-B or FILE:A-B", "-");
  if (ends.front() > ends.back()) throw InputError(option + " " + text + " ends before it starts");
  return {.file = colon == std::string::npos ? "" : text.substr(0, colon),
          .first = ends.front(),
          .last = ends.back()};
}

ReplaceArgument parse_replacement(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == text.size())
    reject("--replace", text, "STAGE=FILE or SHADER=FILE, such as fragment=fix.frag");
  return {.shader = text.substr(0, equals), .file = text.substr(equals + 1)};
}

Setting parse_setting(const std::string& text) {
  const size_t equals = text.find('=');
  Setting setting{text.substr(0, equals), text.substr(equals + 1)};
  std::erase(setting.name, ' ');
  if (equals == std::string::npos || setting.name.empty() || setting.value.empty())
    reject("--set", text, "NAME=VALUE, such as tint=1,0,0,1");
  return setting;
}

bool SelectionArguments::has_second() const {
  const size_t most = std::max({pixel.size(), thread.size(), vertex.size(), primitive.size()});
  if (most > 2)
    throw InputError("a selector is given more than twice; --rect and --workgroup select many");
  return most == 2;
}

Selection SelectionArguments::parse(size_t which) const {
  const auto pick = [&](const std::vector<std::string>& given) {
    return given[std::min(which, given.size() - 1)];
  };
  Selection selection{.marked = marked};
  if (!pixel.empty()) {
    const std::vector<uint32_t> at = parse_numbers("--pixel", pick(pixel), 2, 2, "X,Y");
    selection.pixels = {at[0], at[1]};
  }
  if (!rect.empty()) {
    const std::vector<uint32_t> area = parse_numbers("--rect", rect, 4, 4, "X,Y,WIDTH,HEIGHT");
    selection.pixels = {area[0], area[1], area[2], area[3]};
  }
  if (!thread.empty()) selection.thread = parse_id("--thread", pick(thread));
  if (!workgroup.empty()) selection.workgroup = parse_id("--workgroup", workgroup);
  if (!vertex.empty()) selection.vertex = parse_number("--vertex", pick(vertex));
  if (!primitive.empty()) selection.primitive = parse_number("--primitive", pick(primitive));
  if (!instance.empty()) selection.instance = parse_number("--instance", instance);
  if (!sample.empty()) selection.sample = parse_number("--sample", sample);
  if (!layer.empty()) selection.layer = parse_number("--layer", layer);
  if (!when.empty()) selection.when = parse_condition(when);
  for (const std::string& name : stages) {
    const auto stage = enum_named<Stage>(kStageNames, name);
    if (!stage) reject("--stage", name, fmt::format("one of {}", fmt::join(kStageNames, ", ")));
    selection.stages.push_back(*stage);
  }
  return selection;
}

}  // namespace shaderprobe::cli
