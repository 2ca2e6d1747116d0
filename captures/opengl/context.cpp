#include "captures/opengl/context.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <array>
#include <stdexcept>

namespace shaderprobe::gl {
namespace {

void check(bool succeeded, const char* action) {
  if (!succeeded)
    throw std::runtime_error(std::string("EGL could not ") + action + " (error " +
                             std::to_string(eglGetError()) + ")");
}

}  // namespace

Context::Context(bool is_es)
    : display_(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr)) {
  check(eglInitialize(display_, nullptr, nullptr) != 0, "start without a display");
  eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
  const std::array wanted = {EGL_SURFACE_TYPE,
                             EGL_PBUFFER_BIT,
                             EGL_RENDERABLE_TYPE,
                             is_es ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT,
                             EGL_RED_SIZE,
                             8,
                             EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  check(eglChooseConfig(display_, wanted.data(), &config, 1, &count) != 0 && count == 1,
        "find a configuration");
  const std::array version = {EGL_CONTEXT_MAJOR_VERSION, is_es ? 3 : 4, EGL_CONTEXT_MINOR_VERSION,
                              is_es ? 2 : 5, EGL_NONE};
  context_ = eglCreateContext(display_, config, EGL_NO_CONTEXT, version.data());
  check(context_ != nullptr, "create a context");
  const std::array size = {EGL_WIDTH, 4, EGL_HEIGHT, 4, EGL_NONE};
  surface_ = eglCreatePbufferSurface(display_, config, size.data());
  check(eglMakeCurrent(display_, surface_, surface_, context_) != 0, "make its context current");
  GLuint vertices = 0;
  glGenVertexArrays(1, &vertices);
  glBindVertexArray(vertices);
}

Context::~Context() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
  eglDestroySurface(display_, surface_);
}

GLuint make_program(const std::vector<Shader>& shaders) {
  const GLuint program = glCreateProgram();
  for (const auto& [type, strings] : shaders) {
    std::vector<const char*> starts;
    starts.reserve(strings.size());
    for (const std::string& text : strings) starts.push_back(text.c_str());
    const GLuint shader = glCreateShader(type);
    glShaderSource(shader, static_cast<GLsizei>(starts.size()), starts.data(), nullptr);
    glCompileShader(shader);
    GLint is_compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    std::array<char, 1024> log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    if (is_compiled != GL_TRUE) throw std::runtime_error(log.data());
    glAttachShader(program, shader);
  }
  return program;
}

GLuint link(GLuint program) {
  glLinkProgram(program);
  GLint is_linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
  std::array<char, 1024> log{};
  glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  if (is_linked != GL_TRUE) throw std::runtime_error(log.data());
  return program;
}

void draw_to_texture(GLenum format, GLsizei width, GLsizei height) {
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  for (const auto& [attachment, kind] : {std::pair<GLenum, GLenum>(GL_COLOR_ATTACHMENT0, format),
                                         {GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F}}) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, kind, width, height);
    glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture, 0);
  }
  glBindTexture(GL_TEXTURE_2D, 0);
  glViewport(0, 0, width, height);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

GLuint make_buffer(GLenum target, const void* bytes, size_t size) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(target, buffer);
  glBufferData(target, static_cast<GLsizeiptr>(size), bytes, GL_STATIC_DRAW);
  return buffer;
}

}  // namespace shaderprobe::gl
