add_suite(real-capture-tests real_captures_test.cpp)
add_suite(replay-tests clocks_test.cpp errors_test.cpp events_test.cpp heatmap_test.cpp
                       pipelines_test.cpp profile_test.cpp state_test.cpp)
target_link_libraries(replay-tests PRIVATE OpenEXR::OpenEXR PNG::PNG)
add_dependencies(replay-tests shaderprobe-opengl-sample)
