add_executable(capture-tests gpu_test.cpp inspect.cpp support_test.cpp)
target_link_libraries(capture-tests PRIVATE shaderprobe_test_support GTest::gmock GTest::gtest_main)
gtest_discover_tests(capture-tests DISCOVERY_MODE PRE_TEST)
