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
target_link_options(shaderprobe_layer PRIVATE
  LINKER:--no-undefined LINKER:--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(shaderprobe_layer PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${SHADERPROBE_PRIVATE_BUILD_DIR}/layer)
configure_file(shaderprobe_replay.json
               ${SHADERPROBE_PRIVATE_BUILD_DIR}/layer/shaderprobe_replay.json COPYONLY)

install(TARGETS shaderprobe_layer DESTINATION ${SHADERPROBE_PRIVATE_DIR}/layer)
install(FILES shaderprobe_replay.json DESTINATION ${SHADERPROBE_PRIVATE_DIR}/layer)
