# embed_shaders(TARGET SOURCES a.frag ... [FLAGS ...])
#
# Compiles each GLSL file to a list of SPIR-V words that TARGET can put in an array with
# `#include "a.frag.inc"`. glslang runs in the shader's folder, so debug info holds no build path.
function(embed_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FLAGS")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-spirv)
  file(MAKE_DIRECTORY ${folder})
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME name)
    cmake_path(GET source PARENT_PATH parent)
    add_custom_command(
      OUTPUT ${folder}/${name}.inc
      COMMAND ${GLSLANG_VALIDATOR} --quiet -V -x ${arg_FLAGS} -o ${folder}/${name}.inc ${name}
      WORKING_DIRECTORY ${parent}
      DEPENDS ${source}
      VERBATIM)
    target_sources(${target} PRIVATE ${folder}/${name}.inc)
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
