#include "replay/analysis/profile.h"

#include <gmock/gmock.h>

#include "replay/analysis/heatmap.h"
#include "replay/os/files.h"
#include "replay/session/session.h"
#include "tests/replay/tiles.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

// The pixel in column x goes x times round the loop.
constexpr const char* kLoopShader = R"(#version 450
layout(location = 0) out vec4 color;
float leaf(float v) {
  return v + 1.0;
}
float twice(float v) {
  return leaf(leaf(v));
}
void main() {
  float sum = 0.0;
  for (int i = 0; i < int(gl_FragCoord.x); i++) {
    sum = twice(sum);
  }
  if (gl_FragCoord.y < 2.0) {
    sum = leaf(sum);
  }
  color = vec4(sum);
})";
constexpr int kPixels = 8 * 8;
constexpr int kIterations = 8 * (0 + 1 + 2 + 3 + 4 + 5 + 6 + 7);
constexpr int kTopPixels = 2 * 8;

uint64_t hits(const Json& profile, int line) {
  return find(profile["lines"], "line", line)["hits"];
}

TEST(Profile, CountsCallsAndLinesExactly) {
  CapturingDevice device;
  const Json profile = capture_fragments(device, compile_glsl("a.frag", kLoopShader)).profile();
  EXPECT_EQ(profile["format"], 1);
  EXPECT_EQ(profile["fidelity"]["identical"], true);
  ASSERT_EQ(profile["functions"].size(), 3);
  EXPECT_EQ(find(profile["functions"], "name", "main")["calls"], kPixels);
  EXPECT_EQ(find(profile["functions"], "name", "twice")["calls"], kIterations);
  EXPECT_EQ(find(profile["functions"], "name", "leaf")["calls"], 2 * kIterations + kTopPixels);
  EXPECT_EQ(hits(profile, 4), 2 * kIterations + kTopPixels);
  EXPECT_EQ(hits(profile, 11), kIterations + kPixels);
  EXPECT_EQ(hits(profile, 12), kIterations);
  EXPECT_EQ(hits(profile, 14), kPixels);
  EXPECT_EQ(hits(profile, 15), kTopPixels);
  EXPECT_EQ(profile["lines"][0]["file"], "a.frag");
  // A load, an addition and a return.
  EXPECT_EQ(find(profile["functions"], "name", "leaf")["self_instructions"],
            3 * (2 * kIterations + kTopPixels));

  const Json& loop = find(profile["regions"], "kind", "loop");
  EXPECT_EQ(loop["line"], 11);
  EXPECT_EQ(loop["calls"], kPixels);
  EXPECT_EQ(loop["iterations"], kIterations);
  EXPECT_EQ(find(profile["branches"], "line", 14)["taken"], kTopPixels);
}

TEST(Profile, TheTreeKeepsCallersApartAndItsTimesAddUp) {
  CapturingDevice device;
  const Json profile = capture_fragments(device, compile_glsl("a.frag", kLoopShader)).profile();
  const Json& tree = profile["tree"];
  std::map<std::string, uint64_t> leaf_calls;
  for (const Json& node : tree) {
    if (node["name"] == "leaf")
      leaf_calls[tree[node["parent"].get<size_t>()]["name"]] = node["calls"];
  }
  EXPECT_THAT(leaf_calls, testing::ElementsAre(std::pair("branch at line 14", kTopPixels),
                                               std::pair("twice", 2 * kIterations)));
  for (const char* clock : {"subgroup", "device"}) {
    double own = 0;
    for (const Json& function : profile["functions"])
      own += function["clocks"][clock]["self_ticks"].get<double>();
    EXPECT_GT(own, 0);
    EXPECT_NEAR(own, tree[0]["clocks"][clock]["total_ticks"].get<double>(), 3);
    const Json& timing = find(profile["timings"], "clock", clock);
    EXPECT_EQ(timing["repeats"], 3);
    EXPECT_GE(timing["step"], 1);
    EXPECT_GT(timing["overhead"], 0);
  }
}

TEST(Profile, OfSelectedInvocations) {
  CapturingDevice device;
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kLoopShader));
  EXPECT_EQ(find(capture.profile({"--pixel", "5,1"})["functions"], "name", "leaf")["calls"], 11);
  EXPECT_EQ(find(capture.profile({"--rect", "2,4,2,3"})["functions"], "name", "twice")["calls"],
            3 * (2 + 3));
  // Only the top two pixels of the last column reach 15.
  EXPECT_EQ(capture.profile({"--when", "sum >= 15"})["invocations"], 2);
  const Json both = capture.profile({"--stage", "vertex", "--stage", "fragment"});
  EXPECT_EQ(find(both["shaders"], "stage", "vertex")["invocations"], 3);
  EXPECT_EQ(find(both["shaders"], "stage", "fragment")["invocations"], kPixels);
}

TEST(Profile, LanesThatLeaveALoopEarlyKeepTheirCountsAndTheirMatch) {
  // The pixel in column x reads the first x + 1 numbers.
  CapturingDevice device;
  const gpu::Buffer numbers = gpu::Buffer::holding<int>(device, {5, 6, 7, 8, 9, 10, 11, 12});
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", R"(#version 450
    layout(binding = 0) readonly buffer Numbers { int numbers[]; };
    layout(location = 0) out vec4 color;
    void main() {
      color = vec4(0);
      for (int i = 0; i < 8; i++) {
        int number = numbers[i];
        if (number % 2 == 0)
          color.x += 1.0;
        if (number > int(gl_FragCoord.x) + 4) break;
      }
    })"),
                                            8, 1, {gpu::storage_buffer(numbers)});
  const Json profile = capture.profile({"--clock", "none"});
  EXPECT_EQ(hits(profile, 7), 1 + 2 + 3 + 4 + 5 + 6 + 7 + 8);
  EXPECT_EQ(hits(profile, 9), 0 + 1 + 1 + 2 + 2 + 3 + 3 + 4);
  EXPECT_EQ(find(profile["branches"], "line", 10)["hits"], 36);
  EXPECT_EQ(find(profile["branches"], "line", 10)["taken"], 8);
  EXPECT_EQ(heatmap(capture.path, {"--metric", "instructions"}).json["sum"],
            profile["functions"][0]["total_instructions"]);
  EXPECT_EQ(capture.profile({"--clock", "none", "--when", "number == 9"})["invocations"], 4);
  EXPECT_EQ(capture.trace({"--when", "number == 9"})["matched"], 4);
  EXPECT_EQ(shaderprobe(capture.on("profile", 0, {"--when", "number < 5"})).status, 1);
  EXPECT_EQ(shaderprobe(capture.on("trace", 0, {"--when", "number < 5"})).status, 1);
}

TEST(Profile, ObeysTheShadersSwitch) {
  CapturingDevice device;
  const Json profile = capture_fragments(device, compile_glsl("a.frag", R"(#version 450
    layout(location = 0) out vec4 color;
    void dbg_EnableProfiling(bool on) {}
    void main() {
      dbg_EnableProfiling(gl_FragCoord.x < 3.0);
      color = gl_FragCoord;
    })"))
                           .profile({"--marked"});
  ASSERT_EQ(profile["functions"].size(), 1);
  EXPECT_EQ(profile["functions"][0]["calls"], 3 * 8);
}

TEST(Profile, WhatFollowsADiscardInACalleeIsNotCounted) {
  for (const std::string statement : {"discard", "demote", "terminateInvocation"}) {
    CapturingDevice device;
    const Json profile = capture_fragments(device, compile_glsl("a.frag", R"(#version 450
      #extension GL_EXT_demote_to_helper_invocation : enable
      #extension GL_EXT_terminate_invocation : enable
      layout(location = 0) out vec4 color;
      void drop() {
        if (gl_FragCoord.x < 3.0) )" + statement + R"(;
      }
      void main() {
        drop();
        color = vec4(1);
      })"),
                                           7, 5)
                             .profile();
    EXPECT_EQ(hits(profile, 9), 7 * 5) << statement << ": helper lanes must not count";
    EXPECT_EQ(hits(profile, 10), 4 * 5) << statement;
    EXPECT_EQ(profile["fidelity"]["identical"], true);
  }
}

TEST(Profile, TellsDivergentBranchesFromUniformOnes) {
  CapturingDevice device;
  const Json profile = capture_dispatch(device, {{compile_glsl("a.comp", R"(#version 450
    layout(local_size_x = 64) in;
    shared uint cells[64];
    void main() {
      if (gl_LocalInvocationID.x % 2 == 0) cells[gl_LocalInvocationID.x] = 1;
      if (gl_WorkGroupID.x == 0) cells[gl_LocalInvocationID.x] = 2;
    })")}},
                                        4)
                           .profile();
  EXPECT_EQ(find(profile["branches"], "line", 5)["taken"], 128);
  EXPECT_EQ(find(profile["branches"], "line", 5)["divergent"], 256);
  EXPECT_EQ(find(profile["branches"], "line", 6)["taken"], 64);
  EXPECT_EQ(find(profile["branches"], "line", 6)["divergent"], 0);
}

TEST(Profile, OptimisedCodeHasInlinedCallsOrElseLoops) {
  CapturingDevice device;
  const Words inlined =
      optimise(compile_glsl("a.frag", kLoopShader, {"-gVS"}), {"--inline-entry-points-exhaustive"});
  const Json with_scopes = capture_fragments(device, inlined).profile();
  EXPECT_EQ(find(with_scopes["functions"], "name", "leaf")["kind"], "inlined");
  EXPECT_EQ(find(with_scopes["functions"], "name", "leaf")["calls"], 2 * kIterations + kTopPixels);
  EXPECT_EQ(find(with_scopes["functions"], "name", "twice")["calls"], kIterations);

  const Words stripped = optimise(compile_glsl("a.frag", kLoopShader, {}), {"-O", "--strip-debug"});
  const Json without = capture_fragments(device, stripped).profile();
  ASSERT_EQ(without["functions"].size(), 1);
  EXPECT_EQ(without["functions"][0]["name"], "main");
  EXPECT_EQ(find(without["regions"], "kind", "loop")["iterations"], kIterations);
  EXPECT_EQ(without["shaders"][0]["origin"], "decompiled");
}

TEST(Profile, SampledTimesLeaveCountsExact) {
  CapturingDevice device;
  const Json profile = capture_fragments(device, compile_glsl("a.frag", kLoopShader), 64, 512)
                           .profile({"--sample-one-in", "16"});
  EXPECT_EQ(find(profile["functions"], "name", "twice")["calls"], 512 * (63 * 64 / 2));
  EXPECT_NEAR(profile["timings"][0]["sampled"].get<double>(), 1 / 16.0, 0.03);
  EXPECT_EQ(profile["fidelity"]["identical"], true);
}

TEST(Profile, SumsPassThirtyTwoBitsWithOrWithoutWideAtomics) {
  // Each of 32,768 threads goes 10,000 times round a loop of more than 14 instructions.
  CapturingDevice device;
  const Capture capture = capture_dispatch(device, {{compile_glsl("a.comp", R"(#version 450
    layout(local_size_x = 64) in;
    shared uint kept;
    void main() {
      uint sum = 0;
      for (uint i = 0; i < 10000; i++) sum += i * i + i;
      kept = sum;
    })")}},
                                           512);
  const uint64_t each = capture.profile(
      {"--thread", "0,0,0", "--clock", "none"})["functions"][0]["total_instructions"];
  ASSERT_GT(each * 32768, uint64_t{1} << 32);
  for (const bool wide : {true, false}) {
    Session session(capture.path, {.restrict_device = [&](layer::Capabilities& caps) {
                      caps.int64_atomics &= wide;
                    }});
    const Heatmap map =
        run(session, HeatmapRequest{.metric = Metric::Instructions, .tile = {32768, 1}});
    EXPECT_THAT(map.cells, testing::ElementsAre(each * 32768));
  }
}

TEST(Profile, WithNoClockThereAreCountsAndAWarning) {
  CapturingDevice device;
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kLoopShader));
  Session session(capture.path, {.restrict_device = [](layer::Capabilities& caps) {
                    caps.subgroup_clock = caps.device_clock = false;
                  }});
  const ProfileResult result = run(session, ProfileRequest{capture.events[0]});
  EXPECT_TRUE(result.timings.empty());
  EXPECT_EQ(result.invocations(), kPixels);
  EXPECT_THAT(result.info.warnings, testing::ElementsAre(HasSubstr("no such shader clock")));
  const Heatmap map = run(session, HeatmapRequest{});
  EXPECT_EQ(map.metric, Metric::Instructions);
  EXPECT_THAT(map.info.warnings, testing::ElementsAre(HasSubstr("counts instructions")));
}

TEST(Profile, TextAndExports) {
  CapturingDevice device;
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kLoopShader));
  const TempFolder folder;
  const test::Run run =
      shaderprobe(capture.on("profile", 0,
                             {"--clock", "none", "--lines", "--folded", folder / "a.folded",
                              "--speedscope", folder / "a.json"}));
  EXPECT_THAT(run.out, testing::ContainsRegex("\nleaf +464 +1,392 +1,392 +3.0 +[0-9.]+%"));
  EXPECT_THAT(run.out, testing::ContainsRegex("224 +12 +sum = twice\\(sum\\);"));
  EXPECT_THAT(os::read_file(folder / "a.folded"),
              HasSubstr("\nmain;loop at line 11;twice;leaf 1344\n"));
  const Json scope = Json::parse(os::read_file(folder / "a.json"));
  const Json& sampled = scope["profiles"][0];
  std::map<std::string, int> weights;
  for (size_t i = 0; i < sampled["samples"].size(); ++i) {
    std::string stack;
    for (const size_t frame : sampled["samples"][i])
      stack += "/" + scope["shared"]["frames"][frame]["name"].get<std::string>();
    weights[stack] = sampled["weights"][i];
  }
  EXPECT_EQ(weights.at("/main/loop at line 11/twice/leaf"), 3 * 2 * kIterations);
  EXPECT_THAT(shaderprobe(capture.on("profile", 0, {"--clock", "subgroup"})).out,
              testing::ContainsRegex("function +calls +total ticks +self ticks +average +share"));
}

TEST(Profile, RanksTheFramesEventsAndShaders) {
  CapturingDevice device;
  const Capture capture = Tiles::capture(device, {17, 255, 100});
  const Json ranking = shaderprobe_json({"profile", capture.path});
  std::vector<uint32_t> order;
  for (const Json& event : ranking["events"]) {
    order.push_back(event["id"]);
    EXPECT_TRUE(event["gpu_ms"].is_number());
  }
  EXPECT_THAT(order, testing::ElementsAre(capture.events[1], capture.events[2], capture.events[0]));
  EXPECT_EQ(ranking["shaders"][0]["name"], "tile.frag");
  EXPECT_EQ(ranking["shaders"][0]["invocations"],
            Tiles::area(17) + Tiles::area(255) + Tiles::area(100));
  EXPECT_EQ(ranking["shaders"][0]["events"], Json(capture.events));
}

}  // namespace
}  // namespace shaderprobe::test
