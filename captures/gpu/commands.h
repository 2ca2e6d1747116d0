#pragma once

#include <volk.h>

namespace shaderprobe::gpu {

/// Makes all earlier writes visible to all later commands and to the host. Not inside a pass.
void barrier(VkCommandBuffer cmd);

/// A named region in a debugger's list of events.
class Marker {
 public:
  Marker(VkCommandBuffer cmd, const char* name);
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;
  ~Marker();

 private:
  VkCommandBuffer cmd_;
};

}  // namespace shaderprobe::gpu
