#pragma once

#include <array>
#include <map>

#include "capture/layer/gpu_buffer.h"
#include "capture/layer/live_control.h"
#include "capture/layer/pipelines.h"
#include "capture/layer/pushed_descriptors.h"

namespace shaderprobe::layer {

struct BuiltVariant;

VkPipelineBindPoint bind_point_of(const Command& command);
std::vector<VkPipelineBindPoint> bind_points_of(VkShaderStageFlags stages);

/// What a command buffer has bound, and the draws and dispatches that it holds.
class Recording {
 public:
  /// One call that gave descriptors to some sets.
  struct SetBinding {
    VkPipelineLayout layout;
    uint32_t first;
    uint32_t count = 1;
    /// Makes the call again. Empty for a push.
    std::function<void()> repeat;
    std::vector<PushedWrite> pushed;
    bool points_into_buffers = false;

    size_t end() const { return first + count; }
  };

  struct BindPoint {
    /// At most one of these two is set.
    PipelinePointer pipeline;
    std::map<VkShaderStageFlagBits, PipelinePointer> shaders;
    /// The calls that still matter, oldest first.
    std::vector<SetBinding> bindings;
  };

  /// The variant that stays bound for as long as transform feedback is on.
  struct Held {
    const BuiltVariant* variant = nullptr;
    std::shared_ptr<const PipelineReport> report;
  };

  void bind(VkPipelineBindPoint point, PipelinePointer pipeline);
  void bind(VkShaderStageFlagBits stage, PipelinePointer shader);
  void bind(VkPipelineBindPoint point, SetBinding binding);
  /// Offsets into the descriptor buffers that were bound before are void.
  void bind_descriptor_buffers();
  /// Binding heaps, or pushing data, voids all other descriptors.
  void use_heaps();
  /// The pipeline, or the shader objects together. Null if there is neither.
  PipelinePointer bound(VkPipelineBindPoint point, Pipelines& known) const;
  /// Binds the program's sets again if ours, bound behind `own_sets` of its own, has disturbed any.
  void restore_sets(const DeviceFunctions& vk, VkCommandBuffer commands, VkPipelineBindPoint point,
                    size_t own_sets) const;

  void begin_pass(std::vector<Surface> subpasses);
  void next_subpass() { ++subpass_; }
  Surface target() const { return subpass_ < subpasses_.size() ? subpasses_[subpass_] : Surface{}; }

  /// Fills in the pipeline and the state that the command would run with now.
  Command describe(Command command, const PipelineRecord* pipeline) const;
  void add(const Command& command, const std::shared_ptr<const PipelineReport>& pipeline);
  void execute(const Recording& secondary);

  void begin_label(std::string_view name);
  void end_label();
  /// RenderDoc draws a pattern into multisampled images whose contents a pass has discarded.
  bool in_renderdoc_work() const { return renderdoc_depth_ > 0; }

  DrawState state;
  std::optional<uint32_t> ray_stack_size;
  /// An occlusion query is open.
  bool counts_samples = false;
  bool is_conditional = false;
  /// Set while transform feedback is on.
  std::optional<Held> feedback;
  /// If not empty, why no variant can be bound in the rest of this command buffer.
  std::string problem;

  /// Binding sets would void the heaps and the push data, and the other way round.
  bool uses_heaps = false;
  size_t push_data_end = 0;
  bool has_descriptor_buffers = false;
  /// The index at which our own is bound.
  std::optional<uint32_t> own_descriptor_buffer;

  std::vector<Command> commands;
  /// The pipelines of those commands, by id.
  std::map<uint64_t, std::shared_ptr<const PipelineReport>> pipelines;
  /// Objects of ours that its commands use.
  std::vector<std::shared_ptr<void>> kept;

  /// In a live run: its commands and labels, and the slots that it has been given.
  std::vector<Item> items;
  std::vector<uint32_t> slots;

 private:
  static size_t index_of(VkPipelineBindPoint point) {
    return point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR ? 2 : point;
  }

  std::array<BindPoint, 3> points_;
  std::vector<Surface> subpasses_;
  size_t subpass_ = 0;
  uint32_t renderdoc_depth_ = 0;
};

}  // namespace shaderprobe::layer
