#include <glslang/Public/ResourceLimits.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <deque>

#include "instrument/compile/for_glslang.h"
#include "instrument/compile/front_end.h"
#include "instrument/compile/opengl.h"
#include "instrument/compile/opengl_module.h"

namespace shaderprobe {
namespace {

struct Converted {
  OpenGlModule module;
  std::set<std::string> constants;
};

/// The driver has taken the shader, so glslang's own limits must not refuse it.
TBuiltInResource generous_limits() {
  TBuiltInResource limits = *GetDefaultResources();
  limits.maxDrawBuffers = 8;
  limits.maxAtomicCounterBindings = 128;
  limits.maxCombinedTextureImageUnits = 192;
  limits.maxTransformFeedbackInterleavedComponents = 128;
  return limits;
}

Converted convert(const OpenGlStage& stage, const Rewriting& how) {
  // Under glslang's rules for SPIR-V, old versions and loose uniforms would be errors. Drivers also
  // take much that the specification does not.
  const auto rules = static_cast<EShMessages>(EShMsgRelaxedErrors | EShMsgDebugInfo);
  const TBuiltInResource limits = generous_limits();

  Converted result;
  OpenGlNotes& notes = result.module.notes;
  std::deque<RewrittenShader> texts;
  std::deque<glslang::TShader> shaders;
  glslang::TProgram program;
  for (const GlslSource& source : stage.sources) {
    RewrittenShader& own =
        texts.emplace_back(rewrite_for_glslang(source.text, stage.names, stage.is_es, how));
    const char* text = own.text.c_str();
    const char* name = source.name.c_str();
    glslang::TShader& shader = shaders.emplace_back(language_of(stage.stage));
    shader.setStringsWithLengthsAndNames(&text, nullptr, &name, 1);
    shader.setPreamble(own.preamble.c_str());
    if (!shader.parse(&limits, stage.is_es ? 100 : 110, false, rules))
      throw CompileError(source.name, diagnostics_in(shader.getInfoLog()));
    program.addShader(&shader);
    notes.version = std::max(notes.version, own.version);
    notes.redeclares_per_vertex |= own.redeclares_per_vertex;
    notes.fetched_outputs.merge(own.fetched_outputs);
    result.constants.merge(own.constants);
  }
  if (!program.link(rules))
    throw CompileError(stage.sources.at(0).name, diagnostics_in(program.getInfoLog()));

  spirv::Words& words = result.module.words;
  glslang::SpvOptions options;
  options.generateDebugInfo = true;
  glslang::GlslangToSpv(*program.getIntermediate(language_of(stage.stage)), words, &options);
  // Without its rules for SPIR-V, glslang names no version.
  words.at(1) = glslang::EShTargetSpv_1_0;
  return result;
}

/// The first of these that glslang takes. A constant may be part of a constant expression.
Converted convert_somehow(const OpenGlStage& stage, Rewriting& how) {
  std::exception_ptr plainest;
  for (const bool raises_version : {false, true}) {
    for (const bool unfolds_constants : {true, false}) {
      try {
        return convert(stage, how = {unfolds_constants, raises_version});
      } catch (const CompileError&) {
        if (!raises_version) plainest = std::current_exception();
      }
    }
  }
  std::rethrow_exception(plainest);
}

}  // namespace

OpenGlModule from_opengl(const OpenGlStage& stage) {
  Rewriting how;
  Converted converted = convert_somehow(stage, how);
  std::map<std::string, std::string> layouts;
  for (const OpenBlock& block : blocks_without_offsets(spirv::Module(converted.module.words))) {
    layouts[block.name] = block.layout;
    (block.is_buffer ? how.lays_out_buffers : how.lays_out_uniforms) = true;
  }
  if (!layouts.empty()) converted = convert(stage, how);
  OpenGlModule& module = converted.module;
  module.notes.block_layouts = std::move(layouts);
  module.words = finish_opengl_module(spirv::Module(std::move(module.words)), stage, module.notes,
                                      converted.constants);
  return std::move(module);
}

}  // namespace shaderprobe
