#include "capture/layer/queries.h"

#include <algorithm>
#include "capture/layer/quirks.h"

namespace shaderprobe::layer {

std::optional<uint32_t> Queries::Pool::first_query(const Command& command) const {
  const auto found = std::ranges::lower_bound(commands, command.recorded);
  if (found == commands.end() || *found != command.recorded) return std::nullopt;
  return static_cast<uint32_t>(found - commands.begin()) * per_command;
}

Queries::Queries(const DeviceContext& device, RecordBuffer& buffer, const ReplayPlan& plan,
                 uint32_t stride)
    : device_(device),
      stride_(stride),
      timestamps_(create(VK_QUERY_TYPE_TIMESTAMP,
                         device.report.caps.timestamps ? plan.timed : std::vector<uint32_t>(),
                         3 * stride)),
      samples_(create(VK_QUERY_TYPE_OCCLUSION, plan.counted, stride)) {
  if (timestamps_.size + samples_.size == 0) return;
  buffer.submit([&](VkCommandBuffer commands) {
    for (const Pool* pool : {&timestamps_, &samples_}) {
      if (pool->size != 0) device.vk.CmdResetQueryPool(commands, pool->handle.get(), 0, pool->size);
    }
  });
}

Queries::Pool Queries::create(VkQueryType type, std::vector<uint32_t> commands,
                              uint32_t per_command) const {
  Pool pool{std::move(commands), per_command};
  pool.size = static_cast<uint32_t>(pool.commands.size()) * per_command;
  if (pool.size == 0) return pool;
  const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, type,
                                   pool.size};
  const DeviceFunctions& vk = device_.vk;
  pool.handle = {vk.handle, vk.CreateQueryPool, vk.DestroyQueryPool, info, "create a query pool"};
  return pool;
}

/// Both of a command's stamps wait for all earlier work, so the draw before it is not counted.
void Queries::stamp(VkCommandBuffer commands, uint32_t query) const {
  device_.vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                               timestamps_.handle.get(), query);
}

void Queries::begin(VkCommandBuffer commands, const Command& command) const {
  if (const auto query = timestamps_.first_query(command)) {
    stamp(commands, *query);
    // Lavapipe stamps each tile as it gets there, and reports the last. It also starts over after
    // each stamp, so a spare one makes the first come before all of the draw's tiles.
    if (quirks_of(device_.report.caps).timestamps_by_tile) stamp(commands, *query + 2 * stride_);
  }
  // Only one occlusion query can be open at a time.
  if (const auto query = samples_.first_query(command); query && !command.is_counted) {
    device_.vk.CmdBeginQuery(commands, samples_.handle.get(), *query, 0);
  }
}

void Queries::end(VkCommandBuffer commands, const Command& command) const {
  if (const auto query = samples_.first_query(command); query && !command.is_counted) {
    device_.vk.CmdEndQuery(commands, samples_.handle.get(), *query);
  }
  if (const auto query = timestamps_.first_query(command)) stamp(commands, *query + stride_);
}

std::vector<std::array<uint64_t, 2>> Queries::results(const Pool& pool) const {
  std::vector<std::array<uint64_t, 2>> values(pool.size);
  if (values.empty()) return values;
  check(device_.vk.GetQueryPoolResults(
            device_.vk.handle, pool.handle.get(), 0, pool.size, values.size() * sizeof values[0],
            values.data(), sizeof values[0],
            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
        "read the queries");
  return values;
}

void Queries::read(std::vector<Command>& commands) const {
  const auto stamps = results(timestamps_);
  const auto samples = results(samples_);
  for (Command& command : commands) {
    if (const auto query = timestamps_.first_query(command)) {
      const auto& [start, has_start] = stamps[*query];
      const auto& [end, has_end] = stamps[*query + stride_];
      if (has_start != 0 && has_end != 0 && end >= start) {
        command.nanoseconds = static_cast<double>(end - start) * device_.limits.timestampPeriod;
      }
    }
    const auto query = samples_.first_query(command);
    for (uint32_t view = 0; query && view < stride_; ++view) {
      const auto& [count, has_count] = samples[*query + view];
      if (has_count == 0) continue;
      command.samples_passed =
          std::max<int64_t>(command.samples_passed, static_cast<int64_t>(count));
    }
  }
}

}  // namespace shaderprobe::layer
