add_suite(batch-tests gates_test.cpp runs_test.cpp)
file(COPY baseline_format1 DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
