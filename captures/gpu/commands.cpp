#include "captures/gpu/commands.h"

namespace shaderprobe::gpu {

void barrier(VkCommandBuffer cmd) {
  const VkMemoryBarrier all{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                            .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                            .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                             VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all,
                       0, nullptr, 0, nullptr);
}

Marker::Marker(VkCommandBuffer cmd, const char* name) : cmd_(cmd) {
  const VkDebugUtilsLabelEXT label{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                   .pLabelName = name};
  vkCmdBeginDebugUtilsLabelEXT(cmd, &label);
}

Marker::~Marker() {
  vkCmdEndDebugUtilsLabelEXT(cmd_);
}

}  // namespace shaderprobe::gpu
