#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "replay/report/frame_report.h"
#include "replay/report/text.h"

namespace shaderprobe {
namespace {

constexpr size_t kMostElements = 16;

std::string text_of(const Json& value) {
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
    if (count++ == kMostElements && value.is_array()) {
      return fmt::format("{{{}, ... {} in all}}", text, value.size());
    }
    text += (text.empty() ? "" : ", ") + (value.is_object() ? key + ": " : "") + text_of(item);
  }
  return "{" + text + "}";
}

std::string view_text(const Json& view) {
  if (view.is_null()) return "nothing";
  std::string text = view.value("name", "");
  if (view.contains("bytes")) text += ", " + grouped(view["bytes"]) + " bytes";
  if (!view.contains("format")) return text;
  text += fmt::format(", {}x{} {}", text_of(view["width"]), text_of(view["height"]),
                      text_of(view["format"]));
  if (view["samples"] > 1) text += ", " + text_of(view["samples"]) + " samples";
  for (const char* key : {"mip", "layer"}) {
    if (view[key] != 0) text += fmt::format(", {} {}", key, text_of(view[key]));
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

class StateWriter {
 public:
  explicit StateWriter(std::ostream& out) : out_(out) {}

  void line(const std::string& label, const std::string& text) {
    out_ << fmt::format("{:<12} {}\n", printable(label), printable(text));
  }

  void fixed_function(const Json& state) {
    for (const Json& target : state["targets"]) {
      const size_t location = target["location"];
      line(fmt::format("target {}", location), view_text(target));
      if (location < state["blend"].size()) blend(state["blend"][location]);
    }
    if (!state["depth_target"].is_null()) line("depth target", view_text(state["depth_target"]));
    line("viewport",
         fill("{width}x{height} at {x},{y}, depth {min_depth} to {max_depth}", state["viewport"]));
    line("scissor", fill("{width}x{height} at {x},{y}", state["scissor"]));
    line("primitives", fill("{topology}, cull {cull}, front is {front_face}", state));
    const Json& depth = state["depth"];
    line("depth", depth["test"] == true ? fill("test {compare}, write {write}", depth) : "no test");
    if (state["stencil"]["test"] != true) return line("stencil", "no test");
    for (const char* face : {"front", "back"}) {
      line(
          "stencil",
          face + fill(": test {compare} {reference} mask {compare_mask}; pass {pass}, fail {fail}, "
                      "depth fail {depth_fail}, write mask {write_mask}",
                      state["stencil"][face]));
    }
  }

  void shader(const Json& json) {
    out_ << '\n' << printable(fill("{stage} shader: {name}, entry point {entry}", json)) << '\n';
    for (const Json& resource : json["resources"]) {
      const std::string place = fill("  set {set}, binding {binding}: {name}", resource);
      const Json& bound = resource["bound"];
      for (size_t i = 0; i < std::min(bound.size(), kMostElements); ++i) {
        out_ << printable(place + (bound.size() > 1 ? fmt::format("[{}]", i) : "") +
                          (resource["writable"] == true ? " (writable) = " : " = ") +
                          view_text(bound[i]))
             << '\n';
      }
      if (bound.size() > kMostElements) out_ << "    ... " << bound.size() << " in all\n";
    }
    for (const Json& block : json["constants"]) {
      out_ << printable(fill(block.contains("set")
                                 ? "  set {set}, binding {binding}: {name} = {buffer}"
                                 : "  {kind} constants: {name}",
                             block))
           << '\n';
      for (const auto& [name, value] : block["values"].items()) {
        out_ << "    " << printable(name + " = " + text_of(value)) << '\n';
      }
    }
  }

 private:
  void blend(const Json& json) {
    const std::string equation = "{operation}(source * {source}, destination * {destination})";
    line("  blend",
         (json["enabled"] == true ? "color " + fill(equation, json["color"]) + ", alpha " +
                                        fill(equation, json["alpha"])
                                  : "off") +
             "; writes " +
             (text_of(json["write_mask"]).empty() ? "nothing" : text_of(json["write_mask"])));
  }

  std::ostream& out_;
};

}  // namespace

void write_state_text(std::ostream& out, const Event& event, const Json& state) {
  StateWriter writer(out);
  writer.line(fmt::format("event {}", event.id), event.name);
  writer.line("pipeline", state.value("pipeline", ""));
  if (event.is_draw()) writer.fixed_function(state);
  for (const Json& shader : state["shaders"]) writer.shader(shader);
}

}  // namespace shaderprobe
