add_library(shaderprobe_launch STATIC capture_program.cpp cue.cpp exchange.cpp journal.cpp
                                      renderdoc_layer.cpp supervision.cpp)
target_link_libraries(shaderprobe_launch PRIVATE fmt::fmt nlohmann_json::nlohmann_json shaderprobe_mailbox
                                                 shaderprobe_os ${CMAKE_DL_LIBS})
add_dependencies(shaderprobe_launch shaderprobe_guard shaderprobe_opengl_trigger shaderprobe_trigger)
