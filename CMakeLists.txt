cmake_minimum_required(VERSION 3.25)
project(shaderprobe VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Traces, timings and heatmaps of shaders, from RenderDoc captures")

option(SHADERPROBE_TESTS "Build the tests and benchmarks" ON)
option(SHADERPROBE_PANEL "Build the Qt panel and the RenderDoc extension" ON)
option(SHADERPROBE_SANITIZE "Build the command line and the tests under ASan and UBSan" OFF)
option(SHADERPROBE_FUZZ "With SHADERPROBE_SANITIZE, build the fuzzer and its coverage probes" OFF)
set(SHADERPROBE_QT "" CACHE STRING "The major version of Qt and KSyntaxHighlighting, if not the newest")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BuildSettings)
include(Dependencies)
include(Shaders)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cli)
add_subdirectory(instrument)
add_subdirectory(capture)
add_subdirectory(replay)
add_subdirectory(captures)
if(SHADERPROBE_PANEL)
  if(NOT SHADERPROBE_QT)
    find_package(KF6SyntaxHighlighting QUIET)
    set(SHADERPROBE_QT 5)
    if(KF6SyntaxHighlighting_FOUND)
      set(SHADERPROBE_QT 6)
    endif()
  endif()
  add_subdirectory(qt_extension)
endif()

if(SHADERPROBE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

add_custom_target(check-includes ALL
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)

install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
include(Packages)
