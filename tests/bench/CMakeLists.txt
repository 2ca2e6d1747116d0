add_executable(shaderprobe-bench cold.cpp main.cpp savings.cpp scaling.cpp serving.cpp timing.cpp
               tracing.cpp workloads.cpp)
# What it measures lies in the libraries.
target_compile_options(shaderprobe-bench PRIVATE -O0)
target_link_libraries(shaderprobe-bench PRIVATE shaderprobe_replay shaderprobe_test_support fmt::fmt)
add_dependencies(shaderprobe-bench shaderprobe)

file(GLOB_RECURSE shaders CONFIGURE_DEPENDS shaders/*)
foreach(file baselines.py serving.py ${shaders})
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${SHADERPROBE_PRIVATE_BUILD_DIR}/bench/${name} COPYONLY)
endforeach()
