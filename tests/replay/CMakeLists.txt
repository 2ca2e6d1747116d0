add_suite(real-capture-tests real_captures_test.cpp)
add_suite(replay-tests clocks_test.cpp errors_test.cpp events_test.cpp heatmap_test.cpp
                       large_test.cpp pipelines_test.cpp profile_test.cpp state_test.cpp)
target_link_libraries(replay-tests PRIVATE OpenEXR::OpenEXR PNG::PNG)
add_dependencies(replay-tests shaderprobe-opengl-sample)

# Once more with qrenderdoc as the worker's host. Those that need a Python of their own are left out.
find_program(QRENDERDOC qrenderdoc)
set(own_python Errors.*Worker*:Large.*:Errors.NoRenderDocOrNoDriver:Info.ExplainsWhatIsMissing)
gtest_discover_tests(replay-tests DISCOVERY_MODE PRE_TEST TEST_PREFIX InQrenderdoc.
                     TEST_FILTER -${own_python}:Errors.ASessionGoesOnAfterACrashOrACancel
                     PROPERTIES ENVIRONMENT SHADERPROBE_RENDERDOC=${QRENDERDOC})
