add_executable(breadcrumbs-bench bench.cpp bench_frames.cpp)
target_link_libraries(breadcrumbs-bench PRIVATE fmt::fmt shaderprobe_gpu shaderprobe_os)
embed_shaders(breadcrumbs-bench SOURCES shaders/ball.frag shaders/ball.vert)
add_dependencies(breadcrumbs-bench shaderprobe_breadcrumbs_layer)
