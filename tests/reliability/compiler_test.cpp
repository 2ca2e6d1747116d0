// What edited shaders may cost a session that lasts, as the panel's does.

#include <fmt/format.h>

#include "replay/analysis/edits.h"
#include "replay/analysis/trace.h"
#include "replay/session/session.h"
#include "tests/reliability/surviving.h"

namespace shaderprobe::test {
namespace {

class Edits : public Surviving {
 protected:
  /// How many invocations a trace of one pixel has, once the shader's colour is `expression`.
  size_t traced_with(const std::string& expression) {
    const std::string text = fmt::format(
        "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() {{ color = vec4({}); }}",
        expression);
    apply_edits(session, {{{Stage::Fragment, {"edit.frag", text}, capture.events[0]}}});
    return run(session, TraceRequest{.event = capture.events[0],
                                     .selection = {.pixels = Selection::Pixels{1, 1}}})
        .trace.invocations.size();
  }

  Session session{capture.path, {}};
};

TEST_F(Edits, AShaderThatCrashesGlslangCostsOneRequest) {
  // It recurses once for each term, until its stack is full.
  std::string sum = "gl_FragCoord.x";
  for (int i = 0; i < 200000; ++i) sum += "+gl_FragCoord.x";
  EXPECT_THAT([&] { traced_with(sum); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("glslang crashed")));
  EXPECT_EQ(traced_with("1.0"), 1);
}

TEST_F(Edits, OldEditsAreForgotten) {
  traced_with("0.0");
  const size_t after_one = session.shader_count();
  for (int i = 1; i <= 5; ++i) traced_with(std::to_string(i));
  EXPECT_EQ(session.shader_count(), after_one);
}

}  // namespace
}  // namespace shaderprobe::test
