#pragma once

#include <nlohmann/json_fwd.hpp>

#include "instrument/values/json_integers.h"
#include "instrument/values/value.h"

namespace shaderprobe {

using Json = nlohmann::ordered_json;

/// The version in every JSON object that we write.
inline constexpr int kJsonFormat = 1;

/// Text from a capture need not be UTF-8; bytes that are not are replaced.
std::string dump(const Json& json, int indent = -1);

/// A discarded value if it is no JSON, or nests so deeply that copying it would overflow the stack.
Json parse_json(std::string_view text);

/// A number, or "nan", "inf" or "-inf".
Json number_to_json(double number);
/// As above, with only the digits that a float has.
Json number_to_json(float number);

/// A scalar is a number or boolean, a struct an object, anything else a list. What the shader has
/// not written is null.
Json value_to_json(const TypeTable& types, const Value& value);
/// Throws InputError if `json` is no value of that type.
Value value_from_json(const TypeTable& types, TypeId type, const Json& json);

Json types_to_json(const TypeTable& types);
/// Throws InputError.
TypeTable types_from_json(const Json& json);

}  // namespace shaderprobe
