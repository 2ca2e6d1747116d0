add_mock_layer(losing)
add_suite(sweep-tests check_test.cpp races_test.cpp undefined_test.cpp unwritten_test.cpp
          format_test.cpp incomplete_test.cpp printf_test.cpp
                      replace_test.cpp round_trip_test.cpp watch_test.cpp)
target_link_libraries(sweep-tests PRIVATE OpenEXR::OpenEXR PNG::PNG)
add_dependencies(sweep-tests shaderprobe_losing_layer)
