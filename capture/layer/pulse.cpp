#include "capture/layer/pulse.h"

#include <sys/mman.h>

#include <cstdlib>

namespace shaderprobe::layer {

Pulse& pulse() {
  static Pulse unread;
  static void* const shared = [] {
    const char* file = std::getenv(kPulseVariable);
    if (file == nullptr) return MAP_FAILED;
    return mmap(nullptr, sizeof(Pulse), PROT_READ | PROT_WRITE, MAP_SHARED,
                static_cast<int>(std::strtol(file, nullptr, 10)), 0);
  }();
  return shared == MAP_FAILED ? unread : *static_cast<Pulse*>(shared);
}

}  // namespace shaderprobe::layer
