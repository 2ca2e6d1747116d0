#pragma once

#include <array>

#include "capture/layer/variants.h"

namespace shaderprobe::layer {

/// Those of ray generation, miss, hit and callable shaders.
using BindingTables = std::array<VkStridedDeviceAddressRegionKHR, 4>;

/// A launch's binding tables name the shaders of the program's own pipeline, so a variant needs
/// others. The program may write them at any time up to the launch, so the GPU makes the copy.
class TableCopy {
 public:
  /// Throws std::runtime_error.
  TableCopy(const DeviceContext& device, const RecordBuffer& records, const BuiltVariant& variant,
            const BindingTables& original);

  /// Leaves a compute pipeline of ours bound.
  void record(VkCommandBuffer commands) const;
  const BindingTables& tables() const { return tables_; }

 private:
  const DeviceFunctions& vk_;
  const RecordBuffer& records_;
  BindingTables tables_;
  uint32_t longest_ = 0;  ///< In words.
  GpuBuffer buffer_;
  std::optional<OwnPipeline> copier_;
};

}  // namespace shaderprobe::layer
