find_package(Qt${SHADERPROBE_QT} REQUIRED COMPONENTS Test Widgets)

add_library(shaderprobe_panel_driver STATIC driver.cpp)
target_compile_options(shaderprobe_panel_driver PRIVATE -O0)
target_link_libraries(shaderprobe_panel_driver PUBLIC shaderprobe_panel shaderprobe_test_support
                                                      Qt::Test)

add_suite(panel-tests frame_test.cpp hosts_test.cpp pixels_test.cpp stepping_test.cpp
                      sweeps_test.cpp window_test.cpp)
target_link_libraries(panel-tests PRIVATE shaderprobe_panel_driver)
add_dependencies(panel-tests live-test-program shaderprobe-opengl-sample shaderprobe-ui)
configure_file(in_qrenderdoc.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/in_qrenderdoc.py COPYONLY)
configure_file(results_format1.json ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/results_format1.json COPYONLY)

target_sources(shaderprobe-bench PRIVATE ../bench/panel.cpp)
target_compile_definitions(shaderprobe-bench PRIVATE SHADERPROBE_PANEL)
target_link_libraries(shaderprobe-bench PRIVATE shaderprobe_panel_driver)
