add_library(shaderprobe_live STATIC
  connection.cpp
  costs.cpp
  event_list.cpp
  heatmap.cpp
  probed_pipelines.cpp
  run.cpp
  server.cpp
  sweeps.cpp
  trace.cpp)
target_link_libraries(shaderprobe_live PUBLIC shaderprobe_replay PRIVATE fmt::fmt shaderprobe_launch)
