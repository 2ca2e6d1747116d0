#pragma once

#include "capture/layer/device.h"

namespace shaderprobe::layer {

/// Has the next layer create one pipeline.
template <class Info>
using PipelineMaker = std::function<VkResult(const Info&, VkPipeline*)>;

/// Creates a running program's graphics, compute or ray tracing pipelines, with the shaders that
/// shaderprobe gives for them. The caller does not hold the device's mutex.
template <class Info>
VkResult create_probed_pipelines(Device& device, std::span<const Info> infos, VkPipeline* pipelines,
                                 const PipelineMaker<Info>& make);

}  // namespace shaderprobe::layer
