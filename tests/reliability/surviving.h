#pragma once

#include <gmock/gmock.h>

#include <thread>

#include "replay/os/files.h"
#include "tests/support/replaying.h"
#include "tests/support/workers.h"

namespace shaderprobe::test {

/// Runs commands on a capture whose pixel x,y is (2x + 1, 2y + 1, 0, 1), and sees what they leave.
class Surviving : public testing::Test {
 protected:
  static constexpr const char* kShader = R"(#version 450
layout(location = 0) out vec4 color;
void main() {
  vec2 twice = gl_FragCoord.xy * 2.0;
  color = vec4(twice, 0.0, 1.0);
})";

  /// The script finds `shaderprobe` on PATH, the capture in $capture and its draw in $draw.
  os::Launch script(const std::string& text, Environment more = {}) const {
    more.insert({{"TEST_MARK", work.path()},
                 {"TMPDIR", temporary.path()},
                 {"PATH", os::prepend_to_list(sibling_program("").parent_path(), "PATH")},
                 {"capture", capture.path},
                 {"draw", std::to_string(capture.events[0])}});
    return {{"bash", "-c", text}, more, {}, work.path()};
  }
  os::Output shell(const std::string& text, const Environment& more = {}) const {
    return os::run(script(text, more));
  }

  /// No process, no temporary file, and only `files` in the working folder.
  void expect_only(const std::vector<std::string>& files) const {
    for (int i = 0; i < 1000 && !marked_processes(work.path()).empty(); ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_THAT(marked_processes(work.path()), testing::IsEmpty());
    EXPECT_THAT(temporary.names(), testing::IsEmpty());
    EXPECT_EQ(work.names(), files);
  }

  CapturingDevice device;
  Capture capture = capture_fragments(device, compile_glsl("a.frag", kShader), 64, 64);
  TempFolder work, temporary;
};

}  // namespace shaderprobe::test
