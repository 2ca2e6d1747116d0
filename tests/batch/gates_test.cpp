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

TEST_F(Batch, AnAddedEventDoesNotShiftTheRest) {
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
  EXPECT_THAT(batch("new -o out --baseline base", 0)["captures"][0]["notes"].dump(),
              HasSubstr("1 event(s) added, 0 gone"));
}

TEST_F(Batch, ABaselineOfFormat1StillOpens) {
  put("in/scene.rdc");
  const Json record = batch(R"(in -o out --baseline "$2/baseline_format1")", 0)["captures"][0];
  EXPECT_EQ(record["baseline"], "compared");
  // The sample scene has one dispatch and four draws, all under markers.
  EXPECT_THAT(record["notes"].dump(), HasSubstr("1 event(s) added, 5 gone"));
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
