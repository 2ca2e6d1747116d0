// The functions that RenderDoc calls in place of the driver's, and the worker's way in.

#define EGL_NO_X11
#include <EGL/egl.h>

#include "capture/beneath.h"
#include "capture/layer/exchange.h"
#include "capture/layer/pulse.h"
#include "capture/layer/quirks.h"
#include "capture/opengl/device.h"
#include "capture/opengl/relinks.h"

namespace shaderprobe::opengl {
namespace {

using F = Functions;
using layer::Command;

// Never destroyed: by the time that static objects are, the context is gone.
Device& device = *new Device;
Relinks& relinks = *new Relinks;

constexpr int kOneInstance = -1;

/// A draw whose counts are the arguments with these indices.
template <auto Next, int Count, int Instances, class... Argument>
void direct(Argument... argument) {
  const std::tuple all(argument...);
  Command command{.counts = {static_cast<uint32_t>(std::get<Count>(all)), 1, 1}};
  if constexpr (Instances != kOneInstance) command.counts[1] = std::get<Instances>(all);
  device.run(command, [&](uint32_t, uint32_t) { (gl.*Next)(argument...); });
}

template <auto Next, bool IsDispatch, class... Argument>
void indirect(Argument... argument) {
  device.run({.is_dispatch = IsDispatch, .indirect = true},
             [&](uint32_t, uint32_t) { (gl.*Next)(argument...); });
}

void dispatch(GLuint x, GLuint y, GLuint z) {
  device.run({.is_dispatch = true, .counts = {x, y, z}},
             [&](uint32_t, uint32_t) { gl.DispatchCompute(x, y, z); });
}

void run_many(GLsizei draws, const std::function<void(size_t, GLsizei)>& issue) {
  device.run({.indirect = true, .draws = static_cast<uint32_t>(draws)}, issue);
}

/// RenderDoc replays one draw of many by emptying those before it, and llvmpipe drops them all if
/// the first is empty. One vertex makes no line or triangle, and keeps gl_DrawID as it is.
std::vector<GLsizei> with_first_kept(GLenum mode, const GLsizei* counts, GLsizei draws) {
  std::vector<GLsizei> kept(counts, counts + std::max(draws, 0));
  if (draws > 1 && kept[0] == 0 &&
      quirks_of(device.context.report().caps).drops_draws_after_an_empty_one && mode != GL_POINTS &&
      (mode != GL_PATCHES || integer(GL_PATCH_VERTICES) > 1)) {
    kept[0] = 1;
  }
  return kept;
}

void multi_arrays(GLenum mode, const GLint* starts, const GLsizei* counts, GLsizei draws) {
  run_many(draws, [&](size_t first, GLsizei count) {
    gl.MultiDrawArrays(mode, starts + first, with_first_kept(mode, counts + first, count).data(),
                       count);
  });
}

void multi_elements(GLenum mode, const GLsizei* counts, GLenum type, const void* const* indices,
                    GLsizei draws) {
  run_many(draws, [&](size_t first, GLsizei count) {
    gl.MultiDrawElements(mode, with_first_kept(mode, counts + first, count).data(), type,
                         indices + first, count);
  });
}

void multi_based(GLenum mode, const GLsizei* counts, GLenum type, const void* const* indices,
                 GLsizei draws, const GLint* bases) {
  run_many(draws, [&](size_t first, GLsizei count) {
    gl.MultiDrawElementsBaseVertex(mode, with_first_kept(mode, counts + first, count).data(), type,
                                   indices + first, count, bases + first);
  });
}

/// A stride of 0 stands for the size of a command.
const void* command_at(const void* start, size_t index, GLsizei stride, GLsizei words) {
  return static_cast<const char*>(start) + index * (stride != 0 ? stride : words * 4);
}

void multi_arrays_indirect(GLenum mode, const void* start, GLsizei draws, GLsizei stride) {
  run_many(draws, [&](size_t first, GLsizei count) {
    gl.MultiDrawArraysIndirect(mode, command_at(start, first, stride, 4), count, stride);
  });
}

void multi_elements_indirect(GLenum mode, GLenum type, const void* start, GLsizei draws,
                             GLsizei stride) {
  run_many(draws, [&](size_t first, GLsizei count) {
    gl.MultiDrawElementsIndirect(mode, type, command_at(start, first, stride, 5), count, stride);
  });
}

std::string_view text_of(const GLchar* text, GLsizei length) {
  if (text == nullptr) return {};
  return length < 0 ? std::string_view(text) : std::string_view(text, length);
}

void insert_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                    const GLchar* text) {
  gl.DebugMessageInsert(source, type, id, severity, length, text);
  device.see_message(text_of(text, length));
}

void push_group(GLenum source, GLuint id, GLsizei length, const GLchar* text) {
  gl.PushDebugGroup(source, id, length, text);
  device.enter_group(text_of(text, length));
}

void pop_group() {
  gl.PopDebugGroup();
  device.leave_group();
}

template <auto Next, auto Locate>
void bind_location(GLuint program, GLuint location, const GLchar* name) {
  relinks.note_binding(program, is_linked(program) ? (gl.*Locate)(program, name) : -1, location);
  (gl.*Next)(program, location, name);
}

template <auto Next, class... Rest>
void change_program(GLuint program, Rest... rest) {
  relinks.note_change(program);
  (gl.*Next)(program, rest...);
}

void link_program(GLuint program) {
  if (relinks.is_needless(program) && device.programs.is_current(program)) return;
  gl.LinkProgram(program);
  device.programs.note_link(program);
  ++layer::pulse().beats;
}

GLuint create_shader_program(GLenum type, GLsizei count, const GLchar* const* strings) {
  const GLuint program = gl.CreateShaderProgramv(type, count, strings);
  std::string source;
  for (const GLchar* text : std::span(strings, count)) source += text;
  device.programs.note_link(program, type, std::move(source));
  return program;
}

void bind_texture(GLenum target, GLuint texture) {
  gl.BindTexture(target, texture);
  device.context.note_texture(texture, target);
}

void create_textures(GLenum target, GLsizei count, GLuint* textures) {
  gl.CreateTextures(target, count, textures);
  for (const GLuint texture : std::span(textures, count))
    device.context.note_texture(texture, target);
}

template <class... Rest>
void make_view(GLuint texture, GLenum target, Rest... rest) {
  gl.TextureView(texture, target, rest...);
  device.context.note_texture(texture, target);
}

PFNEGLCREATECONTEXTPROC next_create_context;

/// RenderDoc asks EGL for an old version, and NVIDIA gives no more than is asked for.
EGLContext create_context(EGLDisplay display, EGLConfig config, EGLContext shared,
                          const EGLint* given) {
  std::vector<EGLint> attributes;
  for (const EGLint* pair = given; pair != nullptr && *pair != EGL_NONE; pair += 2) {
    if (*pair != EGL_CONTEXT_MAJOR_VERSION && *pair != EGL_CONTEXT_MINOR_VERSION)
      attributes.insert(attributes.end(), pair, pair + 2);
  }
  for (const EGLint version : {46, 45, 44, 43, 32, 31}) {
    std::vector<EGLint> all = attributes;
    all.insert(all.end(), {EGL_CONTEXT_MAJOR_VERSION, version / 10, EGL_CONTEXT_MINOR_VERSION,
                           version % 10, EGL_NONE});
    if (EGLContext context = next_create_context(display, config, shared, all.data()))
      return context;
  }
  return next_create_context(display, config, shared, given);
}

void* interpose(std::string_view name, void* real, void* (*find)(const char*)) {
#define SHADERPROBE_OWN(name, ...) \
  { "gl" #name, reinterpret_cast<void*>(static_cast<decltype(F::name)>(&__VA_ARGS__)) }
#define SHADERPROBE_DIRECT(name, count, instances) \
  SHADERPROBE_OWN(name, direct<&F::name, count, instances>)
#define SHADERPROBE_INDIRECT(name) SHADERPROBE_OWN(name, indirect<&F::name, false>)
  static const std::map<std::string_view, void*> own = {
      SHADERPROBE_DIRECT(DrawArrays, 2, kOneInstance),
      SHADERPROBE_DIRECT(DrawArraysInstanced, 2, 3),
      SHADERPROBE_DIRECT(DrawArraysInstancedBaseInstance, 2, 3),
      SHADERPROBE_DIRECT(DrawElements, 1, kOneInstance),
      SHADERPROBE_DIRECT(DrawElementsBaseVertex, 1, kOneInstance),
      SHADERPROBE_DIRECT(DrawElementsInstanced, 1, 4),
      SHADERPROBE_DIRECT(DrawElementsInstancedBaseInstance, 1, 4),
      SHADERPROBE_DIRECT(DrawElementsInstancedBaseVertex, 1, 4),
      SHADERPROBE_DIRECT(DrawElementsInstancedBaseVertexBaseInstance, 1, 4),
      SHADERPROBE_DIRECT(DrawRangeElements, 3, kOneInstance),
      SHADERPROBE_DIRECT(DrawRangeElementsBaseVertex, 3, kOneInstance),
      SHADERPROBE_INDIRECT(DrawArraysIndirect),
      SHADERPROBE_INDIRECT(DrawElementsIndirect),
      SHADERPROBE_INDIRECT(DrawTransformFeedback),
      SHADERPROBE_INDIRECT(DrawTransformFeedbackInstanced),
      SHADERPROBE_INDIRECT(DrawTransformFeedbackStream),
      SHADERPROBE_INDIRECT(DrawTransformFeedbackStreamInstanced),
      SHADERPROBE_INDIRECT(MultiDrawArraysIndirectCount),
      SHADERPROBE_INDIRECT(MultiDrawElementsIndirectCount),
      SHADERPROBE_OWN(MultiDrawArrays, multi_arrays),
      SHADERPROBE_OWN(MultiDrawArraysIndirect, multi_arrays_indirect),
      SHADERPROBE_OWN(MultiDrawElements, multi_elements),
      SHADERPROBE_OWN(MultiDrawElementsBaseVertex, multi_based),
      SHADERPROBE_OWN(MultiDrawElementsIndirect, multi_elements_indirect),
      SHADERPROBE_OWN(DispatchCompute, dispatch),
      SHADERPROBE_OWN(DispatchComputeIndirect, indirect<&F::DispatchComputeIndirect, true>),
      SHADERPROBE_OWN(DebugMessageInsert, insert_message),
      SHADERPROBE_OWN(PushDebugGroup, push_group),
      SHADERPROBE_OWN(PopDebugGroup, pop_group),
      SHADERPROBE_OWN(BindAttribLocation,
                      bind_location<&F::BindAttribLocation, &F::GetAttribLocation>),
      SHADERPROBE_OWN(BindFragDataLocation,
                      bind_location<&F::BindFragDataLocation, &F::GetFragDataLocation>),
      SHADERPROBE_OWN(BindFragDataLocationIndexed, change_program<&F::BindFragDataLocationIndexed>),
      SHADERPROBE_OWN(ProgramParameteri, change_program<&F::ProgramParameteri>),
      SHADERPROBE_OWN(TransformFeedbackVaryings, change_program<&F::TransformFeedbackVaryings>),
      SHADERPROBE_OWN(LinkProgram, link_program),
      SHADERPROBE_OWN(CreateShaderProgramv, create_shader_program),
      SHADERPROBE_OWN(BindTexture, bind_texture),
      SHADERPROBE_OWN(CreateTextures, create_textures),
      SHADERPROBE_OWN(TextureView, make_view),
  };
#undef SHADERPROBE_INDIRECT
#undef SHADERPROBE_DIRECT
#undef SHADERPROBE_OWN
  if (name == "eglCreateContext") {
    next_create_context = reinterpret_cast<PFNEGLCREATECONTEXTPROC>(real);
    return reinterpret_cast<void*>(&create_context);
  }
  const auto found = own.find(name);
  if (found == own.end() || find == nullptr) return real;
  if (gl.find == nullptr) gl.load(find);
  return found->second;
}

}  // namespace
}  // namespace shaderprobe::opengl

int shaderprobe_attach() {
  return shaderprobe::go_beneath_renderdoc(shaderprobe::opengl::interpose) ? 1 : 0;
}

int64_t shaderprobe_layer_call(int file, uint64_t size) {
  using namespace shaderprobe;
  return layer::exchange(file, size, [](layer::Decoder& request, layer::Encoder& reply) {
    opengl::device.answer(request, reply);
  });
}
