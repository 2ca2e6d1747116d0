add_library(shaderprobe_readers STATIC modules.cpp readers.cpp records.cpp results.cpp
                                       ${PROJECT_SOURCE_DIR}/instrument/library/probed_shader.cpp)
target_compile_options(shaderprobe_readers PRIVATE -O1)
target_include_directories(shaderprobe_readers PRIVATE ${PROJECT_SOURCE_DIR}/instrument/library)
target_link_libraries(shaderprobe_readers PUBLIC shaderprobe_batch shaderprobe_replay fmt::fmt)

add_suite(fuzz-tests kept_test.cpp)
target_link_libraries(fuzz-tests PRIVATE shaderprobe_readers)
target_compile_definitions(fuzz-tests PRIVATE SHADERPROBE_KEPT="${CMAKE_CURRENT_SOURCE_DIR}/kept")

# Every build compiles it, so that it is linted.
add_library(shaderprobe_fuzzer OBJECT fuzzer.cpp)
target_link_libraries(shaderprobe_fuzzer PUBLIC shaderprobe_readers)
if(SHADERPROBE_FUZZ)
  add_executable(shaderprobe-fuzz)
  target_link_libraries(shaderprobe-fuzz PRIVATE shaderprobe_fuzzer)
  target_link_options(shaderprobe-fuzz PRIVATE -fsanitize=fuzzer)
endif()
