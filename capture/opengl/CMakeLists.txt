add_library(shaderprobe_opengl MODULE
  context.cpp
  device.cpp
  entry_points.cpp
  overrides.cpp
  programs.cpp
  records.cpp
  uniforms.cpp
  variant.cpp
  ../layer/exchange.cpp
  ../layer/pulse.cpp)
target_link_libraries(shaderprobe_opengl PRIVATE shaderprobe_rebind)
target_include_directories(shaderprobe_opengl SYSTEM PRIVATE ${OPENGL_INCLUDE_DIR})
target_link_options(shaderprobe_opengl PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/capture/hook/exports.map)
set_target_properties(shaderprobe_opengl PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${SHADERPROBE_PRIVATE_BUILD_DIR}/layer)
install(TARGETS shaderprobe_opengl DESTINATION ${SHADERPROBE_PRIVATE_DIR}/layer)
