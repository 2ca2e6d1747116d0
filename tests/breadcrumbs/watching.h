#pragma once

// Runs breadcrumbs-subject, and reads its reports.

#include <gmock/gmock.h>

#include "replay/os/files.h"
#include "tests/breadcrumbs/faulty.h"
#include "tests/breadcrumbs/subject.h"
#include "tests/support/replaying.h"

namespace shaderprobe::test {

using testing::HasSubstr;
using testing::Not;

/// Seconds. A loaded machine must never take so long to compile one of the small shaders.
inline const std::string kStall = "3";

/// Puts the faulty layer, which is only for lavapipe, beneath a program.
inline Environment faulty(const std::string& words) {
  return {{"VK_ADD_LAYER_PATH", sibling_program("faulty")},
          {"VK_INSTANCE_LAYERS", "VK_LAYER_TEST_faulty"},
          {kFaultVariable, words}};
}

/// `shaderprobe breadcrumbs` on the subject.
inline Run watch(Arguments options, const Arguments& settings = {},
                 const Environment& environment = {}) {
  options.insert(options.begin(), "breadcrumbs");
  options.insert(options.end(), {"--", sibling_program("breadcrumbs-subject")});
  options.insert(options.end(), settings.begin(), settings.end());
  return shaderprobe(options, environment);
}

struct Reported {
  os::Output output;
  Json report;
};

/// The subject with the C API.
inline Reported run_api(Arguments settings, const Environment& environment = {},
                        const Arguments& program = {sibling_program("breadcrumbs-subject")}) {
  const TempFolder folder;
  const auto file = folder.write("report.json", "");
  settings.insert(settings.begin(), program.begin(), program.end());
  settings.insert(settings.end(), {"api=1", "report=" + file.string()});
  os::Output output = os::run({settings, environment});
  return {std::move(output), Json::parse(os::read_file(file), nullptr, false)};
}

/// The one path that is in flight, from its command buffer down.
inline std::string in_flight(const Json& report) {
  if (report.at("in_flight").size() != 1) return "not one: " + report.at("in_flight").dump();
  const std::vector<std::string> path = report["in_flight"][0].at("path");
  std::string text;
  for (size_t i = 3; i < path.size(); ++i) text += (text.empty() ? "" : " > ") + path[i];
  return text;
}

inline Json column(const Json& nodes, const std::string& key) {
  Json values = Json::array();
  for (const Json& node : nodes) values.push_back(node.value(key, Json()));
  return values;
}

/// The command buffers of a frame.
inline const Json& workers(const Json& frame) {
  return frame.at("children").at(0).at("children").at(0).at("children");
}

/// What the subject prints when every dispatch of so many frames has run once.
inline std::string counted(uint32_t frames) {
  const uint32_t rows = kSteps * (kSteps + 1) / 2 + kInnerGroups;
  return "counted " + std::to_string(frames * rows * kWorkers * (kWorkers + 1) / 2) + "\n";
}

}  // namespace shaderprobe::test
