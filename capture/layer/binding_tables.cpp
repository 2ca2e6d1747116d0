#include "capture/layer/binding_tables.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace shaderprobe::layer {
namespace {

constexpr uint32_t kCopierWorkgroup = 64;

/// As binding_tables.comp declares it. The handles follow, and then the copies.
struct CopyJob {
  struct Table {
    VkDeviceAddress original;
    uint32_t copy, stride, size, unused;
  };
  std::array<Table, 4> tables;
  uint32_t handle_size, handles_size;
};

Words copier_shader() {
  return {
#include "binding_tables.comp.inc"
  };
}

}  // namespace

TableCopy::TableCopy(const DeviceContext& device, const RecordBuffer& records,
                     const BuiltVariant& variant, const BindingTables& original)
    : vk_(device.vk), records_(records), tables_(original) {
  const VkDeviceSize alignment = device.limits.rays.shaderGroupBaseAlignment;
  const size_t handles_bytes = variant.groups.size() * 4;
  VkDeviceSize bytes = sizeof(CopyJob) + 2 * handles_bytes;
  VkDeviceSize end = bytes;
  for (const VkStridedDeviceAddressRegionKHR& table : original) {
    const VkDeviceSize size = table.deviceAddress != 0 ? table.size : 0;
    if (size / 4 / kCopierWorkgroup >= device.limits.maxComputeWorkGroupCount[0])
      throw std::runtime_error("its shader binding table is too large to copy");
    bytes += size + alignment;
  }
  buffer_ = {device, bytes,
             VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
             Placement::Upload};

  CopyJob job{.handle_size = device.limits.rays.shaderGroupHandleSize / 4,
              .handles_size = static_cast<uint32_t>(variant.groups.size())};
  for (size_t i = 0; i < tables_.size(); ++i) {
    VkStridedDeviceAddressRegionKHR& table = tables_[i];
    if (table.deviceAddress == 0 || table.size == 0) continue;
    const VkDeviceSize start = round_up(buffer_.address + end, alignment) - buffer_.address;
    // With a stride of 0, every index names the first record.
    job.tables[i] = {table.deviceAddress, static_cast<uint32_t>(start / 4),
                     static_cast<uint32_t>((table.stride != 0 ? table.stride : table.size) / 4),
                     static_cast<uint32_t>(table.size / 4)};
    longest_ = std::max(longest_, job.tables[i].size);
    table.deviceAddress = buffer_.address + start;
    end = start + table.size;
  }
  auto* to = static_cast<char*>(buffer_.mapped);
  std::memcpy(to, &job, sizeof job);
  std::memcpy(to + sizeof job, variant.original_groups.data(), handles_bytes);
  std::memcpy(to + sizeof job + handles_bytes, variant.groups.data(), handles_bytes);
  copier_.emplace(vk_, records, copier_shader(), buffer_.address);
}

void TableCopy::record(VkCommandBuffer commands) const {
  records_.barrier(commands);
  vk_.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, copier_->pipeline.get());
  vk_.CmdDispatch(commands, (longest_ + kCopierWorkgroup - 1) / kCopierWorkgroup, tables_.size(),
                  1);
  records_.barrier(commands);
}

}  // namespace shaderprobe::layer
