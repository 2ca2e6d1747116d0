add_library(shaderprobe_layer MODULE
  command_intercepts.cpp
  control.cpp
  device.cpp
  dispatch.cpp
  entry_points.cpp
  exchange.cpp
  features.cpp
  live.cpp
  live_link.cpp
  live_pipelines.cpp
  object_intercepts.cpp
  pipelines.cpp
  pushed_descriptors.cpp
  queries.cpp
  queue_intercepts.cpp
  record_buffer.cpp
  recording.cpp
  swapped_stage.cpp
  targets.cpp
  variants.cpp
  work_intercepts.cpp
  workarounds.cpp)
target_link_libraries(shaderprobe_layer PRIVATE Vulkan::Headers ${VULKAN_SAFE_STRUCTS})
add_explicit_layer(shaderprobe_layer shaderprobe_replay.json
                   ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
