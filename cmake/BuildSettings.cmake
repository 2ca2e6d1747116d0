include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Most of a small file's compile time goes to the headers that all files share, so a target's files
# are compiled together. Names in their unnamed namespaces must therefore differ.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files as one unit")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

# Vulkan structs are written with designated initialisers, which leave the other fields zero.
# GCC 12 wrongly reports overlaps in std::string concatenation (GCC bug 105651), and reads of empty
# std::optionals (bug 80635). GCC 13 and 14 take any returned reference for one to a temporary
# argument (bug 107532).
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
endif()
include_directories(${PROJECT_SOURCE_DIR})

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_C_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# The build tree has the layout of an installation, so programs find the layers and the worker by
# one relative path in both.
set(SHADERPROBE_PRIVATE_DIR lib/shaderprobe)
set(SHADERPROBE_PRIVATE_BUILD_DIR ${PROJECT_BINARY_DIR}/${SHADERPROBE_PRIVATE_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")

# For the folder and those added beneath it. The layers stay as they are, since they are loaded into
# programs that have no sanitizer. Debian's libraries lack the type information for two checks.
macro(sanitize_from_here)
  if(SHADERPROBE_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize=vptr,function
                        -fno-sanitize-recover=all -gline-tables-only
                        $<$<BOOL:${SHADERPROBE_FUZZ}>:-fsanitize=fuzzer-no-link>)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
  endif()
endmacro()

# Sets `variable` to the C++ files in the folders that follow, so that a new one needs no listing.
function(sources_in variable)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB found CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
