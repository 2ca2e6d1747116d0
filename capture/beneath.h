#pragma once

#include <string_view>

namespace shaderprobe {

/// Is given each function that RenderDoc looks up in the OpenGL driver, and returns it or a
/// stand-in. `find` looks up others, and is null for those that come before any OpenGL function.
using Interposer = void* (*)(std::string_view name, void* real, void* (*find)(const char*));

/// Gets between RenderDoc and the driver, for all that RenderDoc has not looked up yet. A preloaded
/// library would not do, as RenderDoc asks the driver's own library. False if it is not loaded.
bool go_beneath_renderdoc(Interposer interposer);

}  // namespace shaderprobe
