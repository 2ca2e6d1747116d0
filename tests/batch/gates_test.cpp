#include "tests/batch/batching.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

TEST_F(Batch, ADoubledLoopFailsWithItsFunctionAndACommandThatWorks) {
  put("old/it's a.rdc", 10);
  put("new/it's a.rdc", 20);
  batch("old -o base", 0);
  const Json regressions = batch("new -o out --baseline base", 1)["captures"][0]["regressions"];
  ASSERT_EQ(regressions.size(), 1);
  EXPECT_EQ(regressions[0]["function"], "blur");
  EXPECT_EQ(regressions[0]["line"], 5);
  EXPECT_THAT(shell(regressions[0]["command"]).out, HasSubstr("blur"));

  work.write("lax.toml",
             "\xEF\xBB\xBF# Blur may grow\r\n[[rule]]\r\nshader = 'a.frag'\r\ntolerance = 100\r\n");
  batch("new -o out --baseline base --budget lax.toml", 0);
  const Json gated = batch("new -o out --baseline base --budget lax.toml --gate pictures", 1);
  EXPECT_EQ(column(gated["captures"][0]["regressions"], "kind"), R"(["picture"])"_j);
}

TEST_F(Batch, AnUnchangedArchivePassesTenRunsOfTen) {
  put("in/a.rdc");
  ASSERT_EQ(shell("tar -czf all.tar.gz -C in a.rdc").status, 0);
  batch("all.tar.gz -o base", 0);
  for (int run = 0; run < 10; ++run)
    EXPECT_EQ(batch("all.tar.gz -o out --baseline base --force --gate pictures",
                    0)["captures"][0]["baseline"],
              "compared");
  EXPECT_THAT(shell("shaderprobe batch --no-timing all.tar.gz -o out").err, HasSubstr("unchanged"));
}

TEST_F(Batch, NewFindingsFailAndAddedAndMissingCapturesAreListed) {
  put("old/a.rdc");
  put("old/gone.rdc");
  put("new/a.rdc", 10, -3);
  put("new/fresh.rdc");
  batch("old -o base", 0);
  const Json results = batch("new -o out --baseline base", 1);
  EXPECT_EQ(results["added"], R"(["fresh.rdc"])"_j);
  EXPECT_EQ(results["missing"], R"(["gone.rdc"])"_j);
  const Json& finding = find(results["captures"][0]["regressions"], "kind", "finding");
  EXPECT_EQ(finding["line"], 9);
  // Three of eight columns, in eight rows.
  EXPECT_THAT(finding["text"].get<std::string>(), HasSubstr("24 time"));
  batch("new -o again --baseline out", 0);
}

TEST_F(Batch, AnAddedEventIsBlamedForTheTotal) {
  const auto looping = [&](int passes) {
    return compile_glsl("a.comp", fmt::format(R"(#version 450
layout(local_size_x = 1) in;
void main() {{ float sum = 0.0; for (int i = 0; i < {}; ++i) sum += 1.0; }})",
                                              passes));
  };
  gpu::Pipeline light(device, {.compute = {looping(2)}});
  gpu::Pipeline heavy(device, {.compute = {looping(50)}});
  gpu::Pipeline extra(device, {.compute = {looping(200)}});
  for (const bool is_new : {false, true}) {
    work.write(is_new ? "new/a.rdc" : "old/a.rdc",
               os::read_file(device.capture([&](VkCommandBuffer cmd) {
                 if (is_new) extra.dispatch(cmd, 1);
                 light.dispatch(cmd, 1);
                 heavy.dispatch(cmd, 1);
               })));
  }
  batch("old -o base", 0);
  const Json record = batch("new -o out --baseline base", 1)["captures"][0];
  EXPECT_THAT(record["notes"].dump(), HasSubstr("1 event(s) added, 0 gone"));
  EXPECT_EQ(column(record["regressions"], "kind"), Json({"total"}));
  EXPECT_EQ(record["regressions"][0]["event"], Capture(work / "new/a.rdc").events[0]);
}

// The first release saved it, from the sample's frame at 160x90.
TEST_F(Batch, ABaselineOfFormat1PairsAllEventsAndStillFailsARegression) {
  const auto gate = [&](const std::string& size, int status) {
    shell("mkdir -p in; shaderprobe-sample -o in/scene.rdc --size " + size);
    return batch(R"(in -o out --baseline "$2/baseline_format1")", status)["captures"][0];
  };
  const Json same = gate("160x90", 0);
  EXPECT_EQ(same["baseline"], "compared");
  EXPECT_THAT(same["notes"].dump(), testing::Not(HasSubstr("added")));
  // The terrain, the water, the sky and the grading all cover twice the pixels.
  EXPECT_EQ(column(gate("228x128", 1)["regressions"], "kind"), Json(4, "instructions"));
}

TEST_F(Batch, ARunThatComparesNothingFails) {
  put("old/a.rdc");
  put("new/deeper/a.rdc");
  batch("old -o base", 0);
  EXPECT_THAT(batch("new -o out --baseline base", 1)["uncompared"].dump(),
              HasSubstr("no capture is in the baseline"));
  work.write("typo.toml", "[[rule]]\nshader = 'b.frag'\nmax_instructions = 1\n");
  EXPECT_THAT(batch("old -o out --budget typo.toml", 1)["uncompared"].dump(),
              HasSubstr("line 1 matches nothing"));
  EXPECT_THAT(os::read_file(work / "out/junit.xml"), HasSubstr("<failure"));
  for (const std::string flags : {"--baseline ''", "--budget ''", "--baseline base --gate time"})
    EXPECT_EQ(shell("shaderprobe batch old -o out --no-timing " + flags).status, 2) << flags;
}

TEST_F(Batch, AMergeKeepsTheFailuresOfItsShards) {
  put("old/a.rdc", 10);
  put("new/a.rdc", 20);
  work.write("lax.toml", "tolerance = 500\n");
  batch("old -o base", 0);
  batch("new -o part --shard 1/1 --baseline base", 1);
  for (const std::string flags : {"", "--budget lax.toml", "--baseline part"})
    EXPECT_EQ(shell("shaderprobe merge part -o whole " + flags).status, 1) << flags;
}

TEST_F(Batch, APictureWithinTheToleranceOfTheBaselinePasses) {
  // The green of the first column goes from 10 to 10.05.
  put("old/a.rdc", 10, 100);
  put("new/a.rdc", 10, 101);
  batch("old -o base", 0);
  const std::string gate = "new -o out --baseline base --gate pictures --picture-tolerance ";
  batch(gate + "0.6", 0);
  EXPECT_THAT(batch(gate + "0.4", 1)["captures"][0]["regressions"].dump(),
              HasSubstr("64 of 64 pixels"));
}

TEST_F(Batch, ARuleFindsAShaderByTheNameThatProfileShows) {
  const Capture capture = capture_fragments(device, optimise(shader(10), {"--strip-debug"}));
  work.write("in/a.rdc", os::read_file(capture.path));
  const Json ranking = shaderprobe_json({"profile", capture.path, "--repeats", "1"});
  for (const Json& listed : ranking["shaders"]) {
    work.write("rule.toml", "[[rule]]\nmax_instructions = 1\nshader = " + listed["name"].dump());
    EXPECT_EQ(
        column(batch("in -o out --budget rule.toml", 1)["captures"][0]["regressions"], "kind"),
        Json({"budget"}));
  }
  EXPECT_EQ(ranking["shaders"].size(), 2);
}

TEST_F(Batch, ABudgetLimitsAndItsMisspeltKeyIsNamed) {
  put("in/a.rdc");
  // Ten passes of a loop take more than ten instructions.
  work.write("tight.toml", "max_instructions_per_invocation = 10\n");
  EXPECT_EQ(batch("in -o out --budget tight.toml", 1)["captures"][0]["regressions"][0]["kind"],
            "budget");
  work.write("wrong.toml", "tolerence = 10\n");
  const test::Run run = shell("shaderprobe batch in -o out --budget wrong.toml");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("tolerence"));
}

TEST_F(Batch, TimesFailOnlyOnRequest) {
  put("in/a.rdc");
  ASSERT_EQ(shell("shaderprobe batch in -o base").status, 0);
  const auto took = [&](const std::string& milliseconds, const std::string& gate) {
    shell(R"(sed -Ei 's/"gpu_ms":[^,}]+/"gpu_ms":)" + milliseconds + "/g' base/captures/*.json");
    return shell("shaderprobe batch in -o out --baseline base --json " + gate);
  };
  EXPECT_EQ(took("1e9", "--gate time").status, 0);
  EXPECT_EQ(took("-1e9", "").status, 0);
  // No spread of a real replay could hide the difference from that.
  EXPECT_EQ(column(took("-1e9", "--gate time").json()["captures"][0]["regressions"], "kind"),
            Json({"time"}));
}

}  // namespace
}  // namespace shaderprobe::test
