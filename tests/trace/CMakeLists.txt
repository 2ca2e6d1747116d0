add_suite(trace-tests fidelity_test.cpp fragments_test.cpp player_test.cpp property_test.cpp
                      random_shader.cpp recompute_test.cpp report_test.cpp selection_test.cpp
                      source_test.cpp stages_test.cpp values_test.cpp)
# Beside the program, so that the build can be carried to another machine.
configure_file(trace_format1.json ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/trace_format1.json COPYONLY)

# Needs a real GPU, so CTest does not run it.
add_executable(trace-gpu-tests gpu_only_test.cpp)
target_compile_options(trace-gpu-tests PRIVATE -O0)
target_link_libraries(trace-gpu-tests PRIVATE shaderprobe_test_tracing GTest::gtest_main)
add_dependencies(trace-gpu-tests shaderprobe)
