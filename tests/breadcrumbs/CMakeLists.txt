add_executable(breadcrumbs-bench bench.cpp bench_frames.cpp)
target_link_libraries(breadcrumbs-bench PRIVATE fmt::fmt shaderprobe_gpu shaderprobe_os)
embed_shaders(breadcrumbs-bench SOURCES shaders/ball.frag shaders/ball.vert)
add_dependencies(breadcrumbs-bench shaderprobe_breadcrumbs_layer)

add_library(shaderprobe_faulty_layer MODULE faulty_layer.cpp)
target_link_libraries(shaderprobe_faulty_layer PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
set_target_properties(shaderprobe_faulty_layer PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/faulty)
configure_file(faulty_layer.json ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/faulty/faulty_layer.json COPYONLY)

function(add_subject name)
  add_executable(${name} subject.cpp subject_marks.cpp)
  target_link_libraries(${name} PRIVATE shaderprobe_gpu Threads::Threads)
  embed_shaders(${name} SOURCES shaders/count.comp shaders/cover.vert shaders/flat.frag)
endfunction()

add_subject(breadcrumbs-subject)
target_link_libraries(breadcrumbs-subject PRIVATE shaderprobe_breadcrumbs)

# Second copies of the layer and of the program with the C API, for ThreadSanitizer.
function(sources_of target result)
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/capture/breadcrumbs/)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
sources_of(shaderprobe_breadcrumbs_core core_sources)
sources_of(shaderprobe_breadcrumbs_layer layer_sources)
sources_of(shaderprobe_breadcrumbs api_sources)

add_library(breadcrumbs_core_tsan STATIC ${core_sources})
target_compile_options(breadcrumbs_core_tsan PUBLIC -fsanitize=thread -O0 -g1)
target_link_options(breadcrumbs_core_tsan PUBLIC -fsanitize=thread)
target_link_libraries(breadcrumbs_core_tsan PUBLIC Threads::Threads Vulkan::Headers
                                            PRIVATE nlohmann_json::nlohmann_json)

add_library(breadcrumbs_layer_tsan MODULE ${layer_sources})
target_link_libraries(breadcrumbs_layer_tsan PRIVATE breadcrumbs_core_tsan)
target_link_options(breadcrumbs_layer_tsan PRIVATE LINKER:-z,nodelete)
set_target_properties(breadcrumbs_layer_tsan PROPERTIES
                      OUTPUT_NAME shaderprobe_breadcrumbs_layer
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tsan)
configure_file(${PROJECT_SOURCE_DIR}/capture/breadcrumbs/shaderprobe_breadcrumbs.json
               ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tsan/shaderprobe_breadcrumbs.json COPYONLY)

add_subject(breadcrumbs-subject-tsan)
target_sources(breadcrumbs-subject-tsan PRIVATE ${api_sources})
target_include_directories(breadcrumbs-subject-tsan PRIVATE
                           $<TARGET_PROPERTY:shaderprobe_breadcrumbs,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(breadcrumbs-subject-tsan PRIVATE breadcrumbs_core_tsan)

# Each copy would be linted again.
set_target_properties(breadcrumbs_core_tsan breadcrumbs_layer_tsan breadcrumbs-subject-tsan
                      PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_suite(breadcrumbs-tests faults_test.cpp finished_test.cpp guest_test.cpp replay_test.cpp)
target_link_libraries(breadcrumbs-tests PRIVATE shaderprobe_breadcrumbs)
add_dependencies(breadcrumbs-tests breadcrumbs-bench breadcrumbs-subject breadcrumbs-subject-tsan
                 breadcrumbs_layer_tsan shaderprobe_faulty_layer)
