add_library(shaderprobe_test_support STATIC capturing_device.cpp folders.cpp replaying.cpp
                                            shaders.cpp workers.cpp)
target_link_libraries(shaderprobe_test_support PUBLIC shaderprobe_capture shaderprobe_gpu shaderprobe_os
                                                      nlohmann_json::nlohmann_json)
target_compile_options(shaderprobe_test_support PRIVATE -O0)

# Apart from the rest, which programs without GoogleTest link too.
add_library(shaderprobe_test_tracing STATIC tracing.cpp)
target_compile_options(shaderprobe_test_tracing PRIVATE -O0)
target_link_libraries(shaderprobe_test_tracing PUBLIC shaderprobe_test_support GTest::gmock)

# From NAME_layer.cpp, for test::mock_layer.
function(add_mock_layer name)
  add_library(shaderprobe_${name}_layer MODULE ${name}_layer.cpp)
  target_link_libraries(shaderprobe_${name}_layer PRIVATE Vulkan::Headers)
  set_target_properties(shaderprobe_${name}_layer PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()
