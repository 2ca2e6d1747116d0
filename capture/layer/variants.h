#pragma once

#include "capture/layer/pipelines.h"
#include "capture/layer/record_buffer.h"

namespace shaderprobe::layer {

class Device;

/// How a variant's probes reach their slot in the record buffer.
struct Route {
  enum class Kind : uint8_t {
    Set,               ///< A set of ours, with a dynamic offset.
    DescriptorBuffer,  ///< A set in a descriptor buffer of ours.
    PushData,          ///< With heaps: a set that is mapped to an address in the push data.
    Address,           ///< The address is built in, so all its commands share one slot.
  };
  Kind kind = Kind::Address;
  uint32_t set = kNoSet;
};

/// The last 8 of the 256 bytes of push data that every device has.
inline constexpr uint32_t kOwnPushData = 248;

struct BuiltVariant {
  Route route;
  /// The original's layout with our set added, so the program's sets and constants stay bound.
  Owned<VkPipelineLayout> layout;
  std::vector<Owned<VkPipeline>> libraries;
  /// Null for shader objects.
  Owned<VkPipeline> pipeline;
  /// One for each of the original's parts.
  std::vector<Owned<newer::Shader>> shaders;
  /// For rays: the handles of all shader groups.
  Words original_groups, groups;
};

/// Creates `original` again, with the swapped shaders. `slot` matters only if its address is built
/// in. Throws std::runtime_error.
BuiltVariant build_variant(Device& device, const PipelineRecord& original,
                           const std::vector<Swap>& swaps, Route route, uint32_t slot = 0);

/// Creates `original` again as it is, so that the driver keeps statistics of it.
BuiltVariant build_for_statistics(Device& device, const PipelineRecord& original);

/// A compute shader of our own. Its specialisation constants 0 and 1 hold `address`, and its
/// set 0 is the record buffer's.
struct OwnPipeline {
  OwnPipeline(const DeviceFunctions& vk, const RecordBuffer& buffer, const Words& shader,
              VkDeviceAddress address = 0);

  /// Runs one workgroup, and waits for it.
  void run(const DeviceFunctions& vk, RecordBuffer& buffer) const;

  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> pipeline;
};

/// Runs one workgroup of a compute shader and returns the buffer.
Words run_job(const DeviceFunctions& vk, RecordBuffer& buffer, const Job& job);

}  // namespace shaderprobe::layer
