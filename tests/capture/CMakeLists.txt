add_executable(capture-test-program headless_program.cpp)
target_link_libraries(capture-test-program PRIVATE shaderprobe_test_support)

add_executable(capture-test-c c_program.c)
target_link_libraries(capture-test-c PRIVATE shaderprobe_capture volk)
target_compile_options(capture-test-c PRIVATE -Wpedantic)
set_target_properties(capture-test-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

add_executable(capture-tests command_test.cpp gpu_test.cpp hook_test.cpp inspect.cpp launch_test.cpp
                             sample_test.cpp support_test.cpp)
target_compile_options(capture-tests PRIVATE -O0)
target_link_libraries(capture-tests PRIVATE
                      shaderprobe_launch shaderprobe_test_support GTest::gmock GTest::gtest_main
                      PNG::PNG ZLIB::ZLIB)
add_dependencies(capture-tests capture-test-c capture-test-program shaderprobe shaderprobe-sample)
# Its names clash with those of launch_test.cpp.
set_source_files_properties(command_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
gtest_discover_tests(capture-tests DISCOVERY_MODE PRE_TEST)
