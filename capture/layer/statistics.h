#pragma once

#include "capture/layer/variants.h"

namespace shaderprobe::layer {

/// From VK_KHR_pipeline_executable_properties, which knows no shader objects. Throws
/// std::runtime_error.
std::vector<Statistic> statistics_of(Device& device, const PipelineRecord& original);

}  // namespace shaderprobe::layer
