#include "capture/opengl/context.h"

#include <algorithm>
#include <set>

namespace shaderprobe::opengl {
namespace {

std::string text(const GLubyte* given) {
  return given != nullptr ? reinterpret_cast<const char*>(given) : "";
}

GLint attached(GLenum attachment, GLenum name) {
  GLint value = 0;
  gl.GetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment, name, &value);
  return value;
}

bool is_attached(GLenum attachment) {
  return attachment != GL_NONE &&
         attached(attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) != GL_NONE;
}

GLenum binding_of(GLenum target) {
  static const std::map<GLenum, GLenum> bindings = {
      {GL_TEXTURE_1D, GL_TEXTURE_BINDING_1D},
      {GL_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY},
      {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
      {GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE},
      {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY},
      {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
      {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
      {GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY},
      {GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE}};
  const auto found = bindings.find(target);
  return found != bindings.end() ? found->second : GL_TEXTURE_BINDING_2D;
}

void measure_renderbuffer(layer::Surface& target, GLuint name) {
  const GLint before = integer(GL_RENDERBUFFER_BINDING);
  gl.BindRenderbuffer(GL_RENDERBUFFER, name);
  GLint width = 0;
  GLint height = 0;
  gl.GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_WIDTH, &width);
  gl.GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_HEIGHT, &height);
  gl.BindRenderbuffer(GL_RENDERBUFFER, before);
  target.image = uint64_t{1} << 32 | name;
  target.width = width;
  target.height = height;
}

}  // namespace

void Functions::load(void* (*finder)(const char*)) {
  find = finder;
#define SHADERPROBE_LOAD(name) name = reinterpret_cast<decltype(name)>(find("gl" #name));
  SHADERPROBE_GL_FUNCTIONS(SHADERPROBE_LOAD)
#undef SHADERPROBE_LOAD
}

void forget_errors() {
  // A lost context never runs out of them.
  for (int i = 0; i < 16 && gl.GetError() != GL_NO_ERROR; ++i) {
  }
}

void check(const char* action) {
  if (const GLenum error = gl.GetError(); error != GL_NO_ERROR) {
    throw std::runtime_error(std::string("OpenGL could not ") + action + " (error " +
                             std::to_string(error) + ")");
  }
}

const layer::DeviceReport& Context::report() {
  if (!report_.name.empty()) return report_;
  if (gl.find == nullptr)
    throw std::runtime_error("RenderDoc has not loaded OpenGL through shaderprobe's hook");
  const std::string driver = text(gl.GetString(GL_VERSION));
  layer::Capabilities& caps = report_.caps;
  caps.is_es = driver.starts_with("OpenGL ES");
  caps.glsl_version = 100 * integer(GL_MAJOR_VERSION) + 10 * integer(GL_MINOR_VERSION);
  if (caps.glsl_version < (caps.is_es ? 310 : 430))
    throw std::runtime_error("probes need OpenGL 4.3 or OpenGL ES 3.1, and this is " + driver);
  std::set<std::string> extensions;
  for (GLint i = integer(GL_NUM_EXTENSIONS); i-- > 0;)
    extensions.insert(text(gl.GetStringi(GL_EXTENSIONS, i)));
  report_.name = text(gl.GetString(GL_RENDERER));
  report_.driver = driver;
  caps.is_cpu = report_.name.starts_with("llvmpipe") || report_.name.starts_with("softpipe");
  caps.subgroup_clock = extensions.contains("GL_ARB_shader_clock");
  caps.device_clock = extensions.contains("GL_EXT_shader_realtime_clock");
  caps.vertex_stores = integer(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS) > 0;
  caps.fragment_stores = integer(GL_MAX_FRAGMENT_SHADER_STORAGE_BLOCKS) > 0;
  caps.geometry = caps.glsl_version >= 320;
  caps.fine_derivatives = !caps.is_es && caps.glsl_version >= 450;

  const bool has_ballots =
      extensions.contains("GL_ARB_shader_ballot") && extensions.contains("GL_ARB_gpu_shader_int64");
  if (caps.fine_derivatives && has_ballots) caps.ballot_stages = ~0U;
  caps.timestamps = !caps.is_es || extensions.contains("GL_EXT_disjoint_timer_query");
  GLint64 bytes = 0;
  gl.GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &bytes);
  caps.max_buffer_words = static_cast<uint32_t>(std::min<GLint64>(bytes, INT32_MAX) / 4);
  has_clip_control_ =
      extensions.contains("GL_ARB_clip_control") || extensions.contains("GL_EXT_clip_control");
  if (caps.is_es && caps.timestamps) {
    gl.QueryCounter = reinterpret_cast<decltype(gl.QueryCounter)>(gl.find("glQueryCounterEXT"));
    gl.GetQueryObjectui64v =
        reinterpret_cast<decltype(gl.GetQueryObjectui64v)>(gl.find("glGetQueryObjectui64vEXT"));
  }
  return report_;
}

void Context::measure(layer::Surface& target, GLenum attachment) const {
  const GLuint name = attached(attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
  if (attached(attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_RENDERBUFFER)
    return measure_renderbuffer(target, name);
  const auto known = texture_targets_.find(name);
  const GLenum kind = known != texture_targets_.end() ? known->second : GL_TEXTURE_2D;
  const bool is_cube = kind == GL_TEXTURE_CUBE_MAP;
  const GLint level = attached(attachment, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL);
  const auto size = [&](GLenum side) {
    GLint value = 0;
    gl.GetTexLevelParameteriv(is_cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : kind, level, side, &value);
    return static_cast<uint32_t>(value);
  };
  const GLint before = integer(binding_of(kind));
  gl.BindTexture(kind, name);
  target.image = name;
  target.mip = level;
  target.width = size(GL_TEXTURE_WIDTH);
  target.height = kind == GL_TEXTURE_1D_ARRAY ? 1 : size(GL_TEXTURE_HEIGHT);
  target.layer = attached(attachment, is_cube ? GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE
                                              : GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER);
  if (report_.caps.geometry && attached(attachment, GL_FRAMEBUFFER_ATTACHMENT_LAYERED) != 0)
    target.layers = is_cube ? 6 : size(GL_TEXTURE_DEPTH);
  gl.BindTexture(kind, before);
}

/// RenderDoc stands a framebuffer object in for the window, so there always is one.
void Context::describe_draw(layer::Command& command) {
  std::vector<GLenum> attachments;
  for (GLint i = 0, count = integer(GL_MAX_DRAW_BUFFERS); i < count; ++i)
    attachments.push_back(integer(GL_DRAW_BUFFER0 + i));
  const auto colors = std::ssize(attachments);
  attachments.insert(attachments.end(), {GL_DEPTH_ATTACHMENT, GL_STENCIL_ATTACHMENT});
  layer::Surface& target = command.target;
  const auto first = std::ranges::find_if(attachments, is_attached);
  if (first != attachments.end()) {
    measure(target, *first);
  } else {
    for (const auto& [side, name] : {std::pair(&target.width, GL_FRAMEBUFFER_DEFAULT_WIDTH),
                                     {&target.height, GL_FRAMEBUFFER_DEFAULT_HEIGHT}})
      gl.GetFramebufferParameteriv(GL_DRAW_FRAMEBUFFER, name, reinterpret_cast<GLint*>(side));
  }
  target.width = std::max(target.width, 1U);
  target.height = std::max(target.height, 1U);
  target.is_bottom_up = !has_clip_control_ || integer(GL_CLIP_ORIGIN) == GL_LOWER_LEFT;
  const bool has_depth = is_attached(GL_DEPTH_ATTACHMENT);
  const bool has_stencil = is_attached(GL_STENCIL_ATTACHMENT);
  target.has_depth = has_depth || has_stencil;
  target.lacks_color = first - attachments.begin() >= colors;
  command.depth = {.test = has_depth && gl.IsEnabled(GL_DEPTH_TEST) != 0,
                   .write = integer(GL_DEPTH_WRITEMASK) != 0,
                   .stencil = has_stencil && gl.IsEnabled(GL_STENCIL_TEST) != 0,
                   .compare = static_cast<layer::Compare>(integer(GL_DEPTH_FUNC) - GL_NEVER)};
}

}  // namespace shaderprobe::opengl
