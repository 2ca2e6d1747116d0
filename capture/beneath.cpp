#include "capture/beneath.h"

#include <dlfcn.h>

#include "capture/rebind.h"

namespace shaderprobe {
namespace {

using Finder = void* (*)(const char*);

Interposer own_interposer;
Finder egl_finder, glx_finder;

template <Finder* Real>
void* find_function(const char* name) {
  void* real = (*Real)(name);
  return real != nullptr ? own_interposer(name, real, *Real) : nullptr;
}

template <Finder* Real>
void* stand_in_for(void* finder) {
  *Real = reinterpret_cast<Finder>(finder);
  return reinterpret_cast<void*>(&find_function<Real>);
}

/// RTLD_NEXT now means after us. We are loaded after RenderDoc, so that still skips its own.
void* find_symbol(void* library, const char* name) {
  void* real = dlsym(library, name);
  const std::string_view wanted = name;
  if (real == nullptr) return nullptr;
  if (wanted == "eglGetProcAddress") return stand_in_for<&egl_finder>(real);
  if (wanted.starts_with("glXGetProcAddress")) return stand_in_for<&glx_finder>(real);
  return own_interposer(name, real, nullptr);
}

}  // namespace

bool go_beneath_renderdoc(Interposer interposer) {
  own_interposer = interposer;
  return rebind_imports([](std::string_view file) { return file.starts_with("librenderdoc.so"); },
                        [](const char* name) {
                          return name == std::string_view("dlsym")
                                     ? reinterpret_cast<void*>(&find_symbol)
                                     : nullptr;
                        }) != 0;
}

}  // namespace shaderprobe
