# Puts a layer and its manifest in the folder that shaderprobe tells the Vulkan loader of.
function(add_explicit_layer target manifest exports)
  target_link_options(${target} PRIVATE
    LINKER:--no-undefined LINKER:--gc-sections LINKER:--version-script=${exports})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${SHADERPROBE_PRIVATE_BUILD_DIR}/layer)
  configure_file(${manifest} ${SHADERPROBE_PRIVATE_BUILD_DIR}/layer/${manifest} COPYONLY)
  install(TARGETS ${target} DESTINATION ${SHADERPROBE_PRIVATE_DIR}/layer)
  install(FILES ${manifest} DESTINATION ${SHADERPROBE_PRIVATE_DIR}/layer)
endfunction()

add_library(shaderprobe_rebind STATIC beneath.cpp rebind.cpp)
target_link_libraries(shaderprobe_rebind PRIVATE ${CMAKE_DL_LIBS})

add_subdirectory(guard)
add_subdirectory(hook)
add_subdirectory(breadcrumbs)
add_subdirectory(trigger)
add_subdirectory(lavapipe)
add_subdirectory(layer)
add_subdirectory(opengl)
