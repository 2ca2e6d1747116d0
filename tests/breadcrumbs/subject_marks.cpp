#include "tests/breadcrumbs/subject_marks.h"

#include <shaderprobe/breadcrumbs.h>

#include <fstream>
#include <iostream>

namespace shaderprobe::test {
namespace {

void must(ShaderprobeStatus status) {
  if (status != SHADERPROBE_OK) throw std::runtime_error(shaderprobe_breadcrumbs_last_error());
}

void save(const char* text, const char* json, void* file) {
  std::cout << text << std::flush;
  std::ofstream(*static_cast<const std::string*>(file)) << json;
}

}  // namespace

Marks::~Marks() {
  shaderprobe_breadcrumbs_destroy(crumbs_);
}

void Marks::start_api(bool extensions, double timeout, std::string report_file) {
  report_file_ = std::move(report_file);
  ShaderprobeBreadcrumbsOptions options = SHADERPROBE_BREADCRUMBS_OPTIONS_INIT;
  options.instance = device_.instance();
  options.physical_device = device_.physical();
  options.device = device_.handle();
  options.get_instance_proc_addr = vkGetInstanceProcAddr;
  options.abilities = SHADERPROBE_HAS_VULKAN_1_1;
  if (extensions) options.abilities |= SHADERPROBE_HAS_BUFFER_MARKER | SHADERPROBE_HAS_DEVICE_FAULT;
  options.expand |= SHADERPROBE_EXPAND_FINISHED | SHADERPROBE_EXPAND_NOT_STARTED;
  options.timeout_seconds = timeout;
  options.on_report = save;
  options.user_data = &report_file_;
  must(shaderprobe_breadcrumbs_create(&options, &crumbs_));
  must(shaderprobe_breadcrumbs_name_queue(crumbs_, device_.queue(), "main"));
}

void Marks::name_pipeline(const gpu::Pipeline& pipeline, const char* name,
                          VkShaderStageFlagBits stage, const char* shader) const {
  if (crumbs_ == nullptr) return;
  const ShaderprobeShaderName named{stage, shader, "main"};
  must(shaderprobe_breadcrumbs_register_pipeline(crumbs_, pipeline.handle(), name, 1, &named));
}

void Marks::record(VkCommandBuffer cmd, const std::string& name, const Action& commands) const {
  const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                       VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &nothing};
  gpu::check(vkBeginCommandBuffer(cmd, &begin), "begin a command buffer");
  if (crumbs_ != nullptr) {
    must(shaderprobe_breadcrumbs_register_commands(crumbs_, cmd, 0, name.c_str(), 0));
  } else {
    device_.name(VK_OBJECT_TYPE_COMMAND_BUFFER, cmd, name);
  }
  commands();
  if (crumbs_ != nullptr) must(shaderprobe_breadcrumbs_end_commands(crumbs_, cmd));
  gpu::check(vkEndCommandBuffer(cmd), "end a command buffer");
}

void Marks::region(VkCommandBuffer cmd, const std::string& name, VkPipeline pipeline,
                   const Action& commands) const {
  if (crumbs_ == nullptr) {
    const gpu::Marker label(cmd, name.c_str());
    return commands();
  }
  must(shaderprobe_breadcrumbs_begin_marker(crumbs_, cmd, name.empty() ? nullptr : name.c_str(),
                                            pipeline));
  commands();
  must(shaderprobe_breadcrumbs_end_marker(crumbs_, cmd));
}

void Marks::pass(VkCommandBuffer cmd, const Action& whole_pass) const {
  if (crumbs_ != nullptr) must(shaderprobe_breadcrumbs_begin_pass(crumbs_, cmd, nullptr, 0));
  whole_pass();
  if (crumbs_ != nullptr) must(shaderprobe_breadcrumbs_end_pass(crumbs_, cmd));
}

void Marks::execute(VkCommandBuffer cmd, VkCommandBuffer secondary) const {
  if (crumbs_ == nullptr) return vkCmdExecuteCommands(cmd, 1, &secondary);
  must(shaderprobe_breadcrumbs_execute_commands(crumbs_, cmd, 1, &secondary));
}

VkResult Marks::submit(const std::vector<VkCommandBuffer>& buffers, VkFence fence) const {
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = static_cast<uint32_t>(buffers.size()),
                           .pCommandBuffers = buffers.data()};
  if (crumbs_ == nullptr) return vkQueueSubmit(device_.queue(), 1, &batch, fence);
  const VkResult result =
      shaderprobe_breadcrumbs_submit(crumbs_, device_.queue(), 1, &batch, fence);
  must(shaderprobe_breadcrumbs_end_frame(crumbs_));
  return result;
}

VkResult Marks::check(VkResult result) const {
  return crumbs_ != nullptr ? shaderprobe_breadcrumbs_check(crumbs_, result) : result;
}

void Marks::report() {
  if (crumbs_ != nullptr) must(shaderprobe_breadcrumbs_report(crumbs_, save, &report_file_));
}

}  // namespace shaderprobe::test
