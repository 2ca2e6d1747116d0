#pragma once

// What a ray tracing pipeline needs beside its shaders.

#include <array>

#include "captures/gpu/bindings.h"

namespace shaderprobe::gpu {

/// A triangle or a box. It is not opaque, and its any-hit shader runs once for each hit.
struct Shape {
  /// Three corners, or the lowest and the highest.
  std::vector<std::array<float, 3>> corners;
};

/// An acceleration structure in which each shape is an instance, with the hit group of its index.
Binding ray_scene(Device& device, const std::vector<Shape>& shapes);

/// For ray generation, misses, hits and callables.
using BindingTable = std::array<VkStridedDeviceAddressRegionKHR, 4>;
/// The pipeline's groups are in that order, and `counts` says how many there are of each.
BindingTable make_binding_table(Device& device, VkPipeline pipeline,
                                const std::array<size_t, 4>& counts);

}  // namespace shaderprobe::gpu
