add_subdirectory(python)
add_subdirectory(worker)

sanitize_from_here()
add_subdirectory(os)
add_subdirectory(batch)
add_subdirectory(compiler)
add_subdirectory(launch)
add_subdirectory(live)

add_library(shaderprobe_replay STATIC
  analysis/batches.cpp
  analysis/change.cpp
  analysis/check.cpp
  analysis/coverage.cpp
  analysis/edits.cpp
  analysis/findings.cpp
  analysis/heatmap.cpp
  analysis/heatmap_targets.cpp
  analysis/message_book.cpp
  analysis/printf.cpp
  analysis/profile.cpp
  analysis/ranking.cpp
  analysis/rejection.cpp
  analysis/result.cpp
  analysis/selection.cpp
  analysis/stage_setup.cpp
  analysis/stage_tracer.cpp
  analysis/sweep.cpp
  analysis/trace.cpp
  analysis/tracer.cpp
  analysis/watch.cpp
  compiler/compiler.cpp
  report/canvas.cpp
  report/change_report.cpp
  report/check_report.cpp
  report/common.cpp
  report/diff_report.cpp
  report/events_report.cpp
  report/fidelity_report.cpp
  report/grid_files.cpp
  report/grid_picture.cpp
  report/heatmap_picture.cpp
  report/heatmap_report.cpp
  report/printf_report.cpp
  report/profile_json.cpp
  report/profile_text.cpp
  report/ranking_report.cpp
  report/read_results.cpp
  report/state_report.cpp
  report/text.cpp
  report/trace_report.cpp
  report/watch_report.cpp
  session/devices.cpp
  session/dialect.cpp
  session/difference.cpp
  session/fidelity.cpp
  session/hosts.cpp
  session/image.cpp
  session/in_flight.cpp
  session/marked_replay.cpp
  session/matching.cpp
  session/open_capture.cpp
  session/opengl_info.cpp
  session/probe_host.cpp
  session/probes.cpp
  session/read_only.cpp
  session/renderdoc_home.cpp
  session/replies.cpp
  session/session.cpp
  session/shader.cpp
  session/worker.cpp)
target_link_libraries(shaderprobe_replay
  PUBLIC shaderprobe_instrument shaderprobe_os
  PRIVATE fmt::fmt OpenEXR::OpenEXR PNG::PNG volk)
target_include_directories(shaderprobe_replay SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR} ${OPENGL_EGL_INCLUDE_DIRS})
add_dependencies(shaderprobe_replay shaderprobe-compiler shaderprobe_bridge shaderprobe_guard shaderprobe_opengl
                 shaderprobe_breadcrumbs_layer shaderprobe_layer)

# The panel's program reads the same command line.
add_library(shaderprobe_options STATIC
  cli/arguments.cpp
  cli/command_line.cpp
  cli/common_options.cpp
  cli/console.cpp
  cli/context.cpp
  cli/manual.cpp
  cli/open_captures.cpp
  cli/ui_command.cpp)
target_compile_definitions(shaderprobe_options PUBLIC SHADERPROBE_VERSION="${PROJECT_VERSION}")
target_link_libraries(shaderprobe_options PUBLIC shaderprobe_replay fmt::fmt PRIVATE CLI11::CLI11)

add_executable(shaderprobe
  commands/batch_command.cpp
  commands/breadcrumbs_command.cpp
  commands/capture_command.cpp
  commands/check_command.cpp
  commands/events_command.cpp
  commands/extension_command.cpp
  commands/heatmap_command.cpp
  commands/info_command.cpp
  commands/instrument_command.cpp
  commands/picture_command.cpp
  commands/printf_command.cpp
  commands/profile_command.cpp
  commands/server_command.cpp
  commands/source_command.cpp
  commands/state_command.cpp
  commands/trace_command.cpp
  commands/watch_command.cpp
  commands/main.cpp
  serve/calls.cpp
  serve/json_rpc.cpp
  serve/mcp.cpp
  serve/parameters.cpp
  serve/schemas.cpp
  serve/serve.cpp)
target_link_libraries(shaderprobe PRIVATE shaderprobe_batch shaderprobe_launch shaderprobe_live
                                          shaderprobe_options CLI11::CLI11 Threads::Threads)
add_dependencies(shaderprobe shaderprobe_breadcrumbs_layer shaderprobe_lavapipe)
# Optimising the parser would take longer than all that it ever runs.
target_compile_options(shaderprobe_options PRIVATE -O1)
target_compile_options(shaderprobe PRIVATE -O1)
install(TARGETS shaderprobe)

set(man_page ${PROJECT_BINARY_DIR}/share/shaderprobe.1)
set(completion ${PROJECT_BINARY_DIR}/share/shaderprobe)
set(schemas ${PROJECT_BINARY_DIR}/share/schemas.json)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
add_custom_command(TARGET shaderprobe POST_BUILD
  COMMAND shaderprobe --man > ${man_page}
  COMMAND shaderprobe --completion > ${completion}
  COMMAND shaderprobe schema > ${schemas}
  BYPRODUCTS ${schemas} ${man_page} ${completion})
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${schemas} DESTINATION ${CMAKE_INSTALL_DATADIR}/shaderprobe)
