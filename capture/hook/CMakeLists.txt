# The trigger layer links these objects itself, so that it shares no state with a program that
# also uses the hook.
add_library(shaderprobe_capture_objects OBJECT api.cpp ports.cpp recorder.cpp system.cpp)
target_include_directories(shaderprobe_capture_objects PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(shaderprobe_capture_objects SYSTEM PUBLIC ${RENDERDOC_INCLUDE_DIR})
target_link_libraries(shaderprobe_capture_objects PUBLIC shaderprobe_rebind ${CMAKE_DL_LIBS})

add_library(shaderprobe_capture SHARED $<TARGET_OBJECTS:shaderprobe_capture_objects>)
target_include_directories(shaderprobe_capture INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(shaderprobe_capture PRIVATE shaderprobe_rebind ${CMAKE_DL_LIBS})
target_link_options(shaderprobe_capture PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(shaderprobe_capture PROPERTIES
                      VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME capture
                      LINKER_LANGUAGE CXX LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

install(TARGETS shaderprobe_capture EXPORT shaderprobe
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY shaderprobe TYPE INCLUDE)
install(EXPORT shaderprobe NAMESPACE shaderprobe:: FILE shaderprobe-config.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/shaderprobe)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(shaderprobe-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shaderprobe-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/shaderprobe)

# Its paths lead from the file itself, so that an installation can be moved.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(shaderprobe-capture.pc.in shaderprobe-capture.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shaderprobe-capture.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
