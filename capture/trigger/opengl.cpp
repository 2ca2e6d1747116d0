// The trigger for OpenGL. It is preloaded after RenderDoc, so it starts first and gets beneath it.

#include "capture/beneath.h"
#include "capture/trigger/trigger.h"

namespace shaderprobe::trigger {
namespace {

Timeline timeline{.can_present = true};

/// Stands in for one of the functions that present. `Which` tells apart those of one type.
template <int Which, class... Argument>
struct Present {
  static inline unsigned (*real)(Argument...);

  static unsigned call(Argument... argument) {
    Trigger& trigger = *Trigger::get();
    trigger.instance_created(true);
    trigger.after_present(timeline);
    const unsigned result = real(argument...);
    trigger.before_work(timeline);
    return result;
  }

  static void* in_place_of(void* function) {
    real = reinterpret_cast<decltype(real)>(function);
    return reinterpret_cast<void*>(&call);
  }
};

void* interpose(std::string_view name, void* real, void* (*)(const char*)) {
  if (name == "eglSwapBuffers") return Present<0, void*, void*>::in_place_of(real);
  // It returns nothing, and nobody reads what we make of that.
  if (name == "glXSwapBuffers") return Present<1, void*, uintptr_t>::in_place_of(real);
  if (name == "eglSwapBuffersWithDamageEXT")
    return Present<2, void*, void*, void*, int>::in_place_of(real);
  if (name == "eglSwapBuffersWithDamageKHR")
    return Present<3, void*, void*, void*, int>::in_place_of(real);
  return real;
}

[[maybe_unused]] const bool is_beneath =
    Trigger::get() != nullptr && go_beneath_renderdoc(interpose);

}  // namespace
}  // namespace shaderprobe::trigger
