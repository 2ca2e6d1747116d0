#include "replay/session/resources.h"

#include <set>

namespace shaderprobe {

bool may_write(const Resource::Use& use) {
  static const std::set<std::string_view> writes = {
      "ColorTarget", "DepthStencilTarget", "Clear",   "Copy",     "CopyDst",
      "Resolve",     "ResolveDst",         "GenMips", "CPUWrite", "StreamOut"};
  return writes.contains(use.usage) || use.usage.ends_with("RWResource");
}

}  // namespace shaderprobe
