#pragma once

#include <gmock/gmock.h>

#include "tests/support/tracing.h"

namespace shaderprobe::test {

/// A program, and how to run it under live mode.
struct Live {
  Arguments program;
  Arguments frame = {"--frame", "0"};
  Environment environment;

  Run run(Arguments command) const {
    command.insert(command.end(), frame.begin(), frame.end());
    command.emplace_back("--");
    command.insert(command.end(), program.begin(), program.end());
    return shaderprobe(command, environment);
  }

  Json json(Arguments command, int status = 0) const {
    command.emplace_back("--json");
    const Run result = run(command);
    if (result.status != status) throw std::runtime_error(result.err);
    return result.json();
  }

  NpyArray cells(Arguments options) const {
    const TempFolder folder;
    options.insert(options.begin(), {"heatmap", "-o", folder / "cells.npy"});
    json(options);
    return read_npy(folder / "cells.npy");
  }

  /// Runs a command with the validation layer beneath ours.
  void expect_valid(const Arguments& command) const {
    Live validated = *this;
    validated.environment.insert(
        {{"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"}, {"VK_LOADER_DEBUG", "layer"}});
    validated.frame.emplace_back("--keep-running");
    const Run result = validated.run(command);
    EXPECT_LE(result.status, 1) << result.err;
    EXPECT_THAT(result.err, testing::ContainsRegex("device layer.*VK_LAYER_KHRONOS_validation"));
    EXPECT_THAT(result.err, testing::Not(testing::HasSubstr("Validation Error")));
  }
};

/// On the lavapipe that scripts/test provides, unless another driver is named.
inline Live on_a_newer_driver(const std::string& program, const std::string& argument) {
  Live live{{sibling_program(program), argument}};
  if (os::environment("VK_DRIVER_FILES")) return live;
  const auto driver = sibling_program("../lavapipe/icd.json");
  if (!std::filesystem::exists(driver))
    throw std::runtime_error("run scripts/test, which provides " + driver.string());
  live.environment["VK_DRIVER_FILES"] = driver;
  return live;
}

}  // namespace shaderprobe::test
