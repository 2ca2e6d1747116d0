#include "instrument/trace/player.h"

#include "replay/analysis/trace.h"
#include "replay/session/session.h"
#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;
constexpr auto kBack = Player::Direction::Backwards;

/// Newer glslangs give the last brace a line, so it shares that of the last statement.
const std::string kPlayedSource = R"(#version 450
layout(binding = 0) buffer B { int data[]; };
int calls;
int square(int n) {
  int product = n * n;
  calls += 1;
  return product;
}
void main() {
  calls = 0;
  int total = 0;
  for (int i = 1; i <= data[0]; ++i) {
    int part = square(i);
    total += part;
  }
  int large[20];
  large[2] = total;
  large[4] = calls;
  data[1] = large[2] + large[4]; }
)";

class Playing : public Tracing {
 protected:
  Player play(const Capture& capture) {
    Session session(capture.path);
    result = run(session, TraceRequest{.event = capture.events[0],
                                       .selection = {.thread = Selection::Id{}}});
    return Player(recorded());
  }
  const Steps& recorded() const { return result.trace.invocations.at(0).steps; }

  /// As `name=value`, with a star if it has changed. Built-ins are left out.
  std::vector<std::string> shown(const Player& player, size_t frame = 0) const {
    std::vector<std::string> texts;
    for (const Player::VariableState& state : player.variables(frame)) {
      if (state.name.starts_with("gl_")) continue;
      texts.push_back(state.name + "=" + to_text(recorded().table().types, state.value) +
                      (state.changed ? "*" : ""));
    }
    return texts;
  }

  TraceResult result;
};

/// The lines that `move` stops at, until it reaches an end.
std::vector<uint32_t> walk(Player& player, bool (Player::*move)(Player::Direction),
                           Player::Direction direction = Player::Direction::Forwards) {
  std::vector<uint32_t> lines;
  while ((player.*move)(direction) && !player.at_end() && player.position() != 0) {
    lines.push_back(player.location().line);
  }
  return lines;
}

TEST_F(Playing, StepsIntoOverAndOutInBothDirections) {
  Player player = play(dispatch(kPlayedSource, {2}));
  std::vector<uint32_t> into = {10, 11, 12, 13, 5, 6, 7, 14, 12, 13, 5, 6, 7, 14, 12, 17, 18, 19};
  EXPECT_EQ(walk(player, &Player::step_into), into);
  std::ranges::reverse(into);
  EXPECT_EQ(walk(player, &Player::step_into, kBack), into);

  std::vector<uint32_t> over = {10, 11, 12, 13, 14, 12, 13, 14, 12, 17, 18, 19};
  EXPECT_EQ(walk(player, &Player::step_over), over);
  std::ranges::reverse(over);
  EXPECT_EQ(walk(player, &Player::step_over, kBack), over);

  const uint32_t inside = player.line_steps().at({0, 6})[1];
  player.seek(inside);
  player.step_out();
  EXPECT_EQ(player.location().line, 14U);
  player.seek(inside);
  player.step_out(kBack);
  EXPECT_EQ(player.location().line, 13U);
}

TEST_F(Playing, BreakpointsShowTheCallStackAndTheVariablesInScope) {
  Player player = play(dispatch(kPlayedSource, {3}));
  player.set_breakpoint({0, 6});
  player.run();
  player.run();
  const auto stack = player.call_stack();
  ASSERT_EQ(stack.size(), 2U);
  EXPECT_EQ(stack[0].function, "square");
  EXPECT_EQ(stack[0].location.line, 6U);
  EXPECT_EQ(stack[1].function, "main");
  EXPECT_EQ(stack[1].location.line, 13U);
  EXPECT_THAT(shown(player), ElementsAre("n=2", "product=4*", "calls=1"));
  EXPECT_THAT(shown(player, 1), testing::IsSupersetOf({"total=1", "i=2"}));

  // Nothing is left over from the call before.
  player.step_into(kBack);
  EXPECT_THAT(shown(player), ElementsAre("n=2*", "calls=1"));
  player.run(kBack);
  EXPECT_THAT(shown(player), ElementsAre("n=1", "product=1*", "calls=0"));

  player.set_breakpoint({0, 6}, false);
  player.run();
  EXPECT_TRUE(player.at_end());
  EXPECT_THAT(shown(player), testing::IsSupersetOf({"total=14", "calls=3"}));
  EXPECT_THAT(shown(player), testing::Contains(testing::StartsWith("large={?, ?, 14, ?, 3, ?")));
}

TEST_F(Playing, HitsPerLineEqualTheProfiles) {
  const Words plain = compile_glsl("a.comp", kPlayedSource);
  const Words described = compile_glsl("a.comp", kPlayedSource, {"-gVS"});
  const Words folded = optimise(described);
  for (const Words& words :
       {plain, described, optimise(plain), folded, optimise(plain, {"--strip-debug"})}) {
    const Capture capture = dispatch({words}, {3});
    const Player player = play(capture);
    std::map<uint32_t, size_t> traced;
    std::map<uint32_t, size_t> profiled;
    for (const auto& [at, hits] : player.line_steps()) traced[at.line] = hits.size();
    const Json profile = capture.profile({"--thread", "0,0,0"});
    for (const Json& line : profile["lines"]) {
      if (line["hits"] != 0) profiled[line["line"]] = line["hits"];
    }
    if (words == folded) {
      // Only a DebugValue is left of these: a step to stop at, but no instruction to count.
      EXPECT_EQ(traced.erase(10) + traced.erase(11), 2U);
    }
    EXPECT_EQ(traced, profiled);
    if (words != plain) continue;
    EXPECT_EQ(traced[5], 3U);
    EXPECT_EQ(traced[12], 4U);
  }
}

TEST_F(Playing, SeeksAnywhereInAMillionSteps) {
  Player player = play(dispatch(R"(#version 450
layout(binding = 0) buffer B { int data[]; };
void main() {
  int n = 0;
  for (int i = 0; i < data[0]; ++i) {
    n += 1;
    n += 1;
    n += 1;
    n += 1;
    n += 1;
    n += 1;
    n += 1;
  }
  data[1] = n;
})",
                                {60000}));
  ASSERT_GT(recorded().size(), 1'000'000U);
  const std::vector<uint32_t>& passes = player.line_steps().at({0, 7});
  for (uint32_t i = 0; i < 1000; ++i) {
    const uint32_t pass = i * 7919 % 60000;
    player.seek(passes.at(pass));
    ASSERT_THAT(shown(player), UnorderedElementsAre("n=" + std::to_string(7 * pass + 1) + "*",
                                                    "i=" + std::to_string(pass)));
  }
}

}  // namespace
}  // namespace shaderprobe::test
