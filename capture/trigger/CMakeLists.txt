add_library(shaderprobe_mailbox STATIC mailbox.cpp)

add_library(shaderprobe_trigger MODULE layer.cpp trigger.cpp)
target_link_libraries(shaderprobe_trigger PRIVATE
                      shaderprobe_capture_objects shaderprobe_mailbox Vulkan::Headers)
# The loader unloads layers with each instance, but ours has an exit handler and state to keep.
target_link_options(shaderprobe_trigger PRIVATE LINKER:-z,nodelete LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(shaderprobe_trigger PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${SHADERPROBE_PRIVATE_BUILD_DIR}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(shaderprobe_opengl_trigger MODULE opengl.cpp trigger.cpp)
target_link_libraries(shaderprobe_opengl_trigger PRIVATE shaderprobe_capture_objects shaderprobe_mailbox)
target_link_options(shaderprobe_opengl_trigger PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(shaderprobe_opengl_trigger PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${SHADERPROBE_PRIVATE_BUILD_DIR})

set(manifests trigger/vulkan/implicit_layer.d)
configure_file(shaderprobe_trigger.json
               ${SHADERPROBE_PRIVATE_BUILD_DIR}/${manifests}/shaderprobe_trigger.json COPYONLY)
install(TARGETS shaderprobe_trigger shaderprobe_opengl_trigger DESTINATION ${SHADERPROBE_PRIVATE_DIR})
install(FILES shaderprobe_trigger.json DESTINATION ${SHADERPROBE_PRIVATE_DIR}/${manifests})
