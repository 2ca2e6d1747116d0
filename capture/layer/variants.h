#pragma once

#include "capture/layer/pipelines.h"
#include "capture/layer/record_buffer.h"

namespace shaderprobe::layer {

struct BuiltVariant {
  /// The original's layout with our set added, so the program's sets and constants stay bound.
  Owned<VkPipelineLayout> layout;
  std::vector<Owned<VkPipeline>> libraries;
  Owned<VkPipeline> pipeline;
};

/// Creates `original` again, with the variant's shaders. Where no set is free, they are told the
/// record buffer's address. Throws std::runtime_error.
BuiltVariant build_variant(const DeviceFunctions& vk, const Pipelines& pipelines,
                           const RecordBuffer& buffer, const PipelineRecord& original,
                           const Variant& variant);

/// Runs one workgroup of a compute shader and returns the buffer.
Words run_job(const DeviceFunctions& vk, RecordBuffer& buffer, const Job& job);

}  // namespace shaderprobe::layer
