#pragma once

#include "captures/gpu/gpu.h"
#include "tests/support/shaders.h"

namespace shaderprobe::test {

/// Submits a chosen number of draws, by which a test can tell what was captured. Making one
/// submits once, to clear its target.
class Painter {
 public:
  explicit Painter(gpu::Device& device)
      : pass_(device, {.colors = {gpu::Image(device, {})}}),
        pipeline_(pass_, {.vertex = {fullscreen_vertex_shader()}}) {}

  void submit(int draws) const {
    pass_.device().submit([&](VkCommandBuffer cmd) {
      pass_.run(cmd, [&] {
        for (int draw = 0; draw < draws; ++draw) pipeline_.draw(cmd, 3);
      });
    });
  }

 private:
  gpu::Pass pass_;
  gpu::Pipeline pipeline_;
};

}  // namespace shaderprobe::test
