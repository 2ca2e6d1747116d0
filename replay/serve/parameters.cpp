#include "replay/serve/parameters.h"

#include "replay/cli/command_line.h"

namespace shaderprobe::serve {
namespace {

constexpr const char* kProgram = "program";

Json list_of(const Json& item) {
  return {{"type", "array"}, {"items", item}};
}

/// The schema and the separator for the placeholder that an option has in the help.
std::pair<Json, std::string> form_of(const std::string& placeholder) {
  const Json whole = {{"type", "integer"}, {"minimum", 0}};
  const Json number = {{"type", "number"}};
  const Json text = {{"type", "string"}, {"minLength", 1}};
  const auto tuple = [](const Json& item, int least, int most) {
    Json schema = list_of(item);
    schema.update({{"minItems", least}, {"maxItems", most}});
    return schema;
  };
  const auto either = [](const Json& first, const Json& second) {
    return Json{{"anyOf", Json::array({first, second})}};
  };
  const auto is_one_of = [&](std::initializer_list<std::string_view> all) {
    return std::ranges::count(all, placeholder) != 0;
  };
  if (placeholder.size() == 1) return {whole, ""};
  if (is_one_of({"SECONDS", "STOPS", "PERCENT", "0..1"})) return {number, ""};
  if (is_one_of({"N|NAME", "NAME|ID", "N|depth", "SIZE", "[FILE:]LINE", "FILE:LINE"}))
    return {either(whole, text), ""};
  if (placeholder == "X,Y") return {tuple(whole, 2, 2), ","};
  if (placeholder == "X,Y,Z") return {tuple(whole, 1, 3), ","};
  if (placeholder == "X,Y,W,H") return {tuple(whole, 4, 4), ","};
  if (placeholder == "LOW,HIGH") return {tuple(number, 2, 2), ","};
  if (placeholder == "I/N") return {tuple(whole, 2, 2), "/"};
  if (placeholder == "N|WxH") return {either(whole, tuple(whole, 2, 2)), "x"};
  if (placeholder == "N|A-B") return {either(whole, tuple(whole, 2, 2)), "-"};
  if (placeholder == "[FILE:]A-B") return {either(either(whole, text), tuple(whole, 2, 2)), "-"};
  if (placeholder.ends_with(",...")) return {either(text, list_of(text)), ","};
  if (placeholder == "STAGE") return {{{"enum", kStageNames}}, ""};
  if (placeholder.find('|') == std::string::npos) return {text, ""};
  return {{{"enum", CLI::detail::split(placeholder, '|')}}, ""};
}

}  // namespace

Parameters::Parameters(const cli::CommandType& type) : command_(type.name) {
  const cli::CommandLine line(std::array{&type});
  const CLI::App& app = line.kit(0).app();
  for (const CLI::Option* option : app.get_options()) {
    std::string name = option->get_single_name();
    if (name == "help" || name == "json") continue;
    std::ranges::replace(name, '-', '_');
    // CLI11 appends a range to the placeholder.
    const std::string placeholder = option->get_type_name();
    auto [schema, separator] = form_of(placeholder.substr(0, placeholder.find(":FLOAT")));
    const bool is_flag = option->get_items_expected_max() == 0;
    all_.push_back(
        {.name = name,
         .option = option->get_positional() ? "" : "--" + option->get_single_name(),
         .schema = is_flag ? Json{{"type", "boolean"}} : std::move(schema),
         .separator = std::move(separator),
         .repeats = !is_flag && (option->get_expected_max() > 1 || option->get_trigger_on_parse()),
         .is_required = option->get_required(),
         .help = option->get_description()});
  }
  if (!line.kit(0).takes_program()) return;
  all_.push_back({.name = kProgram,
                  .schema = form_of("TEXT").first,
                  .repeats = true,
                  .help = "In place of the capture, with `frame`: a program and its arguments"});
}

bool Parameters::has(const std::string& name) const {
  return std::ranges::count(all_, name, &Parameter::name) != 0;
}

Json Parameters::schema() const {
  Json schema = {
      {"type", "object"}, {"properties", Json::object()}, {"additionalProperties", false}};
  for (const Parameter& each : all_) {
    Json& own = schema["properties"][each.name] = each.schema;
    if (each.repeats) own = {{"anyOf", Json::array({each.schema, list_of(each.schema)})}};
    if (each.name == kProgram) own = list_of({{"type", "string"}});
    own["description"] = each.help;
    if (each.is_required) schema["required"].push_back(each.name);
  }
  return schema;
}

std::vector<std::string> Parameters::Parameter::texts(const Json& value) const {
  const auto scalar = [&](const Json& part) {
    const std::string text = part.is_string() ? part.get<std::string>() : dump(part);
    // CLI11 would take the next argument for an empty value.
    if ((!part.is_string() && !part.is_number()) || (text.empty() && name != kProgram) ||
        text.find('\0') != std::string::npos)
      throw InputError(fmt::format("{} cannot take {}", name, dump(value)));
    return text;
  };
  const auto one = [&](const Json& item) {
    if (!item.is_array() || item.empty() || separator.empty()) return scalar(item);
    std::vector<std::string> parts;
    for (const Json& part : item) parts.push_back(scalar(part));
    return fmt::format("{}", fmt::join(parts, separator));
  };
  const bool is_repeated = repeats && value.is_array() &&
                           (separator.empty() || (!value.empty() && !value[0].is_number()));
  if (!is_repeated) return {one(value)};
  std::vector<std::string> all;
  for (const Json& item : value) all.push_back(one(item));
  return all;
}

std::vector<std::string> Parameters::arguments(const Json& params) const {
  for (const auto& [name, value] : params.items()) {
    if (!has(name)) throw InputError(fmt::format("{} has no parameter called {}", command_, name));
  }
  std::vector<std::string> words = {command_};
  std::vector<std::string> program;
  for (const Parameter& each : all_) {
    const Json value = params.value(each.name, Json());
    if (value.is_null()) continue;
    if (each.schema.value("type", "") == "boolean") {
      if (!value.is_boolean()) throw InputError(each.name + " takes true or false");
      if (value == true) words.push_back(each.option);
      continue;
    }
    if (each.name == kProgram) program.emplace_back("--");
    for (const std::string& text : each.texts(value)) {
      if (each.name == kProgram) {
        program.push_back(text);
      } else if (each.option.empty()) {
        // All that go by their place are paths, and none must look like an option.
        words.insert(words.end(), text.starts_with('-') ? "./" + text : text);
      } else {
        words.push_back(each.option + "=" + text);
      }
    }
  }
  words.insert(words.end(), program.begin(), program.end());
  return words;
}

}  // namespace shaderprobe::serve
