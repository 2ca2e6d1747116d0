#pragma once

#include <string>

namespace shaderprobe {

std::string to_base64(std::string_view bytes);
/// Empty if `text` is not Base64.
std::string from_base64(const std::string& text);

}  // namespace shaderprobe
