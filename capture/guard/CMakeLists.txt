add_library(shaderprobe_guard MODULE guard.c)
target_link_libraries(shaderprobe_guard PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(shaderprobe_guard PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${SHADERPROBE_PRIVATE_BUILD_DIR})
install(TARGETS shaderprobe_guard DESTINATION ${SHADERPROBE_PRIVATE_DIR})
