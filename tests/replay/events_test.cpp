// Records come from the chosen event alone, exactly once, and under its own number.

#include <gmock/gmock.h>

#include <numeric>

#include "replay/analysis/heatmap.h"
#include "replay/analysis/trace.h"
#include "replay/session/session.h"
#include "tests/replay/tiles.h"

namespace shaderprobe::test {
namespace {

/// Checks each draw's count in a replay of the frame, and traces those in `traced` alone. Returns
/// the number of replays that the frame took.
uint32_t expect_rectangles(const Capture& capture, const std::vector<uint32_t>& numbers,
                           std::vector<size_t> traced = {}) {
  Session session(capture.path);
  const Heatmap frame = run(session, HeatmapRequest{.metric = Metric::Invocations});
  const uint32_t replays = session.statistics().replays;
  EXPECT_TRUE(frame.info.fidelity.identical);
  EXPECT_EQ(capture.events.size(), numbers.size());
  EXPECT_EQ(frame.events.size(), numbers.size());
  for (size_t i = 0; i < std::min(frame.events.size(), numbers.size()); ++i) {
    EXPECT_EQ(frame.events[i].id, capture.events[i]);
    EXPECT_EQ(frame.events[i].invocations, Tiles::area(numbers[i])) << "draw " << i;
  }
  if (traced.empty()) {
    traced.resize(numbers.size());
    std::iota(traced.begin(), traced.end(), 0);
  }
  for (const size_t i : traced) {
    const TraceResult result =
        run(session, TraceRequest{capture.events[i], {.pixels = Selection::Pixels{0, 0}}});
    EXPECT_TRUE(result.info.fidelity.identical);
    EXPECT_EQ(result.trace.invocations.size(), 1) << "draw " << i;
    const Invocation& fragment = result.trace.invocations.at(0);
    EXPECT_EQ(to_text(fragment.steps.table().types, outputs_of(fragment).at(0).value()),
              "{" + std::to_string(numbers[i]) + ", 0, 0, 1}");
  }
  return replays;
}

gpu::Buffer commands_for(gpu::Device& device, const std::vector<uint32_t>& numbers) {
  std::vector<VkDrawIndirectCommand> commands;
  commands.reserve(numbers.size());
  for (const uint32_t number : numbers) commands.push_back({4, 1, 0, number});
  return gpu::Buffer::holding(device, commands);
}

TEST(Events, TwoHundredDrawsOfOnePipelineOnTwoTargetsTakeOneReplay) {
  CapturingDevice device;
  const std::array passes = {Tiles::pass(device, {.name = "First"}),
                             Tiles::pass(device, {.name = "Second"})};
  const gpu::Pipeline pipeline(passes[0], Tiles::description());
  std::vector<uint32_t> numbers;
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    for (const gpu::Pass& pass : passes) {
      pass.run(cmd, [&] {
        pipeline.bind(cmd);
        for (int i = 0; i < 100; ++i)
          Tiles::draw(cmd, numbers.emplace_back(numbers.size() * 37 % 256));
      });
    }
  }));
  // One replay to see the frame and one with probes.
  EXPECT_EQ(expect_rectangles(capture, numbers, {0, 57, 100, 199}), 2);

  for (const uint32_t target : {0, 1}) {
    const HeatmapRun run =
        target == 0 ? heatmap(capture.path, {"--metric", "invocations", "--target", "First"})
                    : heatmap(capture.path, {"--metric", "invocations"});
    EXPECT_EQ(run.json["target"], target);
    for (uint32_t cell = 0; cell < 256; ++cell) {
      const auto covers = [&](uint32_t number) {
        return number % 16 >= cell % 16 && number / 16 >= cell / 16;
      };
      const auto first = numbers.begin() + 100 * target;
      ASSERT_EQ(run.cells.values[cell], std::count_if(first, first + 100, covers))
          << "cell " << cell;
    }
  }
}

TEST(Events, IndirectAndMultiDraws) {
  CapturingDevice device;
  const gpu::Pass pass = Tiles::pass(device);
  const gpu::Pipeline pipeline(pass, Tiles::description());
  const gpu::Buffer commands = commands_for(device, {3, 20, 41, 7, 250, 99});
  const gpu::Buffer count = gpu::Buffer::holding<uint32_t>(device, {2, 0});
  constexpr uint32_t kStride = sizeof(VkDrawIndirectCommand);
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      pipeline.bind(cmd);
      vkCmdDrawIndirect(cmd, commands.handle(), 0, 1, kStride);
      vkCmdDrawIndirect(cmd, commands.handle(), kStride, 3, kStride);
      vkCmdDrawIndirectCount(cmd, commands.handle(), 4 * kStride, count.handle(), 0, 2, kStride);
      Tiles::draw(cmd, 18);
    });
  }));
  EXPECT_EQ(expect_rectangles(capture, {3, 20, 41, 7, 250, 99, 18}), 2);

  const std::string range =
      std::to_string(capture.events[2]) + "-" + std::to_string(capture.events[4]);
  EXPECT_EQ(heatmap(capture.path, {"--metric", "invocations", "--event", range}).json["sum"],
            Tiles::area(41) + Tiles::area(7) + Tiles::area(250));
}

TEST(Events, APartOfAMultiDrawTakesOneReplay) {
  CapturingDevice device;
  const gpu::Pass pass = Tiles::pass(device);
  const gpu::Pipeline pipeline(pass, Tiles::description());
  std::vector<uint32_t> numbers(40);
  std::iota(numbers.begin(), numbers.end(), 100);
  const gpu::Buffer commands = commands_for(device, numbers);
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      pipeline.bind(cmd);
      vkCmdDrawIndirect(cmd, commands.handle(), 0, 40, sizeof(VkDrawIndirectCommand));
    });
  }));
  Session session(capture.path);
  const Heatmap part = run(session, HeatmapRequest{.first = capture.events[10],
                                                   .last = capture.events[29],
                                                   .metric = Metric::Invocations});
  // One replay to see the frame and one with probes.
  EXPECT_EQ(session.statistics().replays, 2);
  EXPECT_TRUE(part.info.fidelity.identical);
  ASSERT_EQ(part.events.size(), 20);
  for (size_t i = 0; i < 20; ++i)
    EXPECT_EQ(part.events[i].invocations, Tiles::area(numbers[10 + i])) << "draw " << i;
}

TEST(Events, MultiDrawsKeepTheirDrawId) {
  CapturingDevice device;
  const gpu::Pass pass = Tiles::pass(device);
  const gpu::Pipeline pipeline(pass, Tiles::description("17 * gl_DrawID + 1"));
  const gpu::Buffer commands = commands_for(device, {0, 0, 0});
  expect_rectangles(Capture(device.capture([&](VkCommandBuffer cmd) {
                      pass.run(cmd, [&] {
                        pipeline.bind(cmd);
                        vkCmdDrawIndirect(cmd, commands.handle(), 0, 3,
                                          sizeof(VkDrawIndirectCommand));
                      });
                    })),
                    {1, 18, 35});
}

TEST(Events, SecondaryCommandBuffersRunInAnotherOrderThanTheyWereRecorded) {
  for (const bool dynamic : {false, true}) {
    CapturingDevice device;
    const gpu::Pass pass = Tiles::pass(device, {.dynamic_rendering = dynamic, .secondary = true});
    const gpu::Pipeline pipeline(pass, Tiles::description());
    std::array<VkCommandBuffer, 2> secondaries{};
    for (const uint32_t index : {1, 0}) {
      secondaries[index] = pass.record_secondary([&](VkCommandBuffer cmd) {
        pipeline.bind(cmd);
        Tiles::draw(cmd, 50 * index + 5);
        Tiles::draw(cmd, 50 * index + 30);
      });
    }
    const Capture capture(device.capture([&](VkCommandBuffer cmd) {
      pass.run(cmd, [&] { vkCmdExecuteCommands(cmd, 2, secondaries.data()); });
    }));
    EXPECT_EQ(expect_rectangles(capture, {5, 30, 55, 80}), 2);
  }
}

TEST(Events, ACommandBufferSubmittedTwice) {
  CapturingDevice device;
  const gpu::Pass pass = Tiles::pass(device);
  const gpu::Pipeline pipeline(pass, Tiles::description());
  const auto record = [&](uint32_t number) {
    return device.record([&](VkCommandBuffer cmd) {
      pass.run(cmd, [&] {
        pipeline.bind(cmd);
        Tiles::draw(cmd, number);
        Tiles::draw(cmd, number + 1);
      });
    });
  };
  const std::array buffers = {record(21), record(70)};
  const std::function<void()> submissions = [&] {
    for (const size_t index : {0, 1, 0}) device.submit(std::vector{buffers[index]});
  };
  expect_rectangles(Capture(device.capture(submissions)), {21, 22, 70, 71, 21, 22});
}

TEST(Events, DrawsThatRenderDocAddsAreLeftOut) {
  // RenderDoc draws a pattern into a multisampled image that a barrier discards.
  CapturingDevice device;
  const gpu::Image discarded(device, {.width = 8, .height = 8, .samples = VK_SAMPLE_COUNT_4_BIT});
  const gpu::Pass pass = Tiles::pass(device);
  const gpu::Pipeline pipeline(pass, Tiles::description());
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    for (const uint32_t number : {9, 33}) {
      const VkImageMemoryBarrier barrier{
          .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
          .image = discarded.handle(),
          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
      vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                           &barrier);
      pass.run(cmd, [&] {
        pipeline.bind(cmd);
        Tiles::draw(cmd, number);
      });
    }
  }));
  EXPECT_EQ(expect_rectangles(capture, {9, 33}), 2);
}

TEST(Events, ALayoutWithNoFreeSetIsProbedThroughAnAddress) {
  CapturingDevice device;
  const Capture capture =
      Tiles::capture(device, {4, 77, 130}, device.properties().limits.maxBoundDescriptorSets);
  expect_rectangles(capture, {4, 77, 130});
  EXPECT_EQ(capture.profile({}, 1)["functions"][0]["calls"], Tiles::area(77));
}

TEST(Events, AVulkan10DeviceWithNoFeatures) {
  CapturingDevice device({.bare = true});
  const Capture capture =
      capture_fragments(device, compile_glsl("a.frag", R"(#version 450
    layout(location = 0) out vec4 color;
    void main() { color = gl_FragCoord.x < 3.0 ? vec4(2) : gl_FragCoord; })",
                                             {"-g", "--target-env", "vulkan1.0"}));
  EXPECT_EQ(capture.trace({"--pixel", "5,6"})["invocations"][0]["outputs"][0]["value"],
            Json({5.5, 6.5, 0.5, 1.0}));
  EXPECT_EQ(capture.profile()["functions"][0]["calls"], 64);
}

TEST(Events, ADispatchThatReadsWhatItWritesStartsFromCleanState) {
  CapturingDevice device;
  const gpu::Buffer cells = gpu::Buffer::holding<uint32_t>(device, {1, 2, 3, 4});
  const gpu::Buffer groups = gpu::Buffer::holding<uint32_t>(device, {4, 1, 1});
  const gpu::Pipeline pipeline(device, {{compile_glsl("a.comp", R"(#version 450
    layout(binding = 0) buffer Cells { uint cells[]; };
    void main() {
      uint old = cells[gl_GlobalInvocationID.x];
      cells[gl_GlobalInvocationID.x] = old * 10;
    })")},
                                        {gpu::storage_buffer(cells)}});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pipeline.dispatch(cmd, 4);
    gpu::barrier(cmd);
    vkCmdDispatchIndirect(cmd, groups.handle(), 0);
  }));
  Session session(capture.path);
  for (int round = 0; round < 3; ++round) {
    for (const auto& [index, old] : {std::pair(1, "30"), {0, "3"}}) {
      const TraceResult result =
          run(session, TraceRequest{capture.events[index], {.thread = Selection::Id{2, 0, 0}}});
      ASSERT_EQ(result.trace.invocations.size(), 1);
      EXPECT_TRUE(result.info.fidelity.identical);
      const Steps& steps = result.trace.invocations[0].steps;
      std::vector<std::string> values;
      steps.for_each([&](uint32_t, const Step& step) {
        if (step.name() == "old") values.push_back(to_text(steps.table().types, step.value()));
      });
      EXPECT_THAT(values, testing::ElementsAre(old));
    }
  }
  EXPECT_EQ(session.statistics().pipelines_built, 1)
      << "another thread or event needs no recompile";
}

TEST(Events, ShadersWithPrintfAndDescriptorArrays) {
  // For either, RenderDoc would by default replay the event with a shader of its own.
  CapturingDevice device;
  const std::vector buffers = {gpu::Buffer::holding<float>(device, {7}),
                               gpu::Buffer::holding<float>(device, {9})};
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", R"(#version 450
    #extension GL_EXT_debug_printf : require
    layout(binding = 0) buffer Numbers { float number; } numbers[2];
    layout(location = 0) out vec4 color;
    void main() {
      color = vec4(0);
      for (int i = 0; i < 2; i++) color[i] = numbers[i].number;
      debugPrintfEXT("%f", color.x);
    })"),
                                            4, 4, {gpu::storage_buffers(buffers)});
  const Json traced = capture.trace({"--pixel", "1,2"});
  ASSERT_EQ(traced["invocations"].size(), 1);
  EXPECT_EQ(traced["invocations"][0]["outputs"][0]["value"], Json({7.0, 9.0, 0.0, 0.0}));
  EXPECT_EQ(capture.profile()["functions"][0]["calls"], 16);
}

TEST(Events, ARaceIsNotBlamedOnTheProbes) {
  // The clock stands in for a race, which might not show.
  VkPhysicalDeviceShaderClockFeaturesKHR clock{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR, nullptr, VK_TRUE};
  CapturingDevice device(
      {.extensions = {VK_KHR_SHADER_CLOCK_EXTENSION_NAME}, .feature_chain = &clock});
  const Capture capture =
      capture_dispatch(device, {{compile_glsl("a.comp", R"(#version 450
    #extension GL_ARB_shader_clock : require
    layout(binding = 0) buffer Result { uvec2 time; };
    void main() { time = clock2x32ARB(); })")},
                                {gpu::storage_buffer(gpu::Buffer(device, {.size = 8}))}});
  const test::Run run = shaderprobe(capture.on("trace", 0, {"--thread", "0,0,0", "--json"}));
  EXPECT_EQ(run.json()["fidelity"]["identical"], false);
  EXPECT_EQ(run.json()["fidelity"]["deterministic"], false);
  EXPECT_THAT(run.err, testing::HasSubstr("Plain replays also differ"));
}

}  // namespace
}  // namespace shaderprobe::test
