#pragma once

#include <fmt/format.h>

#include "replay/os/files.h"
#include "tests/support/tracing.h"

namespace shaderprobe::test {

/// Fills folders with captures of one small shader, and runs `batch` on them.
class Batch : public Tracing {
 protected:
  /// Line 5 loops `passes` times, and line 9 takes the root of x plus `offset`.
  static Words shader(int passes, int offset = 0) {
    return compile_glsl("a.frag", fmt::format(R"(#version 450
layout(location = 0) out vec4 color;
float blur(float x) {{
  float sum = 0.0;
  for (int i = 0; i < {}; ++i) sum += x;
  return sum;
}}
void main() {{
  color = vec4(blur(gl_FragCoord.y), sqrt(floor(gl_FragCoord.x) + float({})), 0.0, 1.0);
}})",
                                              passes, offset));
  }

  void put(const std::string& name, int passes = 10, int offset = 0) {
    work.write(name, os::read_file(capture_fragments(device, shader(passes, offset)).path));
  }

  /// Runs a shell script in the work folder, where `shaderprobe` is the program under test.
  test::Run shell(const std::string& script) const {
    const os::Output output =
        os::run({.arguments = {"bash", "-ec", R"(cd "$1"; PATH="$2:$PATH"; )" + script, "bash",
                               work.path(), sibling_program("shaderprobe").parent_path()}});
    return {output.status.code, output.out, output.err};
  }

  /// The results of `batch`, which must exit with `status`.
  Json batch(const std::string& arguments, int status) const {
    const test::Run run = shell("shaderprobe batch --no-timing --json " + arguments);
    EXPECT_EQ(run.status, status) << run.err;
    return run.json();
  }

  TempFolder work;
};

}  // namespace shaderprobe::test
