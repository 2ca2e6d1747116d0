find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenEXR REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS EGL OpenGL)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(SPIRV-Headers REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(spirv_cross_core REQUIRED)
find_package(spirv_cross_glsl REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Vulkan REQUIRED)
# Its targets name those of SPIRV-Tools and Threads without finding them.
find_package(SPIRV-Tools-opt REQUIRED)
find_package(glslang REQUIRED)

find_program(GLSLANG_VALIDATOR NAMES glslangValidator glslang REQUIRED)
# Any version serves, as only the stable ABI is used and nothing is linked.
file(GLOB python_folders /usr/include/python3*)
find_path(PYTHON_INCLUDE_DIR Python.h HINTS ${python_folders} REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
find_path(RENDERDOC_INCLUDE_DIR renderdoc_app.h REQUIRED
          HINTS ENV SHADERPROBE_RENDERDOC ${PROJECT_SOURCE_DIR}/build/renderdoc PATH_SUFFIXES include)

# Debian ships volk as source.
find_path(VOLK_SOURCE_DIR volk.c REQUIRED)
add_library(volk STATIC ${VOLK_SOURCE_DIR}/volk.c)
target_include_directories(volk SYSTEM PUBLIC ${VOLK_SOURCE_DIR})
target_link_libraries(volk PUBLIC Vulkan::Headers ${CMAKE_DL_LIBS})
set_target_properties(volk PROPERTIES C_VISIBILITY_PRESET hidden EXPORT_COMPILE_COMMANDS OFF)
