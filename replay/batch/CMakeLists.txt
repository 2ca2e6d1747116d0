add_library(shaderprobe_batch STATIC
  budget.cpp
  budget_gate.cpp
  cost_gates.cpp
  finding_gate.cpp
  folder.cpp
  html_report.cpp
  judge.cpp
  judging.cpp
  kept_outputs.cpp
  matching.cpp
  measure.cpp
  picture_gate.cpp
  record.cpp
  record_json.cpp
  reports.cpp
  run.cpp
  runner.cpp
  sources.cpp
  thumbnails.cpp)
target_compile_options(shaderprobe_batch PRIVATE -O1)
target_compile_definitions(shaderprobe_batch PRIVATE SHADERPROBE_VERSION="${PROJECT_VERSION}")
target_link_libraries(shaderprobe_batch
  PUBLIC shaderprobe_replay
  PRIVATE fmt::fmt LibArchive::LibArchive Threads::Threads tomlplusplus::tomlplusplus)
