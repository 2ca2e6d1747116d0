#include "capture/layer/targets.h"

#include <algorithm>
#include <bit>
#include <span>

namespace shaderprobe::layer {

void Targets::add(VkImageView view, const VkImageViewCreateInfo& info) {
  Surface target{reinterpret_cast<uint64_t>(info.image), info.subresourceRange.baseMipLevel,
                 info.subresourceRange.baseArrayLayer};
  if (const auto image = images_.find(info.image); image != images_.end() && target.mip < 32) {
    target.width = std::max(image->second.width >> target.mip, 1U);
    target.height = std::max(image->second.height >> target.mip, 1U);
  }
  views_[view] = target;
}

void Targets::add(VkFramebuffer framebuffer, const VkFramebufferCreateInfo& info) {
  Framebuffer& known = framebuffers_[framebuffer];
  known = {.size = {.width = info.width, .height = info.height, .layers = info.layers}};
  if ((info.flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) != 0) return;
  known.views.assign(info.pAttachments, info.pAttachments + info.attachmentCount);
}

void Targets::note_views(uint32_t view_mask) {
  max_views_ = std::max<uint32_t>(max_views_, std::popcount(view_mask));
}

template <class Description>
Targets::Subpass Targets::subpass_of(const Description& description, uint32_t view_mask) {
  note_views(view_mask);
  Subpass subpass{.view_mask = view_mask};
  if (description.pDepthStencilAttachment != nullptr) {
    subpass.attachment = description.pDepthStencilAttachment->attachment;
    subpass.has_depth = subpass.attachment != VK_ATTACHMENT_UNUSED;
  }
  for (uint32_t i = description.colorAttachmentCount; i-- > 0;) {
    const uint32_t attachment = description.pColorAttachments[i].attachment;
    if (attachment == VK_ATTACHMENT_UNUSED) continue;
    subpass.attachment = attachment;
    subpass.has_color = true;
  }
  return subpass;
}

void Targets::add(VkRenderPass pass, const VkRenderPassCreateInfo& info) {
  const auto* multiview = find_in_chain<VkRenderPassMultiviewCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  std::vector<Subpass>& subpasses = passes_[pass] = {};
  for (uint32_t i = 0; i < info.subpassCount; ++i) {
    const bool has_views = multiview != nullptr && i < multiview->subpassCount;
    subpasses.push_back(subpass_of(info.pSubpasses[i], has_views ? multiview->pViewMasks[i] : 0));
  }
}

void Targets::add(VkRenderPass pass, const VkRenderPassCreateInfo2& info) {
  std::vector<Subpass>& subpasses = passes_[pass] = {};
  for (const VkSubpassDescription2& subpass : std::span(info.pSubpasses, info.subpassCount)) {
    subpasses.push_back(subpass_of(subpass, subpass.viewMask));
  }
}

Surface Targets::target_of(VkImageView view, Surface size) const {
  const auto known = views_.find(view);
  if (known == views_.end()) return size;
  const Surface& own = known->second;
  size.image = own.image;
  size.mip = own.mip;
  size.layer = own.layer;
  size.width = std::max(own.width, size.width);
  size.height = std::max(own.height, size.height);
  return size;
}

std::vector<Surface> Targets::of(const VkRenderPassBeginInfo& begin) const {
  const auto pass = passes_.find(begin.renderPass);
  const auto framebuffer = framebuffers_.find(begin.framebuffer);
  if (pass == passes_.end() || framebuffer == framebuffers_.end()) return {};
  const auto* given = find_in_chain<VkRenderPassAttachmentBeginInfo>(
      begin.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
  std::span<const VkImageView> views = framebuffer->second.views;
  if (views.empty() && given != nullptr) views = {given->pAttachments, given->attachmentCount};
  std::vector<Surface> targets;
  for (const Subpass& subpass : pass->second) {
    Surface size = framebuffer->second.size;
    size.view_mask = subpass.view_mask;
    size.has_depth = subpass.has_depth;
    size.lacks_color = !subpass.has_color;
    const bool has_view = subpass.attachment < views.size();
    targets.push_back(target_of(has_view ? views[subpass.attachment] : VK_NULL_HANDLE, size));
  }
  return targets;
}

std::vector<Surface> Targets::of(const VkRenderingInfo& rendering) const {
  VkImageView view = VK_NULL_HANDLE;
  const auto prefer = [&](const VkRenderingAttachmentInfo* attachment) {
    if (attachment != nullptr && attachment->imageView != VK_NULL_HANDLE)
      view = attachment->imageView;
  };
  prefer(rendering.pStencilAttachment);
  prefer(rendering.pDepthAttachment);
  const VkRect2D& area = rendering.renderArea;
  const Surface size{.width = area.offset.x + area.extent.width,
                     .height = area.offset.y + area.extent.height,
                     .layers = std::max(rendering.layerCount, 1U),
                     .view_mask = rendering.viewMask,
                     .has_depth = view != VK_NULL_HANDLE,
                     .lacks_color = rendering.colorAttachmentCount == 0};
  for (uint32_t i = rendering.colorAttachmentCount; i-- > 0;)
    prefer(&rendering.pColorAttachments[i]);
  return {target_of(view, size)};
}

Surface Targets::of(const VkGraphicsPipelineCreateInfo& info) const {
  if (const auto pass = passes_.find(info.renderPass); pass != passes_.end()) {
    const Subpass& subpass = pass->second[std::min<size_t>(info.subpass, pass->second.size() - 1)];
    return {.view_mask = subpass.view_mask, .has_depth = subpass.has_depth};
  }
  const auto* formats = find_in_chain<VkPipelineRenderingCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
  if (formats == nullptr) return {};
  return {.view_mask = formats->viewMask,
          .has_depth = formats->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
                       formats->stencilAttachmentFormat != VK_FORMAT_UNDEFINED};
}

bool Targets::has_color(const VkGraphicsPipelineCreateInfo& info) const {
  if (const auto pass = passes_.find(info.renderPass); pass != passes_.end())
    return info.subpass < pass->second.size() && pass->second[info.subpass].has_color;
  const auto* formats = find_in_chain<VkPipelineRenderingCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
  return formats != nullptr && formats->colorAttachmentCount > 0;
}

std::string Targets::name_of(const Surface& target) const {
  const auto found = names_.find(target.image);
  return found == names_.end() ? "" : found->second;
}

}  // namespace shaderprobe::layer
