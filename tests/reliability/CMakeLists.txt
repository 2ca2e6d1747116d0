add_library(shaderprobe_bad_disk MODULE bad_disk.cpp)
target_link_libraries(shaderprobe_bad_disk PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(shaderprobe_bad_disk PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_suite(reliability-tests compiler_test.cpp faults_test.cpp leaks_test.cpp limits_test.cpp
                            neighbours_test.cpp outputs_test.cpp places_test.cpp)
add_dependencies(reliability-tests shaderprobe_bad_disk capture-test-program)
