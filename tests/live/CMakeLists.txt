function(add_live_program name)
  add_executable(${name} program.cpp)
  embed_shaders(${name} FLAGS -g --target-env vulkan1.1 SOURCES count.comp cover.vert place.frag)
  target_link_libraries(${name} PRIVATE shaderprobe_gpu Threads::Threads)
endfunction()
add_live_program(live-test-program)

# The program and the layer once more, under ThreadSanitizer.
add_live_program(live-test-program-tsan)
get_target_property(sources shaderprobe_layer SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/capture/layer/)
add_library(shaderprobe_layer_tsan MODULE ${sources})
target_link_libraries(shaderprobe_layer_tsan PRIVATE Vulkan::Headers ${VULKAN_SAFE_STRUCTS})
target_link_options(shaderprobe_layer_tsan PRIVATE LINKER:--gc-sections
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/capture/layer/exports.map)
set(folder ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tsan-layer)
set_target_properties(shaderprobe_layer_tsan PROPERTIES
                      OUTPUT_NAME shaderprobe_layer LIBRARY_OUTPUT_DIRECTORY ${folder})
configure_file(${PROJECT_SOURCE_DIR}/capture/layer/shaderprobe_replay.json ${folder}/layer.json COPYONLY)
foreach(target live-test-program-tsan shaderprobe_layer_tsan)
  target_compile_options(${target} PRIVATE -O0 -fsanitize=thread)
  target_link_options(${target} PRIVATE -fsanitize=thread)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()

add_suite(live-tests frames_test.cpp library_test.cpp stages_test.cpp)
target_link_libraries(live-tests PRIVATE shaderprobe_probes)
add_dependencies(live-tests live-test-program live-test-program-tsan shaderprobe_layer_tsan
                 shaderprobe-engine-example shaderprobe-stages)
