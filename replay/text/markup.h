#pragma once

#include <string>
#include <string_view>

namespace shaderprobe {

/// For XML and HTML, in text and in attributes.
std::string escaped(std::string_view text);

}  // namespace shaderprobe
