#pragma once

#include <unordered_map>

#include "capture/layer/control.h"
#include "capture/layer/dispatch.h"

namespace shaderprobe::layer {

/// Follows images, views, framebuffers and render passes, to tell what each subpass draws to.
class Targets {
 public:
  void add(VkImage image, const VkImageCreateInfo& info) { images_[image] = info.extent; }
  void add(VkImageView view, const VkImageViewCreateInfo& info);
  void add(VkFramebuffer framebuffer, const VkFramebufferCreateInfo& info);
  void add(VkRenderPass pass, const VkRenderPassCreateInfo& info);
  void add(VkRenderPass pass, const VkRenderPassCreateInfo2& info);

  void set_name(uint64_t image, const char* name) { names_[image] = name != nullptr ? name : ""; }

  void remove(VkImage image) {
    images_.erase(image);
    names_.erase(reinterpret_cast<uint64_t>(image));
  }
  void remove(VkImageView view) { views_.erase(view); }
  void remove(VkFramebuffer framebuffer) { framebuffers_.erase(framebuffer); }
  void remove(VkRenderPass pass) { passes_.erase(pass); }

  /// One for each subpass.
  std::vector<Surface> of(const VkRenderPassBeginInfo& begin) const;
  std::vector<Surface> of(const VkRenderingInfo& rendering) const;
  /// What a pipeline's create info tells of its targets: their views, and whether there is depth.
  Surface of(const VkGraphicsPipelineCreateInfo& info) const;
  bool has_color(const VkGraphicsPipelineCreateInfo& info) const;
  std::string name_of(const Surface& target) const;

  /// A query in a multiview pass takes one slot for each view.
  uint32_t max_views() const { return max_views_; }
  void note_views(uint32_t view_mask);

 private:
  struct Framebuffer {
    std::vector<VkImageView> views;
    Surface size;
  };
  struct Subpass {
    uint32_t attachment = VK_ATTACHMENT_UNUSED;
    bool has_depth = false;
    uint32_t view_mask = 0;
    bool has_color = false;
  };

  template <class Description>
  Subpass subpass_of(const Description& description, uint32_t view_mask);
  Surface target_of(VkImageView view, Surface size) const;

  std::unordered_map<VkImage, VkExtent3D> images_;
  std::unordered_map<uint64_t, std::string> names_;
  std::unordered_map<VkImageView, Surface> views_;
  std::unordered_map<VkFramebuffer, Framebuffer> framebuffers_;
  std::unordered_map<VkRenderPass, std::vector<Subpass>> passes_;
  uint32_t max_views_ = 1;
};

}  // namespace shaderprobe::layer
