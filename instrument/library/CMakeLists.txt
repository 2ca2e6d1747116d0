# Only the one class is exported, so that an engine may have its own SPIRV-Tools or SPIRV-Cross.
add_library(shaderprobe_probes SHARED probed_shader.cpp)
target_include_directories(shaderprobe_probes PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(shaderprobe_probes INTERFACE cxx_std_20)
target_link_libraries(shaderprobe_probes PRIVATE shaderprobe_instrument)
target_link_options(shaderprobe_probes PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(shaderprobe_probes PROPERTIES
                      VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME instrument
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

install(TARGETS shaderprobe_probes EXPORT shaderprobe
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY shaderprobe TYPE INCLUDE)
