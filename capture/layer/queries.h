#pragma once

#include <optional>

#include "capture/layer/record_buffer.h"

namespace shaderprobe::layer {

/// Timestamps and occlusion queries around the commands of one replay.
class Queries {
 public:
  /// In a multiview pass each query takes up to `stride` slots.
  Queries(const DeviceContext& device, RecordBuffer& buffer, const ReplayPlan& plan,
          uint32_t stride);

  void begin(VkCommandBuffer commands, const Command& command) const;
  void end(VkCommandBuffer commands, const Command& command) const;
  /// Fills in what was measured. The device must be idle.
  void read(std::vector<Command>& commands) const;

 private:
  /// `per_command` queries for each of some commands.
  struct Pool {
    std::vector<uint32_t> commands;
    uint32_t per_command;
    uint32_t size = 0;
    Owned<VkQueryPool> handle;

    std::optional<uint32_t> first_query(const Command& command) const;
  };

  Pool create(VkQueryType type, std::vector<uint32_t> commands, uint32_t per_command) const;
  /// A value and whether it is there, for each query.
  std::vector<std::array<uint64_t, 2>> results(const Pool& pool) const;
  void stamp(VkCommandBuffer commands, uint32_t query) const;

  const DeviceContext& device_;
  uint32_t stride_;
  Pool timestamps_, samples_;
};

}  // namespace shaderprobe::layer
