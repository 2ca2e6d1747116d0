add_executable(shaderprobe-stages main.cpp)
target_link_libraries(shaderprobe-stages PRIVATE shaderprobe_gpu)
embed_shaders(shaderprobe-stages FLAGS -g --target-env vulkan1.2 SOURCES
              ball.rchit ball.rint camera.rgen shade.rcall sky.rmiss stairs.frag stairs.mesh
              stairs.task wall.rahit wall.rchit)
install(TARGETS shaderprobe-stages)
