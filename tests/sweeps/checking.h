#pragma once

#include "tests/support/tracing.h"

namespace shaderprobe::test {

class Check : public Tracing {
 protected:
  /// Each finding as `line kind count`, and `masked` behind that if it is.
  std::vector<std::string> findings(Arguments arguments) {
    arguments.emplace_back("--json");
    const test::Run run = shaderprobe(arguments);
    EXPECT_LE(run.status, 1) << run.err;
    json = run.json();
    std::vector<std::string> found;
    bool matters = false;
    for (const Json& finding : json["findings"]) {
      found.push_back(finding["line"].dump() + " " + finding["kind"].get<std::string>() + " " +
                      finding["count"].dump() + (finding["masked"] == true ? " masked" : ""));
      matters |= finding["masked"] == false;
    }
    EXPECT_EQ(run.status, matters ? 1 : 0) << run.err;
    return found;
  }

  /// Of 8x8 pixels. `body` starts on line 4, and `x` is the pixel's column.
  Capture shade(const std::string& body, const std::string& declarations = "",
                const std::vector<gpu::Binding>& bindings = {}) {
    return capture_fragments(
        device,
        compile_glsl("a.frag",
                     "#version 450\nlayout(location = 0) out vec4 color; " + declarations +
                         "\nvoid main() { float x = floor(gl_FragCoord.x); int i = int(x);\n" +
                         body + "\n}"),
        8, 8, bindings);
  }

  std::vector<std::string> all_findings(const Capture& capture) {
    return findings({"check", capture.path, "--all"});
  }

  const Json& at_line(int line) const { return find(json["findings"], "line", line); }

  Json json;
};

}  // namespace shaderprobe::test
