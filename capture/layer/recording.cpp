#include "capture/layer/recording.h"

#include <algorithm>

namespace shaderprobe::layer {

VkPipelineBindPoint bind_point_of(const Command& command) {
  if (command.traces_rays) return VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
  return command.is_dispatch ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
}

void Recording::bind(VkPipelineBindPoint point, std::shared_ptr<const PipelineRecord> pipeline) {
  if (index_of(point) >= points_.size()) return;
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS && pipeline) {
    depth = {pipeline->depth.test.value_or(depth.test), pipeline->depth.write.value_or(depth.write),
             pipeline->depth.stencil.value_or(depth.stencil)};
  }
  points_[index_of(point)].pipeline = std::move(pipeline);
}

void Recording::bind(VkPipelineBindPoint point, SetBinding binding) {
  if (index_of(point) >= points_.size()) return;
  std::vector<SetBinding>& bindings = points_[index_of(point)].bindings;
  std::erase_if(bindings, [&](SetBinding& old) {
    if (old.first < binding.first || old.end() > binding.end()) return false;
    if (!old.sets.empty() || !binding.sets.empty()) return true;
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
                             VkPipelineBindPoint point, const LayoutRecord& layout) const {
  // Those that are bound above this pipeline's own are for a later one.
  const auto is_higher = [&](const SetBinding& binding) {
    return binding.end() > layout.sets.size();
  };
  const std::vector<SetBinding>& bindings = bound(point).bindings;
  if (std::ranges::none_of(bindings, is_higher)) return;
  for (const SetBinding& binding : bindings) {
    if (binding.sets.empty()) {
      push_again(vk, commands, point, binding.layout, binding.first, binding.pushed);
      continue;
    }
    vk.CmdBindDescriptorSets(commands, point, binding.layout, binding.first,
                             static_cast<uint32_t>(binding.sets.size()), binding.sets.data(),
                             static_cast<uint32_t>(binding.offsets.size()), binding.offsets.data());
  }
}

void Recording::begin_pass(std::vector<Target> subpasses) {
  subpasses_ = std::move(subpasses);
  subpass_ = 0;
}

const Command& Recording::add(Command command) {
  if (const auto& pipeline = bound(bind_point_of(command)).pipeline)
    pipelines[command.pipeline = pipeline->report.id] = pipeline;
  if (command.is_draw()) {
    command.target = target();
    command.depth = depth;
  }
  return commands.emplace_back(command);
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
}

void Recording::begin_label(std::string_view name) {
  if (renderdoc_depth_ > 0 || name.starts_with("FillWithDiscardPattern")) ++renderdoc_depth_;
}

void Recording::end_label() {
  if (renderdoc_depth_ > 0) --renderdoc_depth_;
}

}  // namespace shaderprobe::layer
