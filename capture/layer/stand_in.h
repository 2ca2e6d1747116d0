#pragma once

#include "capture/layer/binding_tables.h"
#include "capture/layer/recording.h"

namespace shaderprobe::layer {

/// Records the commands that put a variant in the place of what the program has bound, and that
/// put the program's state back. Only commands that we know ever run with a variant.
class StandIn {
 public:
  StandIn(Device& device, VkCommandBuffer commands, Recording& recording, VkPipelineBindPoint point,
          const BuiltVariant& variant);

  /// `tables`, if given, become the variant's. Throws std::runtime_error before recording anything.
  void bind(BindingTables* tables = nullptr);
  /// Points the probes to the slot at that offset in the record buffer.
  void select(uint32_t slot);
  void restore();

 private:
  void copy_tables(BindingTables& tables);
  void bind_original(VkPipelineBindPoint point, const PipelineRecord& original) const;
  void bind_shaders(const PipelineRecord& original, bool probed) const;

  Device& device_;
  const DeviceFunctions& vk_;
  VkCommandBuffer commands_;
  Recording& recording_;
  VkPipelineBindPoint point_;
  const BuiltVariant& variant_;
  PipelinePointer original_;
};

}  // namespace shaderprobe::layer
