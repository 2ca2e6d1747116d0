# Fails if a folder includes what the table in docs/architecture.md does not allow it, or if folders
# include each other.
#
#   cmake -DROOT=SOURCE_FOLDER -P CheckIncludes.cmake

set(folders "instrument|capture|captures|replay|qt_extension|tests")
set(qt "Q[A-Z]|Qt|KSyntax")

# check(FOLDER OWN FORBIDDEN): OWN matches the project's headers that it may include, and FORBIDDEN
# the outside ones that it may not.
function(check folder own forbidden)
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${folder}/*.c ${ROOT}/${folder}/*.cpp
       ${ROOT}/${folder}/*.h)
  foreach(file IN LISTS files)
    file(STRINGS ${ROOT}/${file} lines REGEX "^ *# *include")
    foreach(line IN LISTS lines)
      string(REGEX REPLACE "^[^<\"]*[<\"]([^>\"]*).*" "\\1" header "${line}")
      if(header MATCHES "^(\\.\\./|${forbidden})" OR
         (header MATCHES "^(${folders})/" AND NOT header MATCHES "^(${own})"))
        message(SEND_ERROR "${file} may not include ${header}")
      elseif(header MATCHES "^(${folders})/")
        get_filename_component(from ${file} DIRECTORY)
        get_filename_component(to ${header} DIRECTORY)
        set_property(GLOBAL APPEND_STRING PROPERTY edges "${from} ${to} ")
      endif()
    endforeach()
  endforeach()
endfunction()

check(instrument "instrument/" "vulkan/|volk|renderdoc|shaderprobe/capture|EGL/|GL/|${qt}")
check(capture "capture/|instrument/(record_layout|stage|opengl_names)\\.h"
      "volk|glslang/|spirv-tools/|spirv_cross/|${qt}")
check(replay "replay/|instrument/|capture/(layer/(archive|control|live_control|identity|pulse|quirks|renderdoc_labels)|opengl/control|trigger/mailbox|hook/(frame_path|replacing)|(breadcrumbs|guard)/variables)\\.h"
      "renderdoc|${qt}")
check(qt_extension "qt_extension/|replay/|instrument/" "vulkan/|volk|renderdoc")
check(captures "captures/|capture/|instrument/" "${qt}")

# It names the folders of a loop.
get_property(edges GLOBAL PROPERTY edges)
execute_process(COMMAND ${CMAKE_COMMAND} -E echo "${edges}" COMMAND tsort OUTPUT_QUIET
                COMMAND_ERROR_IS_FATAL ANY)
