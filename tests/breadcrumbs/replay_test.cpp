// Captures that hang or lose the device when they are replayed on the faulty layer.

#include <fmt/format.h>

#include "replay/session/in_flight.h"
#include "tests/breadcrumbs/watching.h"

namespace shaderprobe::test {
namespace {

/// Seconds, in which a loaded machine must open a small capture.
const std::string kTimeout = "12";

class BreadcrumbsReplay : public testing::Test {
 protected:
  /// Three dispatches, and then a pass of three draws, in two submissions.
  Capture capture(uint32_t fatal) {
    const gpu::Pipeline compute(device, {.compute = {compile_glsl("a.comp", R"(#version 450
layout(binding = 0) buffer Data { uint count; };
void main() { count = 100 / count; })")},
                                         .bindings = {gpu::storage_buffer({device, {.size = 4}})}});
    const gpu::Pass pass(device, {.colors = {gpu::Image(device, {.width = 8, .height = 8})}});
    const gpu::Pipeline paint(pass, {.vertex = {fullscreen_vertex_shader()},
                                     .fragment = {compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(1); })")}});
    const auto size = [&](uint32_t index) { return index == fatal ? kFatal : 1; };
    return Capture(device.capture([&] {
      device.submit([&](VkCommandBuffer cmd) { compute.dispatch(cmd, 1, 1, size(0)); });
      device.submit([&](VkCommandBuffer cmd) {
        const gpu::Marker label(cmd, "scene");
        for (const uint32_t index : {1, 2}) compute.dispatch(cmd, 1, 1, size(index));
        pass.run(cmd, [&] {
          for (const uint32_t index : {3, 4, 5}) paint.draw(cmd, 3, size(index));
        });
      });
    }));
  }

  static void expect_named(const test::Run& run, const std::string& words) {
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.err, HasSubstr("In flight: " + words + " ("));
    EXPECT_THAT(run.err, HasSubstr("in a second replay with markers, which took"));
  }

  static std::string dispatch(const Capture& file, size_t index) {
    return fmt::format(R"(event {}, vkCmdDispatch(1, 1, 7), in label "scene")", file.events[index]);
  }

  CapturingDevice device;
};

TEST_F(BreadcrumbsReplay, AHangWhileOpeningNamesTheEvent) {
  const Capture file = capture(2);
  const test::Run run = shaderprobe({"events", file.path, "--timeout", kTimeout}, faulty(""));
  EXPECT_THAT(run.err, HasSubstr("timed out after " + kTimeout + " s while opening"));
  expect_named(run, dispatch(file, 2));
}

TEST_F(BreadcrumbsReplay, AHangInALaterReplayNamesTheEvent) {
  const Capture file = capture(2);
  const test::Run run = shaderprobe({"check", file.path, "--timeout", kTimeout}, faulty("probed"));
  EXPECT_THAT(run.err, HasSubstr("timed out after " + kTimeout + " s while"));
  expect_named(run, dispatch(file, 2));
}

TEST_F(BreadcrumbsReplay, ALossInAPassNamesItsEventsOrWithBufferMarkersTheDraw) {
  const Capture file = capture(4);
  expect_named(shaderprobe({"events", file.path}, faulty("lose")),
               fmt::format(R"(a render pass with events {} to {}, in label "scene")",
                           file.events[3], file.events[5]));
  expect_named(shaderprobe({"events", file.path}, faulty("lose extensions")),
               fmt::format(R"(event {}, vkCmdDraw(3, 7, 0, 0), in label "scene")", file.events[4]));
}

TEST_F(BreadcrumbsReplay, ALossThatProbesCauseNamesTheEvent) {
  const Capture file = capture(1);
  expect_named(shaderprobe({"check", file.path}, faulty("lose probed")), dispatch(file, 1));
  const test::Run alone = shaderprobe(file.on("profile", 1), faulty("lose probed"));
  EXPECT_EQ(alone.status, 3);
  EXPECT_THAT(alone.err, HasSubstr(fmt::format("In flight: event {},", file.events[1])));
}

TEST_F(BreadcrumbsReplay, ACopyOrACommandThatDoesNotMatchGetsNoEventNumber) {
  const auto words = [](const Json& command, uint32_t groups) {
    Json node = command;
    node.update({{"submission", 0}, {"last_label", nullptr}, {"path", {"frame 0", node["name"]}}});
    const Json submission = {{"kind", "submission"},
                             {"number", 0},
                             {"open_labels", Json::array()},
                             {"last_label", nullptr},
                             {"children", Json::array({command})}};
    const auto parent = [](const Json& child) { return Json{{"children", Json::array({child})}}; };
    const Json report = {{"in_flight", Json::array({node})},
                         {"frames", Json::array({parent(parent(submission))})}};
    const std::vector<Event> events = {
        {.id = 5, .kind = "dispatch", .name = "vkCmdDispatch()", .groups = {groups, 1, 1}}};
    return describe_in_flight(report, {events});
  };
  const Json call = {
      {"kind", "dispatch"}, {"name", "vkCmdDispatch"}, {"ordinal", 0}, {"arguments", {2, 1, 1}}};
  EXPECT_EQ(words(call, 2), "event 5, vkCmdDispatch");
  EXPECT_EQ(words(call, 3), "vkCmdDispatch");
  EXPECT_EQ(words({{"kind", "copy"}, {"name", "vkCmdCopyBuffer"}}, 2), "vkCmdCopyBuffer");
}

TEST_F(BreadcrumbsReplay, BatchKeepsTheEventInItsRecord) {
  const Capture file = capture(1);
  const TempFolder out;
  const test::Run run =
      shaderprobe({"batch", file.path, "-o", out.path(), "--json"}, faulty("lose"));
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.json()["captures"].at(0).value("error", ""),
              HasSubstr("In flight: " + dispatch(file, 1)));
}

}  // namespace
}  // namespace shaderprobe::test
