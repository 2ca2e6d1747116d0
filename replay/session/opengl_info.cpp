#include "replay/session/opengl_info.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <dlfcn.h>

#include <array>

namespace shaderprobe {
namespace {

/// EGL is loaded only here, as a machine that replays Vulkan may lack it.
class Egl {
 public:
  Egl() {
    if (void* library = dlopen("libEGL.so.1", RTLD_NOW))
      find_ = reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(dlsym(library, "eglGetProcAddress"));
    if (find_ == nullptr) return;
    const auto start = get<PFNEGLINITIALIZEPROC>("eglInitialize");
    display_ = get<PFNEGLGETDISPLAYPROC>("eglGetDisplay")(EGL_DEFAULT_DISPLAY);
    if (start(display_, nullptr, nullptr) == EGL_TRUE) return;
    display_ = get<PFNEGLGETPLATFORMDISPLAYPROC>("eglGetPlatformDisplay")(
        EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (start(display_, nullptr, nullptr) == EGL_FALSE) display_ = EGL_NO_DISPLAY;
  }

  OpenGlInfo describe(bool is_es) const {
    OpenGlInfo info{is_es ? "OpenGL ES" : "OpenGL"};
    if (find_ == nullptr) return {.api = info.api, .problem = "there is no EGL; install libegl1"};
    if (display_ == EGL_NO_DISPLAY) return {.api = info.api, .problem = "EGL finds no driver"};
    get<PFNEGLBINDAPIPROC>("eglBindAPI")(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    const std::array<EGLint, 5> oldest = {EGL_CONTEXT_MAJOR_VERSION, is_es ? 3 : 4,
                                          EGL_CONTEXT_MINOR_VERSION, is_es ? 1 : 3, EGL_NONE};
    EGLContext context = get<PFNEGLCREATECONTEXTPROC>("eglCreateContext")(
        display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, oldest.data());
    const auto use = get<PFNEGLMAKECURRENTPROC>("eglMakeCurrent");
    if (context == EGL_NO_CONTEXT || use(display_, nullptr, nullptr, context) == EGL_FALSE) {
      info.problem = is_es ? "probes need version 3.1" : "probes need version 4.3";
      return info;
    }
    read_context(info);
    use(display_, nullptr, nullptr, EGL_NO_CONTEXT);
    get<PFNEGLDESTROYCONTEXTPROC>("eglDestroyContext")(display_, context);
    return info;
  }

 private:
  template <class Function>
  Function get(const char* name) const {
    return reinterpret_cast<Function>(find_(name));
  }

  void read_context(OpenGlInfo& info) const {
    const auto text = [](const GLubyte* given) -> std::string {
      return given != nullptr ? reinterpret_cast<const char*>(given) : "";
    };
    info.renderer = text(get<PFNGLGETSTRINGPROC>("glGetString")(GL_RENDERER));
    info.version = text(get<PFNGLGETSTRINGPROC>("glGetString")(GL_VERSION));
    GLint count = 0;
    get<PFNGLGETINTEGERVPROC>("glGetIntegerv")(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; i < count; ++i) {
      const std::string name = text(get<PFNGLGETSTRINGIPROC>("glGetStringi")(GL_EXTENSIONS, i));
      info.has_clock |= name == "GL_ARB_shader_clock" || name == "GL_EXT_shader_realtime_clock";
    }
  }

  PFNEGLGETPROCADDRESSPROC find_ = nullptr;
  EGLDisplay display_ = EGL_NO_DISPLAY;
};

}  // namespace

std::vector<OpenGlInfo> query_opengl() {
  const Egl egl;
  return {egl.describe(false), egl.describe(true)};
}

}  // namespace shaderprobe
