sanitize_from_here()

add_library(shaderprobe_instrument STATIC
  check/indices.cpp
  check/loop_guard.cpp
  check/numbers.cpp
  check/reporter.cpp
  compile/driver_names.cpp
  compile/exact_constants.cpp
  compile/for_glslang.cpp
  compile/from_opengl.cpp
  compile/front_end.cpp
  compile/glsl.cpp
  compile/glsl_tokens.cpp
  compile/interface.cpp
  compile/opengl_module.cpp
  compile/to_opengl.cpp
  messages/decode.cpp
  messages/format.cpp
  passes/buffer.cpp
  passes/call_tree.cpp
  passes/check_pass.cpp
  passes/cost_plan.cpp
  passes/formulas.cpp
  passes/heatmap_pass.cpp
  passes/keys.cpp
  passes/lines.cpp
  passes/loop_cap.cpp
  passes/operation_names.cpp
  passes/places.cpp
  passes/printf_pass.cpp
  passes/profile_pass.cpp
  passes/regions.cpp
  passes/runtime.cpp
  passes/selection.cpp
  passes/shadow.cpp
  passes/stopwatch.cpp
  passes/taps.cpp
  passes/trace_operations.cpp
  passes/trace_pass.cpp
  passes/trace_recorder.cpp
  passes/trace_stream.cpp
  passes/value_words.cpp
  passes/watch_pass.cpp
  profile/calibration.cpp
  profile/profile.cpp
  profile/table_json.cpp
  source/debug_info.cpp
  source/debug_types.cpp
  source/decompile.cpp
  source/disassemble.cpp
  source/files.cpp
  source/glsl_writer.cpp
  source/moved_values.cpp
  source/search.cpp
  source/source_json.cpp
  source/source_map.cpp
  source/statements.cpp
  spirv/code.cpp
  spirv/editor.cpp
  spirv/instruction.cpp
  spirv/module.cpp
  spirv/reflection.cpp
  spirv/validate.cpp
  trace/decode.cpp
  trace/diff.cpp
  trace/filter.cpp
  trace/formula.cpp
  trace/line_values.cpp
  trace/loops.cpp
  trace/player.cpp
  trace/read_json.cpp
  trace/steps.cpp
  trace/trace.cpp
  trace/trace_json.cpp
  values/condition.cpp
  values/value.cpp
  values/value_json.cpp)
embed_shaders(shaderprobe_instrument
              SOURCES profile/calibrate_device.comp profile/calibrate_subgroup.comp)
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
