#include "captures/gpu/pass.h"

#include <stdexcept>

#include "captures/gpu/commands.h"

namespace shaderprobe::gpu {

Pass::Pass(Device& device, PassDescription description)
    : device_(&device), description_(std::move(description)), targets_(description_.colors) {
  for (const Image& color : targets_) color_formats_.push_back(color.description().format);
  if (description_.depth) targets_.push_back(*description_.depth);
  if (targets_.empty()) throw std::runtime_error("a pass needs a target");
  if (!description_.dynamic_rendering) {
    create_render_pass();
    create_framebuffer();
  } else if (!device.features().rendering.dynamicRendering) {
    throw std::runtime_error("the device has no dynamic rendering");
  }
}

VkAttachmentLoadOp Pass::load_op() const {
  return description_.clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD;
}

VkClearValue Pass::clear_value(const Image& target) const {
  if (target.aspects() == VK_IMAGE_ASPECT_COLOR_BIT) return {.color = description_.clear_color};
  return {.depthStencil = description_.clear_depth};
}

VkFormat Pass::depth_format(VkImageAspectFlags aspect) const {
  const std::optional<Image>& depth = description_.depth;
  return depth && (depth->aspects() & aspect) != 0 ? depth->description().format
                                                   : VK_FORMAT_UNDEFINED;
}

VkPipelineRenderingCreateInfo Pass::formats() const {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
          .viewMask = description_.view_mask,
          .colorAttachmentCount = static_cast<uint32_t>(color_formats_.size()),
          .pColorAttachmentFormats = color_formats_.data(),
          .depthAttachmentFormat = depth_format(VK_IMAGE_ASPECT_DEPTH_BIT),
          .stencilAttachmentFormat = depth_format(VK_IMAGE_ASPECT_STENCIL_BIT)};
}

void Pass::create_render_pass() {
  std::vector<VkAttachmentDescription> attachments;
  std::vector<VkAttachmentReference> references;
  for (const Image& target : targets_) {
    references.push_back({static_cast<uint32_t>(attachments.size()), VK_IMAGE_LAYOUT_GENERAL});
    attachments.push_back({.format = target.description().format,
                           .samples = samples(),
                           .loadOp = load_op(),
                           .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                           .stencilLoadOp = load_op(),
                           .stencilStoreOp = VK_ATTACHMENT_STORE_OP_STORE,
                           .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                           .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
  }
  const VkSubpassDescription subpass{
      .colorAttachmentCount = static_cast<uint32_t>(color_formats_.size()),
      .pColorAttachments = references.data(),
      .pDepthStencilAttachment = description_.depth ? &references.back() : nullptr};
  const VkRenderPassMultiviewCreateInfo views{
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
      .subpassCount = 1,
      .pViewMasks = &description_.view_mask};
  pass_ = device_->make(vkCreateRenderPass, vkDestroyRenderPass,
                        {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                         .pNext = description_.view_mask != 0 ? &views : nullptr,
                         .attachmentCount = static_cast<uint32_t>(attachments.size()),
                         .pAttachments = attachments.data(),
                         .subpassCount = 1,
                         .pSubpasses = &subpass});
  device_->name(VK_OBJECT_TYPE_RENDER_PASS, pass_, description_.name);
}

void Pass::create_framebuffer() {
  std::vector<VkImageView> views;
  views.reserve(targets_.size());
  for (const Image& target : targets_) views.push_back(target.view());
  framebuffer_ = device_->make(vkCreateFramebuffer, vkDestroyFramebuffer,
                               {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                .renderPass = pass_,
                                .attachmentCount = static_cast<uint32_t>(views.size()),
                                .pAttachments = views.data(),
                                .width = shape().width,
                                .height = shape().height,
                                .layers = layers()});
}

void Pass::set_viewport(VkCommandBuffer cmd) const {
  const VkRect2D scissor = area();
  const VkViewport viewport{.width = static_cast<float>(shape().width),
                            .height = static_cast<float>(shape().height),
                            .maxDepth = 1};
  vkCmdSetViewport(cmd, 0, 1, &viewport);
  vkCmdSetScissor(cmd, 0, 1, &scissor);
}

void Pass::begin_render_pass(VkCommandBuffer cmd) const {
  std::vector<VkClearValue> clears;
  clears.reserve(targets_.size());
  for (const Image& target : targets_) clears.push_back(clear_value(target));
  const VkRenderPassBeginInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = pass_,
                                   .framebuffer = framebuffer_,
                                   .renderArea = area(),
                                   .clearValueCount = static_cast<uint32_t>(clears.size()),
                                   .pClearValues = clears.data()};
  vkCmdBeginRenderPass(cmd, &info,
                       description_.secondary ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                              : VK_SUBPASS_CONTENTS_INLINE);
}

void Pass::begin_rendering(VkCommandBuffer cmd) const {
  std::vector<VkRenderingAttachmentInfo> attachments;
  attachments.reserve(targets_.size());
  for (const Image& target : targets_) {
    attachments.push_back({.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                           .imageView = target.view(),
                           .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                           .loadOp = load_op(),
                           .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                           .clearValue = clear_value(target)});
  }
  const auto last_if = [&](VkImageAspectFlags aspect) {
    return depth_format(aspect) != VK_FORMAT_UNDEFINED ? &attachments.back() : nullptr;
  };
  VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                       .renderArea = area(),
                       .layerCount = layers(),
                       .viewMask = description_.view_mask,
                       .colorAttachmentCount = static_cast<uint32_t>(color_formats_.size()),
                       .pColorAttachments = attachments.data(),
                       .pDepthAttachment = last_if(VK_IMAGE_ASPECT_DEPTH_BIT),
                       .pStencilAttachment = last_if(VK_IMAGE_ASPECT_STENCIL_BIT)};
  if (description_.secondary) info.flags = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
  const bool core = device_->properties().apiVersion >= VK_API_VERSION_1_3;
  (core ? vkCmdBeginRendering : vkCmdBeginRenderingKHR)(cmd, &info);
}

void Pass::begin(VkCommandBuffer cmd) const {
  barrier(cmd);
  set_viewport(cmd);
  description_.dynamic_rendering ? begin_rendering(cmd) : begin_render_pass(cmd);
}

void Pass::end(VkCommandBuffer cmd) const {
  if (description_.dynamic_rendering) {
    const bool core = device_->properties().apiVersion >= VK_API_VERSION_1_3;
    (core ? vkCmdEndRendering : vkCmdEndRenderingKHR)(cmd);
  } else {
    vkCmdEndRenderPass(cmd);
  }
  barrier(cmd);
}

void Pass::run(VkCommandBuffer cmd, const std::function<void()>& draws) const {
  begin(cmd);
  draws();
  end(cmd);
}

VkCommandBuffer Pass::record_secondary(const Commands& commands) const {
  const VkPipelineRenderingCreateInfo targets = formats();
  const VkCommandBufferInheritanceRenderingInfo rendering{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .viewMask = targets.viewMask,
      .colorAttachmentCount = targets.colorAttachmentCount,
      .pColorAttachmentFormats = targets.pColorAttachmentFormats,
      .depthAttachmentFormat = targets.depthAttachmentFormat,
      .stencilAttachmentFormat = targets.stencilAttachmentFormat,
      .rasterizationSamples = samples()};
  const VkCommandBufferInheritanceInfo inherited{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
      .pNext = description_.dynamic_rendering ? &rendering : nullptr,
      .renderPass = pass_};
  return device_->record(VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                         {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                          .flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT |
                                   VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                          .pInheritanceInfo = &inherited},
                         [&](VkCommandBuffer cmd) {
                           set_viewport(cmd);
                           commands(cmd);
                         });
}

}  // namespace shaderprobe::gpu
