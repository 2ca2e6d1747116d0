add_mock_layer(gpu)
add_suite(savings-tests experiments_test.cpp lanes_test.cpp safety_test.cpp settings_test.cpp warmer_test.cpp
                        ../trace/random_shader.cpp)
add_dependencies(savings-tests shaderprobe_gpu_layer)
