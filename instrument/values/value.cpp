#include "instrument/values/value.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>

namespace shaderprobe {
namespace {

void append_text(std::string& text, const TypeTable& types, const Value& value, Part part) {
  const Type& type = types[part.type];
  if (!type.is_scalar()) {
    text += '{';
    for (uint32_t i = 0; i < type.part_count(); ++i) {
      if (i > 0) text += ", ";
      if (type.kind == TypeKind::Struct) text += type.members[i].name + ": ";
      append_text(text, types, value, part_of(types, part, i));
    }
    text += '}';
  } else if (!value.is_set(part)) {
    text += '?';
  } else if (type.kind == TypeKind::Address) {
    text += fmt::format("{:#x}", std::get<uint64_t>(value.scalar(types, part)));
  } else {
    const auto spell = [](auto number) { return fmt::format("{}", number); };
    const std::string number = std::visit(spell, value.scalar(types, part));
    // The sign of a NaN means nothing, and differs between devices.
    text += number == "-nan" ? "nan" : number;
  }
}

}  // namespace

Part part_of(const TypeTable& types, Part whole, uint32_t index) {
  const Type& type = types[whole.type];
  if (type.kind != TypeKind::Struct) {
    return {type.element, whole.offset + index * types[type.element].words};
  }
  for (uint32_t i = 0; i < index; ++i) whole.offset += types[type.members[i].type].words;
  return {type.members[index].type, whole.offset};
}

std::string part_name(const Type& whole, uint32_t index) {
  if (whole.kind == TypeKind::Struct) return "." + whole.members[index].name;
  if (whole.kind == TypeKind::Vector && index < 4) return {'.', "xyzw"[index]};
  return fmt::format("[{}]", index);
}

void for_each_scalar(const TypeTable& types, Part whole, const std::function<void(Part)>& visit) {
  const Type& type = types[whole.type];
  if (type.is_scalar()) return visit(whole);
  for (uint32_t i = 0; i < type.part_count(); ++i) {
    for_each_scalar(types, part_of(types, whole, i), visit);
  }
}

std::vector<std::string> split_path(std::string_view path) {
  std::vector<std::string> steps(1);
  for (const char letter : path) {
    if (letter == '.' || letter == '[') {
      steps.emplace_back();
    } else if (letter != ']') {
      steps.back() += letter;
    }
  }
  return steps;
}

std::optional<uint32_t> path_index(std::string_view step) {
  constexpr std::string_view kComponents = "xyzwrgbastpq";
  if (step.size() == 1 && kComponents.find(step) != std::string_view::npos) {
    return kComponents.find(step) % 4;
  }
  uint32_t index = 0;
  const auto [end, error] = std::from_chars(step.data(), step.data() + step.size(), index);
  if (error != std::errc() || end != step.data() + step.size()) return std::nullopt;
  return index;
}

std::optional<Part> find_part(const TypeTable& types, TypeId whole,
                              const std::vector<std::string>& path, size_t first) {
  Part part{whole};
  for (size_t step = first; step < path.size(); ++step) {
    const Type& type = types[part.type];
    uint32_t index = type.kind == TypeKind::Struct ? kNone : path_index(path[step]).value_or(kNone);
    for (uint32_t i = 0; i < type.members.size(); ++i) {
      if (type.members[i].name == path[step]) index = i;
    }
    if (index >= type.part_count()) return std::nullopt;
    part = part_of(types, part, index);
  }
  return part;
}

Scalar Value::scalar(const TypeTable& types, Part part) const {
  const Type& layout = types[part.type];
  const uint32_t low = words[part.offset];
  const bool wide = layout.words == 2;
  const uint64_t bits = wide ? uint64_t{words[part.offset + 1]} << 32 | low : low;
  switch (layout.kind) {
    case TypeKind::Bool:
      return low != 0;
    case TypeKind::Int:
      return wide ? static_cast<int64_t>(bits) : int64_t{static_cast<int32_t>(low)};
    case TypeKind::Float:
      return wide ? Scalar(std::bit_cast<double>(bits)) : Scalar(std::bit_cast<float>(low));
    default:
      return bits;
  }
}

Value Value::extract(const TypeTable& types, Part part) const {
  const uint32_t end = part.offset + types[part.type].words;
  Value result{part.type, {words.begin() + part.offset, words.begin() + end}};
  if (!unset.empty()) result.unset.assign(unset.begin() + part.offset, unset.begin() + end);
  return result;
}

bool Value::same_as(const Value& other) const {
  if (words.size() != other.words.size()) return false;
  for (uint32_t i = 0; i < words.size(); ++i) {
    const bool set = is_set({type, i});
    if (set != other.is_set({type, i}) || (set && words[i] != other.words[i])) return false;
  }
  return true;
}

Value masked_value(const TypeTable& types, TypeId type, std::span<const uint32_t> words) {
  const auto own = words.subspan(1, types[type].words);
  Value value{type, {own.begin(), own.end()}};
  for (size_t i = 0; i < own.size(); ++i) value.unset.push_back((words[0] >> i & 1) == 0);
  return value;
}

std::string to_text(const TypeTable& types, const Value& value) {
  std::string text;
  if (value.exists()) append_text(text, types, value, {value.type});
  return text;
}

}  // namespace shaderprobe
