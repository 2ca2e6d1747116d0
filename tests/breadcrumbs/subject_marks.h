#pragma once

#include "captures/gpu/gpu.h"

struct ShaderprobeBreadcrumbs;

namespace shaderprobe::test {

/// Names the subject's work: through the C API once that is started, and else by debug utils.
class Marks {
 public:
  using Action = std::function<void()>;

  explicit Marks(gpu::Device& device) : device_(device) {}
  Marks(const Marks&) = delete;
  ~Marks();

  /// Reports go to `report_file` as JSON, and to standard output as text.
  void start_api(bool extensions, double timeout, std::string report_file);
  void name_pipeline(const gpu::Pipeline& pipeline, const char* name, VkShaderStageFlagBits stage,
                     const char* shader) const;

  void record(VkCommandBuffer cmd, const std::string& name, const Action& commands) const;
  void region(VkCommandBuffer cmd, const std::string& name, VkPipeline pipeline,
              const Action& commands) const;
  void pass(VkCommandBuffer cmd, const Action& whole_pass) const;
  void execute(VkCommandBuffer cmd, VkCommandBuffer secondary) const;

  /// Each submission is a frame.
  VkResult submit(const std::vector<VkCommandBuffer>& buffers, VkFence fence) const;
  VkResult check(VkResult result) const;
  /// Through the API, with all states expanded.
  void report();

 private:
  gpu::Device& device_;
  ShaderprobeBreadcrumbs* crumbs_ = nullptr;
  std::string report_file_;
};

}  // namespace shaderprobe::test
