#pragma once

// The driver's own functions, and what its current context says of itself.

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <map>

#include "capture/opengl/control.h"

// clang-format off
#define SHADERPROBE_GL_FUNCTIONS(X) \
  X(AttachShader) X(BeginQuery) X(BindAttribLocation) X(BindBuffer) X(BindBufferBase) \
  X(BindBufferRange) X(BindFragDataLocation) X(BindFragDataLocationIndexed) X(BindRenderbuffer) \
  X(BindTexture) X(BufferData) X(BufferSubData) X(CompileShader) X(CopyBufferSubData) \
  X(CreateProgram) X(CreateShader) X(CreateShaderProgramv) X(CreateTextures) X(DebugMessageInsert) \
  X(DeleteProgram) X(DeleteQueries) X(DeleteShader) X(Disable) X(DispatchCompute) \
  X(DispatchComputeIndirect) X(DrawArrays) X(DrawArraysIndirect) X(DrawArraysInstanced) \
  X(DrawArraysInstancedBaseInstance) X(DrawElements) X(DrawElementsBaseVertex) \
  X(DrawElementsIndirect) X(DrawElementsInstanced) X(DrawElementsInstancedBaseInstance) \
  X(DrawElementsInstancedBaseVertex) X(DrawElementsInstancedBaseVertexBaseInstance) \
  X(DrawRangeElements) X(DrawRangeElementsBaseVertex) X(DrawTransformFeedback) \
  X(DrawTransformFeedbackInstanced) X(DrawTransformFeedbackStream) \
  X(DrawTransformFeedbackStreamInstanced) X(Enable) X(EndQuery) X(Finish) X(GenBuffers) \
  X(GenQueries) X(GetAttachedShaders) X(GetAttribLocation) X(GetError) X(GetFloatv) \
  X(GetFragDataLocation) X(GetFramebufferAttachmentParameteriv) X(GetFramebufferParameteriv) \
  X(GetInteger64i_v) X(GetInteger64v) X(GetIntegeri_v) X(GetIntegerv) X(GetProgramInfoLog) \
  X(GetProgramInterfaceiv) X(GetProgramPipelineiv) X(GetProgramResourceName) \
  X(GetProgramResourceiv) X(GetProgramiv) X(GetQueryObjectui64v) X(GetQueryObjectuiv) \
  X(GetQueryiv) X(GetRenderbufferParameteriv) X(GetShaderInfoLog) X(GetShaderSource) \
  X(GetShaderiv) X(GetString) X(GetStringi) X(GetTexLevelParameteriv) X(GetUniformLocation) \
  X(GetUniformdv) X(GetUniformfv) X(GetUniformiv) X(GetUniformuiv) X(IsEnabled) X(LinkProgram) \
  X(MapBufferRange) X(MemoryBarrier) X(MultiDrawArrays) X(MultiDrawArraysIndirect) \
  X(MultiDrawArraysIndirectCount) X(MultiDrawElements) X(MultiDrawElementsBaseVertex) \
  X(MultiDrawElementsIndirect) X(MultiDrawElementsIndirectCount) X(PauseTransformFeedback) \
  X(PopDebugGroup) X(ProgramParameteri) X(PushDebugGroup) X(QueryCounter) \
  X(ResumeTransformFeedback) X(ShaderSource) X(ShaderStorageBlockBinding) X(TextureView) \
  X(TransformFeedbackVaryings) X(UniformBlockBinding) X(UnmapBuffer) X(UseProgram) \
  X(UseProgramStages) X(DeleteBuffers) X(GetBufferParameteri64v) X(GetProgramResourceIndex)
// clang-format on

namespace shaderprobe::opengl {

struct Functions {
  void* (*find)(const char*) = nullptr;
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a name.
#define SHADERPROBE_MEMBER(name) decltype(&::gl##name) name = nullptr;
  SHADERPROBE_GL_FUNCTIONS(SHADERPROBE_MEMBER)
#undef SHADERPROBE_MEMBER

  void load(void* (*finder)(const char*));
};
/// RenderDoc replays on one thread, so nothing here is locked.
inline Functions gl;

inline GLint integer(GLenum name) {
  GLint value = 0;
  gl.GetIntegerv(name, &value);
  return value;
}

/// Throws std::runtime_error if the driver has reported an error since errors were last asked for.
void check(const char* action);
void forget_errors();

class Context {
 public:
  /// Throws std::runtime_error if there is none, or it is too old for probes.
  const layer::DeviceReport& report();

  /// A texture's size can only be asked through its target.
  void note_texture(GLuint texture, GLenum target) { texture_targets_[texture] = target; }
  /// Fills in a draw's target and depth state.
  void describe_draw(layer::Command& command);

 private:
  void measure(layer::Surface& target, GLenum attachment) const;

  layer::DeviceReport report_;
  bool has_clip_control_ = false;
  std::map<GLuint, GLenum> texture_targets_;
};

}  // namespace shaderprobe::opengl
