add_executable(shaderprobe-engine-example main.cpp)
target_link_libraries(shaderprobe-engine-example PRIVATE shaderprobe_gpu shaderprobe_probes)
embed_shaders(shaderprobe-engine-example FLAGS -g SOURCES collatz.comp)
