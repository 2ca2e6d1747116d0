add_suite(savings-tests experiments_test.cpp lanes_test.cpp safety_test.cpp settings_test.cpp
                        ../trace/random_shader.cpp)
