add_executable(shaderprobe-compiler main.cpp)
target_link_libraries(shaderprobe-compiler PRIVATE shaderprobe_instrument shaderprobe_os)
set_target_properties(shaderprobe-compiler PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${SHADERPROBE_PRIVATE_BUILD_DIR})
install(TARGETS shaderprobe-compiler DESTINATION ${SHADERPROBE_PRIVATE_DIR})
