add_suite(opengl-tests commands_test.cpp driver_test.cpp shaders_test.cpp)
target_link_libraries(opengl-tests PRIVATE shaderprobe_gl)
add_dependencies(opengl-tests shaderprobe-opengl-sample)
