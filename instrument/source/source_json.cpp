#include "instrument/source/source_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "instrument/error.h"
#include "instrument/source/files.h"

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

Source source_from_json(const Json& json) {
  Source source{enum_at<SourceOrigin>(json, "origin", kSourceOriginNames)};
  for (const Json& file : json.at("files")) {
    const Json& text = file.at("text");
    source.files.push_back(
        {file.at("name"), split_lines(text.is_null() ? "" : text.get<std::string>())});
  }
  return source;
}

Location location_at(const Json& json, const Source& source) {
  if (!json.contains("file")) return {};
  const std::string name = json.at("file");
  const auto found = std::ranges::find(source.files, name, &SourceFile::name);
  if (found == source.files.end()) throw InputError("file " + name + " is not listed");
  return {static_cast<uint32_t>(found - source.files.begin()), json.at("line")};
}

size_t name_at(const Json& json, const char* key, std::span<const std::string_view> names) {
  const std::string name = json.at(key);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(std::string("unknown ") + key + " '" + name + "'");
  return static_cast<size_t>(found - names.begin());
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
