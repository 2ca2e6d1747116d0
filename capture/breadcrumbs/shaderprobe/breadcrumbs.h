/* Names the work that was in flight when a Vulkan device hung or was lost. For C99 and C++.
 *
 * Any thread may call any function. A command buffer or queue belongs to one thread at a time, as
 * in Vulkan. Strings are copied. With volk, include volk.h first. */
#ifndef SHADERPROBE_BREADCRUMBS_H
#define SHADERPROBE_BREADCRUMBS_H

#include <shaderprobe/capture.h>
#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The breadcrumbs of one device. */
typedef struct ShaderprobeBreadcrumbs ShaderprobeBreadcrumbs;

enum {
  SHADERPROBE_EXPAND_FINISHED = 1,
  /* Also what is unknown, as it may be in flight. */
  SHADERPROBE_EXPAND_IN_FLIGHT = 2,
  SHADERPROBE_EXPAND_NOT_STARTED = 4
};

enum { SHADERPROBE_DETAIL_NONE = 0, SHADERPROBE_DETAIL_BRIEF = 1, SHADERPROBE_DETAIL_FULL = 2 };

/* What the device was created with. */
enum {
  /* VK_AMD_buffer_marker. Without it, no marker is written inside a render pass. */
  SHADERPROBE_HAS_BUFFER_MARKER = 1,
  /* VK_EXT_device_fault and its deviceFault feature. */
  SHADERPROBE_HAS_DEVICE_FAULT = 2,
  /* An instance of Vulkan 1.1 or later, which lets the report name the driver. */
  SHADERPROBE_HAS_VULKAN_1_1 = 4
};

/* Gets a report in both forms, which last until it returns. */
typedef void (*ShaderprobeReportFunction)(const char* text, const char* json, void* user_data);

/* Start from SHADERPROBE_BREADCRUMBS_OPTIONS_INIT. Later versions add fields at the end. */
typedef struct ShaderprobeBreadcrumbsOptions {
  size_t size;
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  /* SHADERPROBE_HAS_ bits. */
  uint32_t abilities;
  /* Frames to keep, from 1. */
  uint32_t history;
  /* SHADERPROBE_EXPAND_ bits: the states whose contents are listed. */
  uint32_t expand;
  uint32_t device_detail;
  uint32_t pipeline_detail;
  /* Report when a busy queue passes no marker for this long. 0 starts no watchdog thread. */
  double timeout_seconds;
  /* Called on a time-out, from the watchdog thread, and once when the device is lost. It must not
   * call this library. If it is NULL, the text goes to standard error. */
  ShaderprobeReportFunction on_report;
  void* user_data;
} ShaderprobeBreadcrumbsOptions;

#define SHADERPROBE_BREADCRUMBS_OPTIONS_INIT                                                    \
  {                                                                                             \
    sizeof(ShaderprobeBreadcrumbsOptions), NULL, NULL, NULL, NULL, 0, 3,                        \
        SHADERPROBE_EXPAND_IN_FLIGHT, SHADERPROBE_DETAIL_BRIEF, SHADERPROBE_DETAIL_BRIEF, 10.0, \
        NULL, NULL                                                                              \
  }

SHADERPROBE_API ShaderprobeStatus shaderprobe_breadcrumbs_create(
    const ShaderprobeBreadcrumbsOptions* options, ShaderprobeBreadcrumbs** crumbs);
/* Call it when the device is idle or lost, and before destroying the device. NULL is allowed. */
SHADERPROBE_API void shaderprobe_breadcrumbs_destroy(ShaderprobeBreadcrumbs* crumbs);

/* Names */

typedef struct ShaderprobeShaderName {
  VkShaderStageFlagBits stage;
  /* Both optional. */
  const char* name;
  const char* entry_point;
} ShaderprobeShaderName;

SHADERPROBE_API ShaderprobeStatus shaderprobe_breadcrumbs_register_pipeline(
    ShaderprobeBreadcrumbs* crumbs, VkPipeline pipeline, const char* name, uint32_t shader_count,
    const ShaderprobeShaderName* shaders);
/* Markers that already name it keep their names. */
SHADERPROBE_API ShaderprobeStatus
shaderprobe_breadcrumbs_unregister_pipeline(ShaderprobeBreadcrumbs* crumbs, VkPipeline pipeline);
SHADERPROBE_API ShaderprobeStatus shaderprobe_breadcrumbs_name_queue(ShaderprobeBreadcrumbs* crumbs,
                                                                     VkQueue queue,
                                                                     const char* name);

/* Command buffers */

enum {
  /* A secondary command buffer that lies wholly inside a render pass. */
  SHADERPROBE_COMMANDS_CONTINUE_PASS = 1,
  /* Its first work resumes a suspended render pass. */
  SHADERPROBE_COMMANDS_RESUME_PASS = 2
};

/* Call it after every vkBeginCommandBuffer of this command buffer, which must not be protected.
 * `name` is optional; `flags` are SHADERPROBE_COMMANDS_ bits. */
SHADERPROBE_API ShaderprobeStatus
shaderprobe_breadcrumbs_register_commands(ShaderprobeBreadcrumbs* crumbs, VkCommandBuffer commands,
                                          uint32_t queue_family, const char* name, uint32_t flags);
/* Call it before vkEndCommandBuffer. Markers that are still open end here. */
SHADERPROBE_API ShaderprobeStatus
shaderprobe_breadcrumbs_end_commands(ShaderprobeBreadcrumbs* crumbs, VkCommandBuffer commands);
/* Call it before the command buffer is freed, or is recorded again without being registered. */
SHADERPROBE_API ShaderprobeStatus shaderprobe_breadcrumbs_unregister_commands(
    ShaderprobeBreadcrumbs* crumbs, VkCommandBuffer commands);

/* Markers nest, with each other and with passes. With no `name` they are numbered from 1 in each
 * command buffer. `pipeline` is VK_NULL_HANDLE or a registered one. */
SHADERPROBE_API ShaderprobeStatus
shaderprobe_breadcrumbs_begin_marker(ShaderprobeBreadcrumbs* crumbs, VkCommandBuffer commands,
                                     const char* name, VkPipeline pipeline);
SHADERPROBE_API ShaderprobeStatus shaderprobe_breadcrumbs_end_marker(ShaderprobeBreadcrumbs* crumbs,
                                                                     VkCommandBuffer commands);

/* Vulkan limits what a render pass may hold, so call these just before the command that begins one
 * and just after the command that ends it. `flags` are those of its VkRenderingInfo. For a
 * VkRenderPass they are 0, or VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT if any subpass
 * holds secondary command buffers. */
SHADERPROBE_API ShaderprobeStatus shaderprobe_breadcrumbs_begin_pass(ShaderprobeBreadcrumbs* crumbs,
                                                                     VkCommandBuffer commands,
                                                                     const char* name,
                                                                     VkRenderingFlags flags);
SHADERPROBE_API ShaderprobeStatus shaderprobe_breadcrumbs_end_pass(ShaderprobeBreadcrumbs* crumbs,
                                                                   VkCommandBuffer commands);

/* In place of vkCmdExecuteCommands, wherever a secondary is registered. */
SHADERPROBE_API ShaderprobeStatus
shaderprobe_breadcrumbs_execute_commands(ShaderprobeBreadcrumbs* crumbs, VkCommandBuffer commands,
                                         uint32_t count, const VkCommandBuffer* secondaries);

/* Queues and reports */

/* In place of vkQueueSubmit and vkQueueSubmit2, wherever a command buffer is registered: they clear
 * the markers of its earlier runs. They report if the device is lost. */
SHADERPROBE_API VkResult shaderprobe_breadcrumbs_submit(ShaderprobeBreadcrumbs* crumbs,
                                                        VkQueue queue, uint32_t count,
                                                        const VkSubmitInfo* batches, VkFence fence);
SHADERPROBE_API VkResult shaderprobe_breadcrumbs_submit2(ShaderprobeBreadcrumbs* crumbs,
                                                         VkQueue queue, uint32_t count,
                                                         const VkSubmitInfo2* batches,
                                                         VkFence fence);

SHADERPROBE_API ShaderprobeStatus shaderprobe_breadcrumbs_end_frame(ShaderprobeBreadcrumbs* crumbs);

/* Pass it the results of waits and presents. It reports the first VK_ERROR_DEVICE_LOST, and returns
 * `result`. */
SHADERPROBE_API VkResult shaderprobe_breadcrumbs_check(ShaderprobeBreadcrumbs* crumbs,
                                                       VkResult result);

/* Reports now, on this thread, whatever state the device is in. */
SHADERPROBE_API ShaderprobeStatus shaderprobe_breadcrumbs_report(
    ShaderprobeBreadcrumbs* crumbs, ShaderprobeReportFunction on_report, void* user_data);

/* Why this thread's latest failed call of this library failed. */
SHADERPROBE_API const char* shaderprobe_breadcrumbs_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
