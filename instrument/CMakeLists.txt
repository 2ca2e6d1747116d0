sanitize_from_here()

sources_in(sources check compile flow messages passes profile savings slice source spirv trace values)
add_library(shaderprobe_instrument STATIC ${sources})
embed_shaders(shaderprobe_instrument
              SOURCES profile/calibrate_device.comp profile/calibrate_subgroup.comp
                      profile/spin.comp)
set_source_files_properties(spirv/instruction.cpp PROPERTIES COMPILE_DEFINITIONS
                            SPV_ENABLE_UTILITY_CODE)
# SPIRV-Cross has its own copy of SPIRV-Headers' names.
set_source_files_properties(compile/to_opengl.cpp source/glsl_writer.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(shaderprobe_instrument
  PUBLIC SPIRV-Headers::SPIRV-Headers nlohmann_json::nlohmann_json
  PRIVATE glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits
          SPIRV-Tools-static spirv-cross-glsl spirv-cross-core fmt::fmt)

add_subdirectory(library)
