sources_in(sources .)
add_library(shaderprobe_live STATIC ${sources})
target_link_libraries(shaderprobe_live PUBLIC shaderprobe_replay PRIVATE fmt::fmt shaderprobe_launch)
