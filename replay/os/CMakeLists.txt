add_library(shaderprobe_os STATIC descriptor.cpp files.cpp guard.cpp listener.cpp process.cpp
                                  scratch.cpp standard_lines.cpp)
target_compile_definitions(shaderprobe_os PRIVATE
                           SHADERPROBE_PRIVATE_DIR="${SHADERPROBE_PRIVATE_DIR}")
target_link_libraries(shaderprobe_os PRIVATE fmt::fmt )
