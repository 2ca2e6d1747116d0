#pragma once

#include <map>

#include "capture/layer/variants.h"

namespace shaderprobe::layer {

/// The variants that a replay's plans have asked for.
class VariantCache {
 public:
  explicit VariantCache(Device& device) : device_(device) {}

  /// Tells it of a pipeline that a later plan may probe.
  void note(const PipelinePointer& original) { originals_.try_emplace(original->serial, original); }
  /// Null if it is gone. The serial may be from before a crash, and stand for another pipeline now.
  PipelinePointer original(PipelineName name) const;
  /// Builds what the plan lacks on all cores. What fails or is left out is up to get().
  void prepare(const ReplayPlan& plan);
  /// Throws std::runtime_error.
  const BuiltVariant& get(const PipelineRecord& original, const Variant& variant);
  /// How many were built since the last call.
  uint32_t take_count() { return std::exchange(count_, 0); }
  void clear() { built_.clear(); }

 private:
  /// The pipeline's serial, the variant's key, and the buffer's address if it is built in.
  using Key = std::tuple<uint64_t, uint64_t, VkDeviceAddress>;

  Key key_of(const PipelineRecord& original, const Variant& variant) const;
  BuiltVariant build(const PipelineRecord& original, const Variant& variant) const;

  Device& device_;
  std::unordered_map<uint64_t, std::weak_ptr<const PipelineRecord>> originals_;
  std::map<Key, BuiltVariant> built_;
  uint32_t count_ = 0;
};

}  // namespace shaderprobe::layer
