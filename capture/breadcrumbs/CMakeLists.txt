# The library and the layer each link the core, so they share no state.
add_library(shaderprobe_breadcrumbs_core STATIC
  gpu.cpp
  handover.cpp
  markers.cpp
  objects.cpp
  queue.cpp
  recording.cpp
  report_json.cpp
  report_text.cpp
  submit.cpp
  timeline.cpp
  tracker.cpp
  tree.cpp
  wording.cpp
  ../layer/dispatch.cpp)
target_link_libraries(shaderprobe_breadcrumbs_core
  PUBLIC Threads::Threads Vulkan::Headers
  PRIVATE nlohmann_json::nlohmann_json)

add_library(shaderprobe_breadcrumbs_layer MODULE
  layer/command_intercepts.cpp
  layer/entry_points.cpp
  layer/object_intercepts.cpp
  layer/queue_intercepts.cpp
  layer/settings.cpp)
target_link_libraries(shaderprobe_breadcrumbs_layer PRIVATE shaderprobe_breadcrumbs_core)
# The loader unloads layers with each instance, but ours has an exit handler and descriptors to keep.
target_link_options(shaderprobe_breadcrumbs_layer PRIVATE LINKER:-z,nodelete)
add_explicit_layer(shaderprobe_breadcrumbs_layer shaderprobe_breadcrumbs.json
                   ${PROJECT_SOURCE_DIR}/capture/trigger/exports.map)

add_library(shaderprobe_breadcrumbs SHARED api.cpp)
target_include_directories(shaderprobe_breadcrumbs PUBLIC
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/capture/hook>)
target_link_libraries(shaderprobe_breadcrumbs PRIVATE shaderprobe_breadcrumbs_core)
target_link_options(shaderprobe_breadcrumbs PRIVATE LINKER:--no-undefined LINKER:--gc-sections
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(shaderprobe_breadcrumbs PROPERTIES
                      VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME breadcrumbs
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

install(TARGETS shaderprobe_breadcrumbs EXPORT shaderprobe
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY shaderprobe TYPE INCLUDE)

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(shaderprobe-breadcrumbs.pc.in shaderprobe-breadcrumbs.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shaderprobe-breadcrumbs.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
