function(add_live_program name)
  add_executable(${name} program.cpp)
  embed_shaders(${name} FLAGS -g --target-env vulkan1.1 SOURCES count.comp cover.vert place.frag)
  target_link_libraries(${name} PRIVATE shaderprobe_gpu Threads::Threads)
endfunction()
add_live_program(live-test-program)

# The program and the layer once more, under ThreadSanitizer.
add_live_program(live-test-program-tsan)
get_target_property(sources shaderprobe_layer SOURCES)
list(FILTER sources INCLUDE REGEX cpp$)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/capture/layer/)
add_library(shaderprobe_layer_tsan MODULE ${sources})
target_link_libraries(shaderprobe_layer_tsan PRIVATE Vulkan::Headers)
embed_shaders(shaderprobe_layer_tsan FLAGS --target-env vulkan1.1
              SOURCES ${PROJECT_SOURCE_DIR}/capture/layer/binding_tables.comp)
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

add_suite(live-tests frames_test.cpp library_test.cpp stages_test.cpp vulkan14_test.cpp)

# Where the system's headers are older, scripts/test unpacks newer ones. Its tests fail without them.
set(newer_headers ${PROJECT_SOURCE_DIR}/build/vulkan-headers/usr/include)
if(Vulkan_VERSION VERSION_GREATER_EQUAL 1.4 OR EXISTS ${newer_headers})
  add_executable(vulkan14-program vulkan14/compute.cpp vulkan14/drawing.cpp vulkan14/harness.cpp)
  embed_shaders(vulkan14-program FLAGS -g --target-env vulkan1.1
                SOURCES vulkan14/column.frag vulkan14/corner.vert vulkan14/root.frag
                        vulkan14/sample.frag vulkan14/tally.comp)
  target_compile_options(vulkan14-program PRIVATE -O0)
  target_include_directories(vulkan14-program SYSTEM PRIVATE ${newer_headers})
  target_link_libraries(vulkan14-program PRIVATE Vulkan::Vulkan)
  add_dependencies(live-tests vulkan14-program)
endif()

target_link_libraries(live-tests PRIVATE shaderprobe_probes)
add_dependencies(live-tests live-test-program live-test-program-tsan shaderprobe_layer_tsan
                 shaderprobe-engine-example shaderprobe-stages)

# CTest does not run it.
add_executable(newer-systems-tests newer_systems_test.cpp)
target_compile_options(newer-systems-tests PRIVATE -O0)
target_link_libraries(newer-systems-tests PRIVATE shaderprobe_test_tracing GTest::gtest_main)
add_dependencies(newer-systems-tests shaderprobe shaderprobe-stages)
