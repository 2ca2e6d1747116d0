add_library(shaderprobe_test_support STATIC capturing_device.cpp folders.cpp replaying.cpp
                                            shaders.cpp workers.cpp)
target_link_libraries(shaderprobe_test_support PUBLIC shaderprobe_capture shaderprobe_gpu shaderprobe_os
                                                      nlohmann_json::nlohmann_json)
