#pragma once

#include <span>

#include "capture/layer/pipelines.h"

namespace shaderprobe::layer {

/// What a command buffer has bound, and the draws and dispatches that it holds.
class Recording {
 public:
  struct SetBinding {
    VkPipelineLayout layout;
    uint32_t first;
    std::vector<VkDescriptorSet> sets;
    std::vector<uint32_t> offsets;
  };
  struct BindPoint {
    std::shared_ptr<const PipelineRecord> pipeline;
    /// The calls that still matter, oldest first.
    std::vector<SetBinding> bindings;
  };

  void bind(VkPipelineBindPoint point, std::shared_ptr<const PipelineRecord> pipeline);
  void bind(VkPipelineBindPoint point, SetBinding binding);
  const BindPoint& bound(bool compute) const { return points_[compute ? 1 : 0]; }

  void begin_pass(std::vector<Target> subpasses);
  void next_subpass() { ++subpass_; }
  Target target() const { return subpass_ < subpasses_.size() ? subpasses_[subpass_] : Target{}; }
  void execute(const Recording& secondary);

  void begin_label(std::string_view name);
  void end_label();
  /// RenderDoc draws a pattern into multisampled images whose contents a pass has discarded.
  bool in_renderdoc_work() const { return renderdoc_depth_ > 0; }

  DepthState depth;
  std::vector<Command> commands;

 private:
  std::array<BindPoint, 2> points_;
  std::vector<Target> subpasses_;
  size_t subpass_ = 0;
  uint32_t renderdoc_depth_ = 0;
};

}  // namespace shaderprobe::layer
