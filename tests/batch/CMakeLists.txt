add_suite(batch-tests folders_test.cpp gates_test.cpp judging_test.cpp matching_test.cpp
                      runs_test.cpp)
target_link_libraries(batch-tests PRIVATE shaderprobe_batch)
add_dependencies(batch-tests shaderprobe-sample)
file(COPY baseline_format1 DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
