add_library(shaderprobe_layer MODULE
  command_intercepts.cpp
  control.cpp
  device.cpp
  dispatch.cpp
  entry_points.cpp
  features.cpp
  object_intercepts.cpp
  pipelines.cpp
  queries.cpp
  record_buffer.cpp
  recording.cpp
  targets.cpp
  variants.cpp)
target_link_libraries(shaderprobe_layer PRIVATE Vulkan::Headers ${VULKAN_SAFE_STRUCTS})
add_explicit_layer(shaderprobe_layer shaderprobe_replay.json
                   ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
