#pragma once

#include <ostream>
#include <span>

#include "instrument/source/source.h"
#include "instrument/values/value_json.h"

namespace shaderprobe {

/// "origin", and "files" with their text.
Json source_to_json(const Source& source);
/// Adds "file" and "line", if they are known.
void add_location(Json& json, const Source& source, Location location);

// The readers throw InputError, or nlohmann's exceptions for a missing or mistyped field.
Source source_from_json(const Json& json);
/// Reads what add_location wrote.
Location location_at(const Json& json, const Source& source);
/// The index in `names` of the string at `key`.
size_t name_at(const Json& json, const char* key, std::span<const std::string_view> names);

template <class Enum>
Enum enum_at(const Json& json, const char* key, std::span<const std::string_view> names) {
  return static_cast<Enum>(name_at(json, key, names));
}

// Lists of steps and sites can be a million long, so they are written as text, item by item.

/// An object's text with a comma in place of its closing brace.
std::string opened(const Json& object);
std::string json_string(const std::string& text);
/// `,"key":index`, or nothing for kNone.
std::string index_field(std::string_view key, uint32_t index);

/// Gives `,"file":...,"line":...`, or nothing.
class LocationFields {
 public:
  explicit LocationFields(const Source& source);
  std::string operator()(Location location) const;

 private:
  std::vector<std::string> starts_;
};

template <class Items, class Text>
void write_list(std::ostream& out, std::string_view key, const Items& items, Text text_of) {
  out << "\n\"" << key << "\":[";
  const char* separator = "\n";
  for (const auto& item : items) {
    out << separator << text_of(item);
    separator = ",\n";
  }
  out << ']';
}

}  // namespace shaderprobe
