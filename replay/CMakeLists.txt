add_subdirectory(python)
add_subdirectory(worker)

sanitize_from_here()
add_subdirectory(os)
add_subdirectory(batch)
add_subdirectory(compiler)
add_subdirectory(launch)
add_subdirectory(live)

sources_in(sources analysis compare history queue report saved session target text)
add_library(shaderprobe_replay STATIC ${sources} compiler/compiler.cpp)
target_link_libraries(shaderprobe_replay
  PUBLIC shaderprobe_instrument shaderprobe_os
  PRIVATE fmt::fmt OpenEXR::OpenEXR PNG::PNG resolv Threads::Threads volk ZLIB::ZLIB)
target_include_directories(shaderprobe_replay SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR}
                           ${OPENGL_EGL_INCLUDE_DIRS})
add_dependencies(shaderprobe_replay shaderprobe-compiler shaderprobe_bridge shaderprobe_guard shaderprobe_opengl
                 shaderprobe_breadcrumbs_layer shaderprobe_layer)

# The panel's program reads the same command line.
sources_in(sources cli)
add_library(shaderprobe_options STATIC ${sources})
target_compile_definitions(shaderprobe_options PUBLIC SHADERPROBE_VERSION="${PROJECT_VERSION}")
target_link_libraries(shaderprobe_options PUBLIC shaderprobe_replay fmt::fmt
                                          PRIVATE shaderprobe_live CLI11::CLI11)

sources_in(sources commands serve)
add_executable(shaderprobe ${sources})
target_link_libraries(shaderprobe PRIVATE shaderprobe_batch shaderprobe_launch shaderprobe_live
                                          shaderprobe_options CLI11::CLI11 Threads::Threads)
add_dependencies(shaderprobe shaderprobe_breadcrumbs_layer shaderprobe_lavapipe)
# Optimising the parser would take longer than all that it ever runs.
target_compile_options(shaderprobe_options PRIVATE -O1)
target_compile_options(shaderprobe PRIVATE -O1)
install(TARGETS shaderprobe)

set(man_page ${PROJECT_BINARY_DIR}/share/shaderprobe.1)
set(completion ${PROJECT_BINARY_DIR}/share/shaderprobe)
set(zsh_completion ${PROJECT_BINARY_DIR}/share/_shaderprobe)
set(schemas ${PROJECT_BINARY_DIR}/share/schemas.json)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
add_custom_command(TARGET shaderprobe POST_BUILD
  COMMAND shaderprobe --man > ${man_page}
  COMMAND shaderprobe --completion > ${completion}
  COMMAND shaderprobe --zsh-completion > ${zsh_completion}
  COMMAND shaderprobe --fish-completion > ${completion}.fish
  COMMAND shaderprobe schema > ${schemas}
  BYPRODUCTS ${schemas} ${man_page} ${completion} ${zsh_completion} ${completion}.fish)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${zsh_completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${completion}.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES ${schemas} DESTINATION ${CMAKE_INSTALL_DATADIR}/shaderprobe)
