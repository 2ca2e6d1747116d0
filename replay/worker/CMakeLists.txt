set(files adapter.py events.py main.py opengl.py outputs.py state.py transfers.py versions.py)
foreach(file IN LISTS files)
  configure_file(${file} ${SHADERPROBE_PRIVATE_BUILD_DIR}/worker/${file} COPYONLY)
endforeach()
install(FILES ${files} DESTINATION ${SHADERPROBE_PRIVATE_DIR}/worker)

add_library(shaderprobe_bridge MODULE bridge.cpp)
target_include_directories(shaderprobe_bridge SYSTEM PRIVATE ${PYTHON_INCLUDE_DIR})
target_link_libraries(shaderprobe_bridge PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(shaderprobe_bridge PROPERTIES PREFIX "" OUTPUT_NAME bridge
                      LIBRARY_OUTPUT_DIRECTORY ${SHADERPROBE_PRIVATE_BUILD_DIR}/worker)
install(TARGETS shaderprobe_bridge DESTINATION ${SHADERPROBE_PRIVATE_DIR}/worker)
