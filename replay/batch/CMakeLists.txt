sources_in(sources .)
add_library(shaderprobe_batch STATIC ${sources})
target_compile_options(shaderprobe_batch PRIVATE -O1)
target_compile_definitions(shaderprobe_batch PRIVATE SHADERPROBE_VERSION="${PROJECT_VERSION}")
target_link_libraries(shaderprobe_batch
  PUBLIC shaderprobe_replay
  PRIVATE fmt::fmt LibArchive::LibArchive Threads::Threads tomlplusplus::tomlplusplus)
