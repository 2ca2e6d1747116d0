#include "capture/layer/recording.h"
#include "capture/layer/stages.h"

#include <algorithm>

namespace shaderprobe::layer {

VkPipelineBindPoint bind_point_of(const Command& command) {
  if (command.traces_rays) return VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
  return command.is_dispatch ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
}

std::vector<VkPipelineBindPoint> bind_points_of(VkShaderStageFlags stages) {
  std::vector<VkPipelineBindPoint> points;
  for (size_t i = 0; i < kStageBits.size(); ++i) {
    const auto stage = static_cast<Stage>(i);
    const VkPipelineBindPoint point =
        bind_point_of({.is_dispatch = stage == Stage::Compute, .traces_rays = traces_rays(stage)});
    if ((stages & kStageBits[i]) != 0 && std::ranges::count(points, point) == 0)
      points.push_back(point);
  }
  return points;
}

void Recording::bind(VkPipelineBindPoint point, PipelinePointer pipeline) {
  if (index_of(point) >= points_.size()) return;
  if (pipeline) state.update(pipeline->state);
  points_[index_of(point)].shaders.clear();
  points_[index_of(point)].pipeline = std::move(pipeline);
}

void Recording::bind(VkShaderStageFlagBits stage, PipelinePointer shader) {
  BindPoint& point =
      points_[index_of(bind_point_of({.is_dispatch = stage == VK_SHADER_STAGE_COMPUTE_BIT}))];
  point.pipeline = nullptr;
  point.shaders.erase(stage);
  if (shader) point.shaders[stage] = std::move(shader);
}

PipelinePointer Recording::bound(VkPipelineBindPoint point, Pipelines& known) const {
  const BindPoint& at = points_.at(index_of(point));
  if (at.shaders.empty()) return at.pipeline;
  std::vector<PipelinePointer> shaders;
  for (const auto& [stage, shader] : at.shaders) shaders.push_back(shader);
  return known.combine(shaders);
}

void Recording::bind_descriptor_buffers() {
  has_descriptor_buffers = true;
  uses_heaps = false;
  for (BindPoint& point : points_)
    std::erase_if(point.bindings, std::mem_fn(&SetBinding::points_into_buffers));
}

void Recording::use_heaps() {
  uses_heaps = true;
  has_descriptor_buffers = false;
  own_descriptor_buffer.reset();
  for (BindPoint& point : points_) point.bindings.clear();
}

void Recording::bind(VkPipelineBindPoint point, SetBinding binding) {
  if (index_of(point) >= points_.size()) return;
  if (binding.layout == VK_NULL_HANDLE) problem = "the program has bound sets without a layout";
  uses_heaps = false;
  std::vector<SetBinding>& bindings = points_[index_of(point)].bindings;
  std::erase_if(bindings, [&](SetBinding& old) {
    if (old.first < binding.first || old.end() > binding.end()) return false;
    if (old.repeat || binding.repeat) return true;
    // Pushes add up, so an earlier one still matters for what this one does not write.
    std::erase_if(old.pushed, [&](const PushedWrite& earlier) {
      return std::ranges::any_of(binding.pushed, [&](const PushedWrite& later) {
        return later.binding == earlier.binding && later.element == earlier.element &&
               later.count >= earlier.count;
      });
    });
    return old.pushed.empty();
  });
  bindings.push_back(std::move(binding));
}

void Recording::restore_sets(const DeviceFunctions& vk, VkCommandBuffer commands,
                             VkPipelineBindPoint point, size_t own_sets) const {
  // Those that are bound above this pipeline's own are for a later one.
  const auto is_higher = [&](const SetBinding& binding) { return binding.end() > own_sets; };
  const std::vector<SetBinding>& bindings = points_.at(index_of(point)).bindings;
  if (std::ranges::none_of(bindings, is_higher)) return;
  for (const SetBinding& binding : bindings) {
    binding.repeat ? binding.repeat()
                   : push_again(vk, commands, point, binding.layout, binding.first, binding.pushed);
  }
}

void Recording::begin_pass(std::vector<Surface> subpasses) {
  subpasses_ = std::move(subpasses);
  subpass_ = 0;
}

Command Recording::describe(Command command, const PipelineRecord* pipeline) const {
  if (pipeline != nullptr) command.pipeline_serial = pipeline->serial;
  if (!command.is_draw()) return command;
  command.target = target();
  command.depth = {
      .test = state.depth_test.value_or(false),
      .write = state.depth_write.value_or(false),
      .stencil = state.stencil_test.value_or(false),
      .compare = static_cast<Compare>(state.depth_compare.value_or(VK_COMPARE_OP_ALWAYS))};
  command.is_counted = counts_samples;
  command.feeds_back = feedback.has_value();
  return command;
}

void Recording::add(const Command& command, const std::shared_ptr<const PipelineReport>& pipeline) {
  commands.push_back(command);
  if (pipeline) pipelines[commands.back().pipeline = pipeline->id] = pipeline;
}

void Recording::execute(const Recording& secondary) {
  for (Item item : secondary.items) {
    item.command += commands.size();
    items.push_back(std::move(item));
  }
  for (Command command : secondary.commands) {
    if (command.is_draw() && command.target.width == 0) command.target = target();
    commands.push_back(command);
  }
  pipelines.insert(secondary.pipelines.begin(), secondary.pipelines.end());
  // Vulkan leaves all bindings undefined from here on.
  points_ = {};
  own_descriptor_buffer.reset();
  uses_heaps = has_descriptor_buffers = false;
}

void Recording::begin_label(std::string_view name) {
  if (renderdoc_depth_ > 0 || name.starts_with("FillWithDiscardPattern")) ++renderdoc_depth_;
}

void Recording::end_label() {
  if (renderdoc_depth_ > 0) --renderdoc_depth_;
}

}  // namespace shaderprobe::layer
