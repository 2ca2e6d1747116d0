#pragma once

// The environment of the breadcrumbs layer. docs/breadcrumbs.md gives the values and defaults.

namespace shaderprobe::breadcrumbs {

constexpr const char* kLayerName = "VK_LAYER_SHADERPROBE_breadcrumbs";

/// Unless it is 1, the layer hands out the next layer's functions and does nothing.
constexpr const char* kEnableVariable = "SHADERPROBE_BREADCRUMBS";
/// The number of an inherited descriptor, which gets each report as one line of JSON.
constexpr const char* kDescriptorVariable = "SHADERPROBE_BREADCRUMBS_FD";
constexpr const char* kTimeoutVariable = "SHADERPROBE_BREADCRUMBS_TIMEOUT";
constexpr const char* kHistoryVariable = "SHADERPROBE_BREADCRUMBS_HISTORY";
constexpr const char* kExpandVariable = "SHADERPROBE_BREADCRUMBS_EXPAND";
constexpr const char* kDeviceDetailVariable = "SHADERPROBE_BREADCRUMBS_DEVICE_DETAIL";
constexpr const char* kPipelineDetailVariable = "SHADERPROBE_BREADCRUMBS_PIPELINE_DETAIL";
constexpr const char* kFrameVariable = "SHADERPROBE_BREADCRUMBS_FRAME";
/// If it is 1, each submission is a frame, also on a device that can present.
constexpr const char* kSubmissionsVariable = "SHADERPROBE_BREADCRUMBS_SUBMISSIONS";
/// If it is 1, the layer uses core Vulkan's markers even where there are finer ones.
constexpr const char* kCoreVariable = "SHADERPROBE_BREADCRUMBS_CORE";
/// If it is 1, each draw gets its own end marker.
constexpr const char* kEveryDrawVariable = "SHADERPROBE_BREADCRUMBS_EVERY_DRAW";

/// For `shaderprobe breadcrumbs`: a file, since its name passes through any wrapper. The layer adds
/// a line `{"process": ID}` for each device, with "report" and "text" for each report.
constexpr const char* kJournalVariable = "SHADERPROBE_BREADCRUMBS_JOURNAL";
/// For a replay: if it is 1, draws and dispatches are left out, so that a capture in which one
/// hangs can be opened for its list of events.
constexpr const char* kDryRunVariable = "SHADERPROBE_BREADCRUMBS_DRY_RUN";

}  // namespace shaderprobe::breadcrumbs
