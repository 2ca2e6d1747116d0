#include "replay/text/base64.h"

#include <resolv.h>

#include <algorithm>

namespace shaderprobe {

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(b64_ntop(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                       text.data(), text.size()));
  return text;
}

std::string from_base64(const std::string& text) {
  std::string bytes(text.size(), '\0');
  bytes.resize(std::max(
      b64_pton(text.c_str(), reinterpret_cast<unsigned char*>(bytes.data()), bytes.size()), 0));
  return bytes;
}

}  // namespace shaderprobe
