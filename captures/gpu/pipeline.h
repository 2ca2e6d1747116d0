#pragma once

#include <optional>

#include "captures/gpu/bindings.h"
#include "captures/gpu/pass.h"
#include "captures/gpu/rays.h"

namespace shaderprobe::gpu {

constexpr uint32_t kPushConstantBytes = 128;

struct Constant {
  uint32_t id;
  uint32_t bits;
};

/// A stage is absent if it has no words.
struct Shader {
  std::vector<uint32_t> words;
  std::string entry = "main";
  /// Specialisation constants.
  std::vector<Constant> constants;
  std::string name;
};

/// Read from vertex buffer 0. Its location is its place in the list.
struct Attribute {
  VkFormat format;
  uint32_t offset = 0;
};

enum class Blend { kNone, kAdd, kAlpha };

struct GraphicsDescription {
  Shader vertex;
  Shader tess_control;
  Shader tess_eval;
  Shader geometry;
  Shader fragment;
  /// The resources of set 0, visible to all stages.
  std::vector<Binding> bindings;
  /// How many sets the layout has. All after the first are empty.
  uint32_t sets = 1;
  std::vector<Attribute> attributes;
  uint32_t vertex_stride = 0;
  /// Tessellation stages make it a patch list.
  VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  uint32_t patch_size = 3;
  VkCullModeFlags cull = VK_CULL_MODE_NONE;
  bool depth_test = false;
  /// Has no effect without the depth test.
  bool depth_write = true;
  VkCompareOp depth_compare = VK_COMPARE_OP_LESS;
  /// Turns the stencil test on, for both faces.
  std::optional<VkStencilOpState> stencil;
  Blend blend = Blend::kNone;
  bool sample_shading = false;
  std::string name;
  /// In place of the vertex shader. They need DeviceOptions::mesh_shaders.
  Shader task;
  Shader mesh;
  /// In place of the Pass's own, with the same targets in that subpass.
  VkRenderPass pass = VK_NULL_HANDLE;
  uint32_t subpass = 0;
};

struct ComputeDescription {
  Shader compute;
  std::vector<Binding> bindings;
  uint32_t sets = 1;
  std::string name;
};

struct HitGroup {
  Shader closest_hit;
  Shader any_hit;
  /// For boxes; without it the group is for triangles.
  Shader intersection;
};

/// Needs DeviceOptions::ray_tracing. Rays are traced from ray generation only.
struct RayDescription {
  Shader generation;
  std::vector<Shader> misses;
  std::vector<HitGroup> hits;
  std::vector<Shader> callables;
  std::vector<Binding> bindings;
  uint32_t sets = 1;
  std::string name;
};

/// A pipeline with its layout and resources. All stages see kPushConstantBytes of push constants.
class Pipeline {
 public:
  Pipeline(const Pass& pass, const GraphicsDescription& description);
  Pipeline(Device& device, const ComputeDescription& description);
  /// Not a constructor, which would make braces for a ComputeDescription ambiguous.
  static Pipeline for_rays(Device& device, const RayDescription& description);

  /// The same VkPipeline with other resources of the same kinds.
  Pipeline with(const std::vector<Binding>& bindings) const;

  /// Binds the pipeline and its set.
  void bind(VkCommandBuffer cmd) const;
  /// Binds, then draws.
  void draw(VkCommandBuffer cmd, uint32_t vertices, uint32_t instances = 1) const;
  /// Binds, then dispatches.
  void dispatch(VkCommandBuffer cmd, uint32_t x, uint32_t y = 1, uint32_t z = 1) const;
  /// Binds, then traces rays.
  void trace(VkCommandBuffer cmd, uint32_t width, uint32_t height) const;

  template <typename T>
  void push(VkCommandBuffer cmd, const T& value, uint32_t offset = 0) const {
    static_assert(sizeof(T) <= kPushConstantBytes && sizeof(T) % 4 == 0);
    vkCmdPushConstants(cmd, layout_, VK_SHADER_STAGE_ALL, offset, sizeof(T), &value);
  }

  VkPipeline handle() const { return pipeline_; }
  VkPipelineLayout layout() const { return layout_; }
  VkDescriptorSetLayout set_layout() const { return set_layout_; }
  VkDescriptorSet set() const { return set_; }

 private:
  Pipeline(Device& device, VkPipelineBindPoint point, const std::vector<Binding>& bindings,
           uint32_t sets);
  void adopt(VkResult result, const std::string& name);

  Device* device_;
  VkPipelineBindPoint point_;
  VkDescriptorSetLayout set_layout_;
  VkDescriptorSet set_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  BindingTable table_{};
};

}  // namespace shaderprobe::gpu
