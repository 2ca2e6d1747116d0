find_package(GTest REQUIRED)
include(GoogleTest)

sanitize_from_here()
add_subdirectory(support)
add_subdirectory(capture)

# add_suite(NAME SOURCE...): a GoogleTest program that may run the command line or link the session.
function(add_suite name)
  add_executable(${name} ${ARGN})
  # Tests spend their time in replays, and GoogleTest's macros are slow to optimise.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE shaderprobe_replay shaderprobe_test_tracing fmt::fmt
                                        GTest::gtest_main)
  add_dependencies(${name} shaderprobe)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${name})
endfunction()

add_subdirectory(batch)
add_subdirectory(bench)
add_subdirectory(breadcrumbs)
add_subdirectory(fuzz)
add_subdirectory(instrument)
add_subdirectory(live)
add_subdirectory(opengl)
if(SHADERPROBE_PANEL)
  add_subdirectory(qt_extension)
endif()
add_subdirectory(reliability)
add_subdirectory(replay)
add_subdirectory(serve)
add_subdirectory(sweeps)
add_subdirectory(trace)
add_subdirectory(worker)
