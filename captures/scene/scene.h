#pragma once

#include "captures/gpu/gpu.h"
#include "captures/scene/shaders.h"

namespace shaderprobe::scene {

/// A fjord at sunset: a compute step, a pass of three draws, and tone mapping.
class Scene {
 public:
  Scene(gpu::Device& device, const Shaders& shaders, uint32_t width, uint32_t height,
        bool overcast);

  void record(VkCommandBuffer cmd) const;
  /// 8-bit RGBA.
  const gpu::Image& picture() const { return picture_; }

 private:
  void record_world(VkCommandBuffer cmd) const;

  gpu::Image height_map_;
  gpu::Image radiance_;
  gpu::Image depth_;
  gpu::Image picture_;
  gpu::Pass world_pass_;
  gpu::Pass display_pass_;
  std::vector<gpu::Binding> ground_bindings_;
  gpu::Pipeline heights_;
  gpu::Pipeline terrain_;
  gpu::Pipeline sky_;
  gpu::Pipeline water_;
  gpu::Pipeline tone_map_;
};

}  // namespace shaderprobe::scene
