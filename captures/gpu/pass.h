#pragma once

#include <optional>

#include "captures/gpu/image.h"

namespace shaderprobe::gpu {

struct PassDescription {
  /// All targets have one size and sample count. There must be at least one, of either kind.
  std::vector<Image> colors;
  /// Depth, stencil or both, as its format says.
  std::optional<Image> depth;
  /// False keeps what the targets hold.
  bool clear = true;
  VkClearColorValue clear_color{};
  VkClearDepthStencilValue clear_depth{1, 0};
  uint32_t view_mask = 0;
  bool dynamic_rendering = false;
  /// The pass holds nothing but vkCmdExecuteCommands.
  bool secondary = false;
  std::string name;
};

/// A render pass with its targets. It sets the viewport and scissor, which are dynamic, to cover
/// them, and has a barrier on each side. A pipeline serves all passes of the same kind and formats.
class Pass {
 public:
  Pass(Device& device, PassDescription description);

  void begin(VkCommandBuffer cmd) const;
  void end(VkCommandBuffer cmd) const;
  void run(VkCommandBuffer cmd, const std::function<void()>& draws) const;

  /// A reusable secondary command buffer for vkCmdExecuteCommands inside this pass.
  VkCommandBuffer record_secondary(const Commands& commands) const;

  Device& device() const { return *device_; }
  const PassDescription& description() const { return description_; }
  /// Null with dynamic rendering.
  VkRenderPass handle() const { return pass_; }
  VkFramebuffer framebuffer() const { return framebuffer_; }
  VkSampleCountFlagBits samples() const { return shape().samples; }
  /// The targets' formats, for dynamic rendering. Points into this object.
  VkPipelineRenderingCreateInfo formats() const;

 private:
  const ImageDescription& shape() const { return targets_.front().description(); }
  VkRect2D area() const { return {{0, 0}, {shape().width, shape().height}}; }
  uint32_t layers() const { return description_.view_mask != 0 ? 1 : shape().layers; }
  VkAttachmentLoadOp load_op() const;
  VkClearValue clear_value(const Image& target) const;
  VkFormat depth_format(VkImageAspectFlags aspect) const;
  void create_render_pass();
  void create_framebuffer();
  void set_viewport(VkCommandBuffer cmd) const;
  void begin_render_pass(VkCommandBuffer cmd) const;
  void begin_rendering(VkCommandBuffer cmd) const;

  Device* device_;
  PassDescription description_;
  /// The colour targets, then depth.
  std::vector<Image> targets_;
  std::vector<VkFormat> color_formats_;
  VkRenderPass pass_ = VK_NULL_HANDLE;
  VkFramebuffer framebuffer_ = VK_NULL_HANDLE;
};

}  // namespace shaderprobe::gpu
