#pragma once

#include <algorithm>
#include <span>

#include "capture/layer/live_control.h"
#include "capture/layer/pipelines.h"
#include "capture/layer/pushed_descriptors.h"

namespace shaderprobe::layer {

VkPipelineBindPoint bind_point_of(const Command& command);

/// What a command buffer has bound, and the draws and dispatches that it holds.
class Recording {
 public:
  struct SetBinding {
    VkPipelineLayout layout;
    uint32_t first;
    std::vector<VkDescriptorSet> sets;
    std::vector<uint32_t> offsets;
    /// If there are no `sets`: what has been pushed to set `first`.
    std::vector<PushedWrite> pushed;

    size_t end() const { return first + std::max<size_t>(sets.size(), 1); }
  };
  struct BindPoint {
    std::shared_ptr<const PipelineRecord> pipeline;
    /// The calls that still matter, oldest first.
    std::vector<SetBinding> bindings;
  };

  void bind(VkPipelineBindPoint point, std::shared_ptr<const PipelineRecord> pipeline);
  void bind(VkPipelineBindPoint point, SetBinding binding);
  const BindPoint& bound(VkPipelineBindPoint point) const { return points_.at(index_of(point)); }
  /// Binds the program's sets again if ours, bound with `layout` padded, has disturbed some of
  /// them.
  void restore_sets(const DeviceFunctions& vk, VkCommandBuffer commands, VkPipelineBindPoint point,
                    const LayoutRecord& layout) const;

  void begin_pass(std::vector<Target> subpasses);
  void next_subpass() { ++subpass_; }
  Target target() const { return subpass_ < subpasses_.size() ? subpasses_[subpass_] : Target{}; }
  /// Adds a command, with the pipeline and the state that it runs with.
  const Command& add(Command command);
  void execute(const Recording& secondary);

  void begin_label(std::string_view name);
  void end_label();
  /// RenderDoc draws a pattern into multisampled images whose contents a pass has discarded.
  bool in_renderdoc_work() const { return renderdoc_depth_ > 0; }

  DepthState depth;
  std::vector<Command> commands;
  /// The pipelines of those commands, by id.
  std::map<uint32_t, std::shared_ptr<const PipelineRecord>> pipelines;
  /// In a live run: its commands and labels, and the slots that it has been given.
  std::vector<Item> items;
  std::vector<uint32_t> slots;

 private:
  static size_t index_of(VkPipelineBindPoint point) {
    return point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR ? 2 : point;
  }

  std::array<BindPoint, 3> points_;
  std::vector<Target> subpasses_;
  size_t subpass_ = 0;
  uint32_t renderdoc_depth_ = 0;
};

}  // namespace shaderprobe::layer
