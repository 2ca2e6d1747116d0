#include "capture/layer/recording.h"

namespace shaderprobe::layer {

void Recording::bind(VkPipelineBindPoint point, std::shared_ptr<const PipelineRecord> pipeline) {
  if (point > VK_PIPELINE_BIND_POINT_COMPUTE) return;
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS && pipeline) {
    depth = {pipeline->depth.test.value_or(depth.test), pipeline->depth.write.value_or(depth.write),
             pipeline->depth.stencil.value_or(depth.stencil)};
  }
  points_[point].pipeline = std::move(pipeline);
}

void Recording::bind(VkPipelineBindPoint point, SetBinding binding) {
  if (point > VK_PIPELINE_BIND_POINT_COMPUTE) return;
  std::vector<SetBinding>& bindings = points_[point].bindings;
  std::erase_if(bindings, [&](const SetBinding& old) {
    return old.first >= binding.first &&
           old.first + old.sets.size() <= binding.first + binding.sets.size();
  });
  bindings.push_back(std::move(binding));
}

void Recording::begin_pass(std::vector<Target> subpasses) {
  subpasses_ = std::move(subpasses);
  subpass_ = 0;
}

void Recording::execute(const Recording& secondary) {
  for (Command command : secondary.commands) {
    if (!command.is_dispatch && command.target.width == 0) command.target = target();
    commands.push_back(command);
  }
}

void Recording::begin_label(std::string_view name) {
  if (renderdoc_depth_ > 0 || name.starts_with("FillWithDiscardPattern")) ++renderdoc_depth_;
}

void Recording::end_label() {
  if (renderdoc_depth_ > 0) --renderdoc_depth_;
}

}  // namespace shaderprobe::layer
