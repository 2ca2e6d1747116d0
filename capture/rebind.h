#pragma once

#include <functional>
#include <string_view>

namespace shaderprobe {

/// Points functions that loaded programs and libraries import elsewhere, as preloading a library
/// would have. `wants` is given each one's file name, without its folder; that of the program is
/// empty. `substitute` gives a function's stand-in, or null. Returns how many it changed.
size_t rebind_imports(const std::function<bool(std::string_view)>& wants,
                      const std::function<void*(const char*)>& substitute);

}  // namespace shaderprobe
