add_executable(shaderprobe-sample main.cpp scene.cpp)
target_link_libraries(shaderprobe-sample PRIVATE shaderprobe_capture shaderprobe_gpu)
install(TARGETS shaderprobe-sample)

# The same shaders twice: with their source, and with no names at all, as a shipped game has them.
function(add_scene_shaders variant flag)
  set(target shaderprobe_scene_${variant})
  add_library(${target} OBJECT shaders.cpp)
  target_compile_definitions(${target} PRIVATE SCENE_SHADERS=${variant}_shaders)
  embed_shaders(${target} FLAGS ${flag} SOURCES
                fullscreen.vert height.comp sky.frag terrain.frag terrain.vert tonemap.frag
                water.frag water.vert)
  target_link_libraries(shaderprobe-sample PRIVATE ${target})
endfunction()
add_scene_shaders(debug -g)
add_scene_shaders(stripped -g0)
