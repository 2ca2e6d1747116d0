add_library(shaderprobe_layer MODULE
  binding_tables.cpp
  chain_copy.cpp
  command_intercepts.cpp
  control.cpp
  create_info.cpp
  descriptor_intercepts.cpp
  device.cpp
  dispatch.cpp
  entry_points.cpp
  exchange.cpp
  features.cpp
  forwarded_commands.cpp
  gpu_buffer.cpp
  live.cpp
  live_link.cpp
  live_recording.cpp
  object_intercepts.cpp
  pipeline_intercepts.cpp
  pipelines.cpp
  pulse.cpp
  pushed_descriptors.cpp
  queries.cpp
  queue_intercepts.cpp
  record_buffer.cpp
  recording.cpp
  slot_descriptors.cpp
  stand_in.cpp
  statistics.cpp
  swapped_stage.cpp
  targets.cpp
  variant_cache.cpp
  variants.cpp
  work_intercepts.cpp
  workarounds.cpp)
embed_shaders(shaderprobe_layer FLAGS --target-env vulkan1.1 SOURCES binding_tables.comp)
target_link_libraries(shaderprobe_layer PRIVATE Vulkan::Headers)
add_explicit_layer(shaderprobe_layer shaderprobe_replay.json
                   ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
