add_library(shaderprobe_gl STATIC context.cpp)
target_link_libraries(shaderprobe_gl PUBLIC OpenGL::EGL OpenGL::OpenGL)

add_executable(shaderprobe-opengl-sample main.cpp)
target_link_libraries(shaderprobe-opengl-sample PRIVATE shaderprobe_capture shaderprobe_gl)
install(TARGETS shaderprobe-opengl-sample)
