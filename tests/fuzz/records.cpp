#include <shaderprobe/instrument.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "instrument/compile/glsl.h"
#include "instrument/messages/format.h"
#include "instrument/trace/trace_json.h"
#include "tests/fuzz/readers.h"

namespace shaderprobe::fuzz {
namespace {

constexpr const char* kShader = R"(#version 450
#extension GL_EXT_debug_printf : require
struct Light { vec3 at; double power; bool on; };
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer Data { uint count; float data[]; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
float large[40];
float fade(inout Light light, int i) {
  light.at[i] = sqrt(uv.x) / data[i];
  return light.on ? float(light.power) : large[i];
}
void main() {
  Light light;
  mat2 turn = mat2(uv, uv);
  for (int i = 0; i < count; ++i) {
    large[i] = fade(light, i);
    turn[i][i] = atomicAdd(count, 1);
    debugPrintfEXT("%d: %v2f", i, uv);
  }
  if (uv.y < 0) discard;
  color.xy = texture(picture, uv).xy * turn;
})";

std::vector<engine::ProbedShader> probe_in_all_modes() {
  const std::vector<uint32_t> words =
      compile_glsl_source({"a.frag", kShader}, Stage::Fragment, "main", 0x10300);
  std::vector<engine::ProbedShader> shaders;
  using engine::Mode;
  for (const Mode mode : {Mode::Trace, Mode::Counts, Mode::Heatmap, Mode::Printf, Mode::Check})
    shaders.emplace_back(words, engine::Options{mode});
  return shaders;
}

TypeTable argument_types() {
  TypeTable types = {{TypeKind::Bool, "bool", 32, kNone, 0, {}, 1}};
  for (const TypeKind kind : {TypeKind::Int, TypeKind::Uint, TypeKind::Float}) {
    for (const uint32_t bits : {16U, 32U, 64U})
      types.push_back({kind, "scalar", bits, kNone, 0, {}, bits == 64 ? 2U : 1U});
  }
  types.push_back({TypeKind::Address, "address", 64, kNone, 0, {}, 2});
  for (TypeId element = 0; element < 14; ++element) {
    const uint32_t count = 2 + element % 3;
    types.push_back({element < 11 ? TypeKind::Vector : TypeKind::Matrix,
                     "list",
                     0,
                     element,
                     count,
                     {},
                     count * types[element].words});
  }
  types.push_back({TypeKind::Struct, "S", 0, kNone, 0, {{"a", 0}, {"b", 2}}, 2});
  return types;
}

}  // namespace

/// A word for the mode, one for all that the shader counts in its header, and then its data.
void read_records(std::string_view input) {
  static const std::vector<engine::ProbedShader> shaders = probe_in_all_modes();
  const std::vector<uint32_t> words = words_of(input);
  if (words.size() < 2) return;
  const engine::ProbedShader& shader = shaders[words[0] % shaders.size()];
  const engine::Request request{.invocations = 2, .words = 256, .width = 4, .height = 4};
  std::vector<uint32_t> records = shader.records(request);
  std::fill_n(records.begin(), kSlotWords, words[1]);
  std::copy_n(words.begin() + 2, std::min(words.size() - 2, records.size() - kSlotWords),
              records.begin() + kSlotWords);
  const engine::Results results = shader.read(request, records);
  if (!results.trace_json.empty()) use_trace(read_trace_json(results.trace_json));
}

/// The format, a zero, and a byte for the type of each argument. The values are all of the input.
void read_printf(std::string_view input) {
  static const TypeTable types = argument_types();
  const size_t end = std::min(input.find('\0'), input.size());
  MessageSite site{.format = std::string(input.substr(0, end))};
  for (const char letter : input.substr(std::min(end + 1, input.size()), 12)) {
    const TypeId type = static_cast<uint8_t>(letter) % (types.size() + 2);
    MessageSite::Argument& argument = site.arguments.emplace_back();
    if (type == types.size()) argument.text = "%s%n";
    if (type >= types.size()) continue;
    argument.type = type;
    site.words += types[type].words;
  }
  std::vector<uint32_t> values = words_of(input);
  std::ranges::reverse(values);
  values.resize(site.words, ~0U);
  MessageFormat(types, site).text(values);
}

}  // namespace shaderprobe::fuzz
