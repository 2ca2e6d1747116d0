#include "instrument/compile/for_glslang.h"

#include <fmt/format.h>

#include <algorithm>

#include "instrument/compile/front_end.h"
#include "instrument/compile/glsl_tokens.h"

namespace shaderprobe {
namespace {

class Rewriter {
 public:
  Rewriter(const std::string& text, const DriverNames& names, bool is_es, const Rewriting& how)
      : tokens_(split_glsl(for_glslang(text))), names_(names), is_es_(is_es), how_(how) {}

  RewrittenShader run() {
    for (const auto& [name, value] : names_) {
      if (!name.starts_with("gl_") && value != 0)
        result_.preamble += fmt::format("#define {} 1\n", macro_name(name));
    }
    lay_out_blocks();
    for (size_t at = 0; at < tokens_.size(); ++at) {
      if (tokens_[at].directive.empty()) rewrite_code(at);
      rewrite_directive(at);
      rewrite_name(tokens_[at]);
    }
    if (reads_last_data_) result_.fetched_outputs.insert({"gl_FragColor", "gl_FragData"});
    if (reads_last_data_ && !declares_last_data_)
      result_.preamble +=
          fmt::format("uniform mediump vec4 {}[gl_MaxDrawBuffers];\n", kLastFragData);
    result_.text = join_glsl(tokens_);
    return std::move(result_);
  }

 private:
  /// glslang has macros of its own under the driver's names, and lets nobody define those.
  static std::string macro_name(std::string name) {
    std::ranges::replace(name, '_', 'x');
    return "DRIVER" + name;
  }

  const std::string& text_at(size_t at) const {
    return tokens_[std::min(at, tokens_.size() - 1)].text;
  }

  void lay_out_blocks() {
    if (!is_es_ && how_.lays_out_uniforms)
      result_.preamble += "#extension GL_ARB_uniform_buffer_object : enable\n";
    if (!is_es_ && how_.lays_out_buffers)
      result_.preamble += "#extension GL_ARB_shader_storage_buffer_object : enable\n";
    if (how_.lays_out_uniforms) result_.preamble += "layout(std140) uniform;\n";
    if (how_.lays_out_buffers) result_.preamble += "layout(std140) buffer;\n";
  }

  void rewrite_directive(size_t at) {
    GlslToken& token = tokens_[at];
    // The text is shown as one file, with its own line numbers.
    if (token.directive == "line") token.text.clear();
    if (token.directive == "version" && text_at(at - 1) == "version") {
      result_.version = std::strtoul(token.text.c_str(), nullptr, 10);
      if (how_.raises_version && result_.version != 100) {
        if (tokens_[at + 1].directive == "version") tokens_[at + 1].text.clear();
        token.text = is_es_ ? "320 es" : "460 compatibility";
      }
    }
    // The driver has compiled the shader, so it has what the shader requires.
    if (token.directive == "extension" && token.text == "require") token.text = "enable";
  }

  void rewrite_name(GlslToken& token) {
    if (token.directive == "extension") return;
    if (const auto known = names_.find(token.text); known != names_.end()) {
      token.text = token.text.starts_with("gl_") ? fmt::format("({})", known->second)
                                                 : macro_name(token.text);
    } else if (token.text == "__VERSION__" && result_.version != 0) {
      token.text = std::to_string(result_.version);
    } else if (token.text == "gl_LastFragData") {
      reads_last_data_ = true;
      token.text = kLastFragData;
    } else if ((how_.lays_out_uniforms || how_.lays_out_buffers) && in_layout_ &&
               (token.text == "shared" || token.text == "packed")) {
      token.text = "std140";
    }
    in_layout_ = token.text == "layout" || (in_layout_ && token.text != ")");
  }

  void rewrite_code(size_t at) {
    std::string& text = tokens_[at].text;
    const bool is_global = brackets_ == 0 && braces_ == 0;
    brackets_ += (text == "(" ? 1 : 0) - (text == ")" ? 1 : 0);
    braces_ += (text == "{" ? 1 : 0) - (text == "}" ? 1 : 0);
    result_.redeclares_per_vertex |= text == "gl_PerVertex";
    if (text == "const" && brackets_ == 0 && how_.unfolds_constants) unfold_constant(at);
    if (text == "inout" && is_global) {
      text = "out";
      while (!text_at(at + 1).empty() && text_at(at + 1) != ";" && text_at(at + 1) != "[") ++at;
      result_.fetched_outputs.insert(text_at(at));
    } else if (text == "gl_LastFragData" && text_at(at - 1) == "vec4") {
      declares_last_data_ = true;
      tokens_[at - (text_at(at - 2).ends_with('p') ? 2 : 1)].text.insert(0, "uniform ");
    }
  }

  void unfold_constant(size_t at) {
    static const std::set<std::string> float_types = {
        "float",  "vec2",   "vec3",   "vec4",   "mat2",   "mat3",   "mat4",   "mat2x2",
        "mat2x3", "mat2x4", "mat3x2", "mat3x3", "mat3x4", "mat4x2", "mat4x3", "mat4x4"};
    const size_t type = at + (text_at(at + 1).ends_with('p') ? 2 : 1);
    if (!float_types.contains(text_at(type)) || text_at(type + 2) != "=") return;
    tokens_[at].text.clear();
    result_.constants.insert(text_at(type + 1));
  }

  std::vector<GlslToken> tokens_;
  const DriverNames& names_;
  bool is_es_;
  const Rewriting& how_;
  RewrittenShader result_;
  int brackets_ = 0, braces_ = 0;
  bool in_layout_ = false;
  bool reads_last_data_ = false, declares_last_data_ = false;
};

}  // namespace

RewrittenShader rewrite_for_glslang(const std::string& text, const DriverNames& names, bool is_es,
                                    const Rewriting& how) {
  return Rewriter(text, names, is_es, how).run();
}

}  // namespace shaderprobe
