add_library(shaderprobe_lavapipe MODULE layer.cpp)
target_link_libraries(shaderprobe_lavapipe PRIVATE Vulkan::Headers)
add_explicit_layer(shaderprobe_lavapipe shaderprobe_lavapipe.json
                   ${PROJECT_SOURCE_DIR}/capture/trigger/exports.map)
