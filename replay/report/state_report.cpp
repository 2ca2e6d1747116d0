#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "replay/report/frame_report.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

constexpr size_t kMaxElements = 16;

constexpr size_t kMaxStructs = 2;

size_t shown_of(const Json& array, std::optional<uint32_t> elements) {
  const bool has_structs = !array.empty() && array.front().is_object();
  // What may be a vector or a matrix stays whole.
  if (!has_structs && array.size() <= 4) return array.size();
  return elements.value_or(has_structs ? kMaxStructs : kMaxElements);
}

void fold(Json& value, uint32_t elements) {
  if (!value.is_structured()) return;
  for (Json& part : value) fold(part, elements);
  if (!value.is_array() || value.size() <= shown_of(value, elements)) return;
  value = {{"count", value.size()},
           {"first", Json::array_t(value.begin(), value.begin() + elements)}};
}

std::string text_of(const Json& value, std::optional<uint32_t> elements = {}) {
  if (value.is_string()) return value;
  if (value.is_number_float()) {
    const double number = value;
    const auto narrow = static_cast<float>(number);
    return narrow == number ? fmt::format("{}", narrow) : fmt::format("{}", number);
  }
  if (!value.is_structured()) return dump(value);
  std::string text;
  size_t count = 0;
  for (const auto& [key, item] : value.items()) {
    if (value.is_array() && count++ == shown_of(value, elements)) {
      return fmt::format("{{{}, ... {} in all}}", text, value.size());
    }
    text += (text.empty() ? "" : ", ") + (value.is_object() ? key + ": " : "") +
            text_of(item, elements);
  }
  return "{" + text + "}";
}

std::string view_text(const Json& view) {
  if (view.is_null()) return "nothing";
  std::string text = view.value("name", "");
  if (view.contains("bytes")) text += ", " + grouped(view.at("bytes")) + " bytes";
  if (!view.contains("format")) return text;
  text += fmt::format(", {}x{} {}", text_of(view.at("width")), text_of(view.at("height")),
                      text_of(view.at("format")));
  if (view.at("samples") > 1) text += ", " + text_of(view.at("samples")) + " samples";
  for (const char* key : {"mip", "layer"}) {
    if (view.at(key) != 0) text += fmt::format(", {} {}", key, text_of(view.at(key)));
  }
  return text;
}

/// Fills the `{key}`s of `pattern` from an object.
std::string fill(std::string pattern, const Json& object) {
  for (const auto& [key, value] : object.items()) {
    const size_t at = pattern.find("{" + key + "}");
    if (at != std::string::npos) pattern.replace(at, key.size() + 2, text_of(value));
  }
  return pattern;
}

std::string blend_text(const Json& json) {
  const std::string equation = "{operation}(source * {source}, destination * {destination})";
  const std::string mask = text_of(json.at("write_mask"));
  return (json.at("enabled") == true ? "color " + fill(equation, json.at("color")) + ", alpha " +
                                           fill(equation, json.at("alpha"))
                                     : "off") +
         "; writes " + (mask.empty() ? "nothing" : mask);
}

/// The state that belongs to no shader.
std::vector<StateItem> pipeline_items(const Event& event, const Json& state) {
  std::vector<StateItem> items = {{"pipeline", state.value("pipeline", "")}};
  if (!event.is_draw()) return items;
  const auto add = [&](const std::string& label, const std::string& text) {
    items.push_back({label, text});
  };
  for (const Json& target : state.at("targets")) {
    const size_t location = target.at("location");
    add(fmt::format("target {}", location), view_text(target));
    if (location < state.at("blend").size())
      items.back().items.push_back({"blend", blend_text(state.at("blend").at(location))});
  }
  if (!state.at("depth_target").is_null()) add("depth target", view_text(state.at("depth_target")));
  add("viewport",
      fill("{width}x{height} at {x},{y}, depth {min_depth} to {max_depth}", state.at("viewport")));
  const Json& scissor = state.at("scissor");
  add("scissor",
      scissor.value("enabled", true) ? fill("{width}x{height} at {x},{y}", scissor) : "off");
  add("primitives", fill("{topology}, cull {cull}, front is {front_face}", state));
  const Json& depth = state.at("depth");
  add("depth", depth.at("test") == true ? fill("test {compare}, write {write}", depth) : "no test");
  if (state.at("stencil").at("test") != true) {
    add("stencil", "no test");
    return items;
  }
  for (const char* face : {"front", "back"}) {
    add("stencil",
        face + fill(": test {compare} {reference} mask {compare_mask}; pass {pass}, fail {fail}, "
                    "depth fail {depth_fail}, write mask {write_mask}",
                    state.at("stencil").at(face)));
  }
  return items;
}

StateItem constant_item(const std::string& name, const Json& value, const std::string& path) {
  StateItem item{name, text_of(value)};
  const bool is_vector =
      value.is_array() && !value.empty() && value.size() <= 4 && value.front().is_primitive();
  if (!value.is_structured() || is_vector) {
    item.setting = path;
    return item;
  }
  for (const auto& [key, part] : value.items()) {
    const std::string step = value.is_array() ? fmt::format("[{}]", key) : key;
    item.items.push_back(
        constant_item(step, part, fmt::format("{}{}{}", path, value.is_array() ? "" : ".", step)));
  }
  return item;
}

StateItem shader_item(const Json& json) {
  StateItem shader{fill("{stage} shader", json), fill("{name}, entry point {entry}", json)};
  for (const Json& resource : json.at("resources")) {
    const Json& bound = resource.at("bound");
    for (size_t i = 0; i < bound.size(); ++i) {
      shader.items.push_back(
          {fill("{name}", resource) + (bound.size() > 1 ? fmt::format("[{}]", i) : ""),
           view_text(bound.at(i)) + fill(" (set {set}, binding {binding}", resource) +
               (resource.at("writable") == true ? ", writable)" : ")")});
    }
  }
  for (const Json& block : json.at("constants")) {
    shader.items.push_back({fill("{name}", block),
                            fill(block.contains("set") ? "{buffer} (set {set}, binding {binding})"
                                                       : "{kind} constants",
                                 block)});
    // Loose uniforms and specialisation constants are in no block.
    const bool is_block = block.contains("set") || block.at("kind") == "push";
    const std::string prefix = fill("{stage}:", json) + (is_block ? fill("{name}.", block) : "");
    for (const auto& [name, value] : block.at("values").items())
      shader.items.back().items.push_back(constant_item(name, value, prefix + name));
  }
  return shader;
}

void write_line(std::ostream& out, const std::string& label, const std::string& text) {
  out << fmt::format("{:<12} {}\n", printable(label), printable(text));
}

void write_shader(std::ostream& out, const Json& json, std::optional<uint32_t> elements) {
  const size_t max_bound = elements.value_or(kMaxElements);
  out << '\n' << printable(fill("{stage} shader: {name}, entry point {entry}", json)) << '\n';
  for (const Json& resource : json.at("resources")) {
    const std::string place = fill("  set {set}, binding {binding}: {name}", resource);
    const Json& bound = resource.at("bound");
    for (size_t i = 0; i < std::min(bound.size(), max_bound); ++i) {
      out << printable(place + (bound.size() > 1 ? fmt::format("[{}]", i) : "") +
                       (resource.at("writable") == true ? " (writable) = " : " = ") +
                       view_text(bound.at(i)))
          << '\n';
    }
    if (bound.size() > max_bound) out << "    ... " << bound.size() << " in all\n";
  }
  for (const Json& block : json.at("constants")) {
    out << printable(fill(block.contains("set")
                              ? "  set {set}, binding {binding}: {name} = {buffer}"
                              : "  {kind} constants: {name}",
                          block))
        << '\n';
    for (const auto& [name, value] : block.at("values").items()) {
      out << "    " << printable(name + " = " + text_of(value, elements)) << '\n';
    }
  }
}

}  // namespace

std::vector<StateItem> state_items(const Event& event, const Json& state) {
  std::vector<StateItem> items = pipeline_items(event, state);
  for (const Json& shader : state.at("shaders")) items.push_back(shader_item(shader));
  return items;
}

void fold_constants(Json& state, uint32_t elements) {
  for (Json& shader : state.at("shaders")) {
    for (Json& block : shader.at("constants")) fold(block.at("values"), elements);
  }
}

void write_state_text(std::ostream& out, const Event& event, const Json& state,
                      std::optional<uint32_t> elements) {
  write_line(out, fmt::format("event {}", event.id), event.name);
  for (const StateItem& item : pipeline_items(event, state)) {
    write_line(out, item.label, item.text);
    for (const StateItem& part : item.items) write_line(out, "  " + part.label, part.text);
  }
  for (const Json& shader : state.at("shaders")) write_shader(out, shader, elements);
}

}  // namespace shaderprobe
