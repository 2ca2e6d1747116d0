add_library(shaderprobe_gpu STATIC
            bindings.cpp buffer.cpp commands.cpp device.cpp features.cpp image.cpp pass.cpp
            pipeline.cpp png.cpp rays.cpp)
target_link_libraries(shaderprobe_gpu PUBLIC volk PRIVATE PNG::PNG)
