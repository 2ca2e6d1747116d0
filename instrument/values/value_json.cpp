#include "instrument/values/value_json.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "instrument/error.h"
#include "instrument/limits.h"
#include "instrument/stage.h"

namespace shaderprobe {
namespace {

constexpr std::array<std::string_view, 9> kKindNames = {
    "bool", "int", "uint", "float", "address", "vector", "matrix", "array", "struct"};

Json part_to_json(const TypeTable& types, const Value& value, Part part) {
  const Type& type = types[part.type];
  if (type.is_scalar()) {
    if (!value.is_set(part)) return nullptr;
    return std::visit(
        [](auto number) {
          if constexpr (std::is_floating_point_v<decltype(number)>) {
            return number_to_json(number);
          } else {
            return Json(number);
          }
        },
        value.scalar(types, part));
  }
  Json json = type.kind == TypeKind::Struct ? Json::object() : Json::array();
  for (uint32_t i = 0; i < type.part_count(); ++i) {
    Json inner = part_to_json(types, value, part_of(types, part, i));
    if (type.kind == TypeKind::Struct) {
      json[type.members[i].name] = std::move(inner);
    } else {
      json.push_back(std::move(inner));
    }
  }
  return json;
}

double number_from_json(const Json& json) {
  if (json == "nan") return NAN;
  if (json == "inf") return INFINITY;
  if (json == "-inf") return -INFINITY;
  return json.get<double>();
}

uint64_t scalar_bits(const Type& type, const Json& json) {
  if (type.kind == TypeKind::Bool) return json.get<bool>() ? 1 : 0;
  if (type.kind != TypeKind::Float) return json.get<uint64_t>();
  const double number = number_from_json(json);
  return type.bits == 64 ? std::bit_cast<uint64_t>(number)
                         : std::bit_cast<uint32_t>(static_cast<float>(number));
}

void part_from_json(const TypeTable& types, Value& value, Part part, const Json& json) {
  const Type& type = types[part.type];
  for (uint32_t i = 0; i < type.part_count(); ++i) {
    const Json& inner = type.kind == TypeKind::Struct ? json.at(type.members[i].name) : json.at(i);
    part_from_json(types, value, part_of(types, part, i), inner);
  }
  if (!type.is_scalar()) return;
  if (json.is_null()) value.unset.resize(value.words.size());
  const uint64_t bits = json.is_null() ? 0 : scalar_bits(type, json);
  for (uint32_t i = 0; i < type.words; ++i) {
    value.words[part.offset + i] = static_cast<uint32_t>(bits >> (32 * i));
    if (json.is_null()) value.unset[part.offset + i] = true;
  }
}

/// `depths` holds how deeply each of `earlier` nests.
Type type_from_json(const Json& json, const TypeTable& earlier, std::vector<uint32_t>& depths) {
  const auto kind = enum_named<TypeKind>(kKindNames, json.at("kind").get<std::string>());
  if (!kind) throw InputError("a type is of an unknown kind");
  Type type{.kind = *kind, .name = json.at("name")};
  uint64_t words = 0;
  uint32_t depth = 0;
  const auto add_parts = [&](TypeId part, uint64_t count) {
    if (part >= earlier.size()) throw InputError("a type refers to one that is not there");
    words += count * earlier[part].words;
    depth = std::max(depth, depths[part] + 1);
    return part;
  };
  if (type.is_scalar()) {
    type.bits = json.at("bits");
    words = type.bits == 64 ? 2 : 1;
  } else if (type.kind == TypeKind::Struct) {
    for (const Json& member : json.at("members")) {
      type.members.push_back({member.at("name"), add_parts(member.at("type"), 1)});
    }
  } else {
    type.count = json.at("count");
    type.element = add_parts(json.at("element"), type.count);
  }
  if (words == 0 || words > kMaxTypeWords || depth > kMaxTypeDepth) {
    throw InputError("type " + type.name + " is empty, too large or too deeply nested");
  }
  type.words = static_cast<uint32_t>(words);
  depths.push_back(depth);
  return type;
}

bool nests_too_deeply(std::string_view text) {
  int64_t depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size() && depth <= limits::kJsonNesting; ++at) {
    const char letter = text[at];
    if (letter == '"') in_string = !in_string;
    if (in_string && letter == '\\') ++at;
    if (!in_string && (letter == '[' || letter == '{')) ++depth;
    if (!in_string && (letter == ']' || letter == '}')) --depth;
  }
  return depth > limits::kJsonNesting;
}

}  // namespace

Json parse_json(std::string_view text) {
  return nests_too_deeply(text) ? Json(Json::value_t::discarded)
                                : Json::parse(text, nullptr, false);
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json number_to_json(double number) {
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number < 0 ? "-inf" : "inf";
  return number;
}

Json number_to_json(float number) {
  double widened = number;
  // Whole numbers stay exact; the shortest digits of a large one would end in zeros.
  if (std::isfinite(number) && (number != std::floor(number) || std::abs(number) > 1e15F)) {
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    double shortest = 0;
    std::from_chars(digits.data(), end, shortest);
    if (static_cast<float>(shortest) == number) widened = shortest;
  }
  return number_to_json(widened);
}

Json value_to_json(const TypeTable& types, const Value& value) {
  return part_to_json(types, value, {value.type});
}

Value value_from_json(const TypeTable& types, TypeId type, const Json& json) {
  if (type >= types.size()) throw InputError("a value is of a type that is not there");
  Value value{type, std::vector<uint32_t>(types[type].words)};
  try {
    part_from_json(types, value, {type}, json);
  } catch (const Json::exception&) {
    throw InputError(dump(json) + " is no value of type " + types[type].name);
  }
  return value;
}

Json types_to_json(const TypeTable& types) {
  Json list = Json::array();
  for (const Type& type : types) {
    Json json = {{"name", type.name}, {"kind", kKindNames[static_cast<size_t>(type.kind)]}};
    if (type.is_scalar()) json["bits"] = type.bits;
    if (type.element != kNone) json.update({{"element", type.element}, {"count", type.count}});
    for (const Type::Member& member : type.members) {
      json["members"].push_back({{"name", member.name}, {"type", member.type}});
    }
    list.push_back(std::move(json));
  }
  return list;
}

TypeTable types_from_json(const Json& json) {
  TypeTable types;
  std::vector<uint32_t> depths;
  for (const Json& type : json) types.push_back(type_from_json(type, types, depths));
  return types;
}

}  // namespace shaderprobe
