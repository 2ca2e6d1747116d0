#include "instrument/source/source_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace shaderprobe {

Json source_to_json(const Source& source) {
  Json files = Json::array();
  for (const SourceFile& file : source.files) {
    std::string text;
    for (const std::string& line : file.lines) text += line + '\n';
    files.push_back({{"name", file.name}, {"text", file.lines.empty() ? Json() : Json(text)}});
  }
  return {{"origin", kSourceOriginNames[static_cast<size_t>(source.origin)]}, {"files", files}};
}

void add_location(Json& json, const Source& source, Location location) {
  if (!location.known()) return;
  json["file"] = source.file_name(location);
  json["line"] = location.line;
}

std::string opened(const Json& object) {
  std::string text = dump(object);
  text.back() = ',';
  return text;
}

std::string json_string(const std::string& text) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  return std::ranges::all_of(text, is_plain) ? '"' + text + '"' : dump(text);
}

std::string index_field(std::string_view key, uint32_t index) {
  return index == kNone
             ? ""
             : std::string(",\"").append(key).append("\":").append(std::to_string(index));
}

LocationFields::LocationFields(const Source& source) {
  for (const SourceFile& file : source.files)
    starts_.push_back(",\"file\":" + json_string(file.name) + ",\"line\":");
}

std::string LocationFields::operator()(Location location) const {
  return location.file < starts_.size() ? starts_[location.file] + std::to_string(location.line)
                                        : "";
}

}  // namespace shaderprobe
