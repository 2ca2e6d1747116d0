#pragma once

// A small headless Vulkan library for samples, tests and benchmarks.
//
//   gpu::Device device;
//   gpu::Image target(device, {.width = 8, .height = 8});
//   gpu::Pass pass(device, {.colors = {target}});
//   gpu::Pipeline pipeline(pass, {.vertex = {vertex_words}, .fragment = {fragment_words}});
//   device.submit([&](VkCommandBuffer cmd) {
//     pass.run(cmd, [&] { pipeline.draw(cmd, 3); });
//   });
//   std::vector<uint8_t> pixels = target.read<uint8_t>();
//
// The device owns every Vulkan object. Buffers, images, passes and pipelines are handles that can
// be copied freely and last as long as it does. Failures throw std::runtime_error.

#include "captures/gpu/buffer.h"
#include "captures/gpu/commands.h"
#include "captures/gpu/device.h"
#include "captures/gpu/image.h"
#include "captures/gpu/pass.h"
#include "captures/gpu/pipeline.h"
