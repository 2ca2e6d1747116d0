#include "capture/layer/stand_in.h"

#include <stdexcept>

#include "capture/layer/device.h"

namespace shaderprobe::layer {

StandIn::StandIn(Device& device, VkCommandBuffer commands, Recording& recording,
                 VkPipelineBindPoint point, const BuiltVariant& variant)
    : device_(device),
      vk_(device.vk),
      commands_(commands),
      recording_(recording),
      point_(point),
      variant_(variant),
      original_(recording.bound(point, device.pipelines)) {}

void StandIn::bind_shaders(const PipelineRecord& original, bool probed) const {
  std::vector<VkShaderStageFlagBits> stages;
  std::vector<newer::Shader> shaders;
  for (const PipelinePointer& part : original.parts) {
    stages.push_back(part->info->stages[0].info.stage);
    shaders.push_back(probed ? variant_.shaders[shaders.size()].get() : part->shader);
  }
  vk_.CmdBindShadersEXT(commands_, static_cast<uint32_t>(stages.size()), stages.data(),
                        shaders.data());
}

void StandIn::bind_original(VkPipelineBindPoint point, const PipelineRecord& original) const {
  original.info ? vk_.CmdBindPipeline(commands_, point, original.handle)
                : bind_shaders(original, false);
}

void StandIn::copy_tables(BindingTables& tables) {
  // The condition would hold for our dispatch, but does not for a launch.
  if (recording_.is_conditional)
    throw std::runtime_error("its binding table cannot be copied during conditional rendering");
  auto copy = std::make_shared<TableCopy>(device_.context(), device_.buffer(), variant_, tables);
  copy->record(commands_);
  tables = copy->tables();
  recording_.kept.push_back(std::move(copy));
  if (const auto compute = recording_.bound(VK_PIPELINE_BIND_POINT_COMPUTE, device_.pipelines))
    bind_original(VK_PIPELINE_BIND_POINT_COMPUTE, *compute);
}

void StandIn::bind(BindingTables* tables) {
  if (recording_.feedback) return;
  if (tables != nullptr) copy_tables(*tables);
  original_->info ? vk_.CmdBindPipeline(commands_, point_, variant_.pipeline.get())
                  : bind_shaders(*original_, true);
}

void StandIn::select(uint32_t slot) {
  const auto [kind, set] = variant_.route;
  if (kind == Route::Kind::Set) {
    const uint32_t offset = slot * 4;
    vk_.CmdBindDescriptorSets(commands_, point_, variant_.layout.get(), set, 1,
                              &device_.buffer().set(), 1, &offset);
  } else if (kind == Route::Kind::DescriptorBuffer) {
    SlotDescriptors& descriptors = device_.slot_descriptors();
    if (!recording_.own_descriptor_buffer) {
      const VkDescriptorBufferBindingInfoEXT own = descriptors.binding();
      vk_.CmdBindDescriptorBuffersEXT(commands_, 1, &own);
      recording_.own_descriptor_buffer = 0;
    }
    const VkDeviceSize offset = descriptors.offset_of(slot);
    vk_.CmdSetDescriptorBufferOffsetsEXT(commands_, point_, variant_.layout.get(), set, 1,
                                         &*recording_.own_descriptor_buffer, &offset);
  } else if (kind == Route::Kind::PushData) {
    const VkDeviceAddress address = device_.buffer().address() + VkDeviceAddress{slot} * 4;
    const newer::PushDataInfo data{
        .offset = kOwnPushData, .address = &address, .size = sizeof address};
    vk_.CmdPushDataEXT(commands_, &data);
  }
}

void StandIn::restore() {
  if (recording_.feedback) return;
  bind_original(point_, *original_);
  if (point_ == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR && recording_.ray_stack_size &&
      original_->info->is_dynamic(VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR)) {
    vk_.CmdSetRayTracingPipelineStackSizeKHR(commands_, *recording_.ray_stack_size);
  }
  const Route::Kind kind = variant_.route.kind;
  if (kind == Route::Kind::Set || kind == Route::Kind::DescriptorBuffer)
    recording_.restore_sets(vk_, commands_, point_, original_->layout->sets.size());
}

}  // namespace shaderprobe::layer
