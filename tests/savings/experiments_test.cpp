// What skipped and doubled shaders compute. How long they take is for the benchmarks.

#include "replay/analysis/experiments.h"

#include <gmock/gmock.h>

#include <random>

#include "instrument/savings/skip_safety.h"
#include "replay/analysis/lane_counts.h"
#include "replay/analysis/profile.h"
#include "replay/session/session.h"
#include "tests/support/mocking.h"
#include "tests/support/tracing.h"
#include "tests/trace/random_shader.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

class Savings : public Tracing {
 protected:
  static const Json& row(const Json& profile, const std::string& name) {
    return find(profile["savings"], "name", name);
  }
};

constexpr const char* kParts = R"(#version 450
layout(location = 0) out vec4 color;
float tint(float v) {
  for (int i = 0; i < 40; i++) v = sin(v + 1.0);
  return v;
}
int passes(float v) {
  for (int i = 0; i < 30; i++) v = cos(v);
  return 20 + int(v);
}
float side(float v) {
  for (int i = 0; i < 30; i++) v = fract(v * 7.3);
  return v;
}
void main() {
  float sum = tint(gl_FragCoord.x);
  int count = passes(gl_FragCoord.y);
  for (int i = 0; i < count; i++) sum += sqrt(float(i));
  if (side(gl_FragCoord.x) > 0.5) {
    vec4 more = exp(sin(cos(tan(atan(sinh(cosh(tanh(gl_FragCoord.xyxy * 0.01))))))));
    sum += dot(more, more);
  }
  color = vec4(sum);
})";

TEST_F(Savings, APartIsSkippedOnlyIfTheRestThenRunsAsBefore) {
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kParts), 32, 32);
  const Json profile =
      capture.profile({"--savings", "10", "--clock", "none", "--what-if", "a.frag:16-17"});
  EXPECT_EQ(row(profile, "tint")["saving_method"], "skipped");
  EXPECT_EQ(row(profile, "passes")["saving_method"], "doubled");
  EXPECT_EQ(row(profile, "passes")["reason"], "a loop depends on it");
  EXPECT_EQ(row(profile, "side")["reason"], "later branches depend on it");
  EXPECT_EQ(row(profile, "lines 16-17")["last_line"], 17);
  EXPECT_EQ(find(profile["functions"], "name", "tint")["saving"], row(profile, "tint")["saving"]);
  EXPECT_EQ(find(profile["functions"], "name", "main")["saving"], nullptr);
  EXPECT_EQ(find(profile["regions"], "line", 18)["saving_method"], "skipped");
  double last = 1;
  for (const Json& saving : profile["savings"]) {
    EXPECT_LE(saving["saving"], std::exchange(last, saving["saving"].get<double>()));
    EXPECT_NEAR(saving["saving_ms"], last * profile["gpu_ms"].get<double>(), 1e-6);
  }

  const std::string text = shaderprobe(capture.on("profile", 0, {"--savings", "4"})).out;
  EXPECT_LT(text.find("if it were free"), text.find("call tree"));
  EXPECT_THAT(text, HasSubstr("need not add up to 100%"));
  EXPECT_THAT(text, HasSubstr("upper estimate"));
}

TEST_F(Savings, OnAGpuTheyLeadTheTextAndBatchsRegressions) {
  const Environment gpu = mock_layer(device.folder(), "gpu");
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kParts), 32, 32);
  const std::string text = shaderprobe(capture.on("profile", 0), gpu).out;
  EXPECT_LT(text.find("if it were free"), text.find("total ticks")) << text;
  EXPECT_THAT(text, HasSubstr("The driver says: Register Count 20."));

  std::string longer = kParts;
  longer.replace(longer.find("40"), 2, "90");
  const Capture slower = capture_fragments(device, compile_glsl("a.frag", longer), 32, 32);
  const std::filesystem::path frame = device.folder() / "frame.rdc";
  std::filesystem::copy_file(capture.path, frame);
  ASSERT_EQ(shaderprobe({"batch", frame, "-o", device.folder() / "old"}, gpu).status, 0);
  std::filesystem::copy_file(slower.path, frame, std::filesystem::copy_options::overwrite_existing);
  const test::Run run = shaderprobe(
      {"batch", frame, "-o", device.folder() / "new", "--baseline", device.folder() / "old"}, gpu);
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out,
              testing::ContainsRegex(
                  "tint at a.frag:4: without it the event would save [0-9.]+ .s \\([0-9.]+%\\)"));
}

TEST_F(Savings, RequestsThatCannotBeMetSayWhy) {
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kParts));
  for (const auto& [arguments, message] : std::vector<std::pair<Arguments, std::string>>{
           {{"--what-if", "90-99"}, "no code lies on lines 90-99 of a.frag"},
           {{"--what-if", "b.frag:3"}, "no file called b.frag"},
           {{"--what-if", "4", "--pixel", "1,1"}, "cannot have a selection"}}) {
    const test::Run run = shaderprobe(capture.on("profile", 0, arguments));
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

/// Tries seeded ranges of lines in one dispatch.
class RangeTrial {
 public:
  RangeTrial(Session& session, uint32_t event)
      : session_(session),
        profile_(run(session, ProfileRequest{.event = event, .clocks = {}}).shaders.at(0)),
        shader_(session.shader(session.work(event), Stage::Compute)),
        module_(shader_.module()),
        counted_{.work = &session.work(event), .stage = Stage::Compute, .shader = &shader_} {}

  void choose(uint32_t seed) {
    const PartFinder finder(module_, shader_.source(), shader_.entry(), profile_);
    std::vector<bool> has_run;
    for (uint32_t position = 0; position < module_.size(); ++position)
      has_run.push_back(profile_.counts_at(position).hits != 0);
    parts_ = finder.costliest(6);
    std::mt19937 random(seed);
    for (int i = 0; i < 8; ++i) {
      const Location first = profile_.lines.at(random() % profile_.lines.size()).location;
      parts_.push_back(finder.range(first, first.line + random() % 6));
    }
    std::erase_if(parts_, [](const ShaderPart& part) { return part.spans.empty(); });
    for (ShaderPart& part : parts_) {
      const SkipVerdict& verdict = verdicts_[&part] =
          judge_skipping(module_, shader_.entry(), part.spans, has_run);
      if (verdict.hazard.empty()) skipped.push_back(&part);
      if (judge_doubling(module_, Stage::Compute, part.spans).empty()) doubled.push_back(&part);
    }
  }

  void expect_doubling_changes_nothing() {
    for (ShaderPart* part : doubled) part->saving.method = SavingMethod::Doubled;
    for (const ExperimentGroup& group : group_experiments(doubled)) {
      for (uint32_t number = 0; number <= group.parts.size(); ++number)
        EXPECT_TRUE(keeps_outputs(group.experiments, number));
    }
  }

  void expect_skipping_keeps_the_path() {
    for (ShaderPart* part : skipped) part->saving.method = SavingMethod::Skipped;
    const std::vector<spirv::Block>& blocks = module_.function(shader_.entry().function)->blocks;
    for (ExperimentGroup& group : group_experiments(skipped)) {
      for (const spirv::Block& block : blocks) group.experiments.counted.push_back(block.label);
      EXPECT_TRUE(keeps_outputs(group.experiments, 0));
      for (uint32_t index = 0; index < group.parts.size(); ++index) {
        const ShaderPart& part = *group.parts[index];
        const ProbedRun run =
            run_experiment(session_, counted_, group.experiments, index + 1, false);
        const auto counts =
            run.stages[0].module<ProfileModule>()->decode(run.stages[0].header, run.records);
        for (size_t i = 0; i < blocks.size(); ++i) {
          if (verdicts_[&part].unsettled_blocks.contains(blocks[i].first)) continue;
          const bool is_skipped = std::ranges::any_of(
              part.spans, [&](const CodeSpan& span) { return span.contains(blocks[i].first); });
          EXPECT_EQ(counts[i], is_skipped ? 0 : profile_.counts_at(blocks[i].first).hits)
              << part.saving.name;
        }
      }
    }
  }

  std::vector<ShaderPart*> skipped, doubled;

 private:
  bool keeps_outputs(const Experiments& experiments, uint32_t number) {
    ProbePlan plan = plan_for_shader(counted_, [&](StageSetup& setup) {
      setup.instrument(instrument_experiments, experiments);
    });
    plan.checks_fidelity = true;
    plan.arm = [&](std::span<StageSetup> stages, RecordSpace& space) {
      const ProfilePart part{.experiment = number};
      stages[0].header.set_part(part);
      stages[0].header.data = space.allocate(stages[0].module<ProfileModule>()->data_words(part));
    };
    return probe_event(session_, plan).info.fidelity.identical;
  }

  Session& session_;
  ShaderProfile profile_;
  Shader& shader_;
  const spirv::Module& module_;
  StageSetup counted_;
  std::vector<ShaderPart> parts_;
  std::map<const ShaderPart*, SkipVerdict> verdicts_;
};

// --gtest_shuffle tries other shaders, and --gtest_random_seed repeats them.
TEST_F(Savings, InRandomShadersDoublingKeepsTheValuesAndSkippingThePath) {
  constexpr uint32_t kShaders = 4;
  const uint32_t first =
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * kShaders : 0;
  const std::vector<uint32_t> inputs = {0, 1, 2, 3, 77, 1000, 0x80000000, 0xFFFFFFFF};
  std::vector<gpu::Pipeline> pipelines;
  for (uint32_t i = 0; i < kShaders; ++i) {
    const Words words = compile_glsl("a.comp", random_shader(first + i, inputs).source);
    pipelines.emplace_back(
        device,
        gpu::ComputeDescription{{i % 2 == 1 ? optimise(words) : words},
                                {gpu::storage_buffer(gpu::Buffer::holding(device, inputs))}});
  }
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    for (const gpu::Pipeline& pipeline : pipelines) pipeline.dispatch(cmd, 1);
  }));
  Session session(capture.path);
  size_t skipped = 0, doubled = 0;
  for (uint32_t i = 0; i < kShaders; ++i) {
    SCOPED_TRACE("seed " + std::to_string(first + i));
    RangeTrial trial(session, capture.events[i]);
    trial.choose(first + i);
    trial.expect_doubling_changes_nothing();
    trial.expect_skipping_keeps_the_path();
    skipped += trial.skipped.size();
    doubled += trial.doubled.size();
  }
  EXPECT_GT(skipped, 0);
  EXPECT_GT(doubled, 0);
}

}  // namespace
}  // namespace shaderprobe::test
