// How breadcrumbs behave in a program's process, and the command's exit statuses.

#include "tests/breadcrumbs/watching.h"

// After volk.
#include <shaderprobe/breadcrumbs.h>

#include "capture/breadcrumbs/variables.h"

namespace shaderprobe::test {
namespace {

int allocations(const Arguments& options, int frames) {
  const test::Run run = watch(options, {"frames=" + std::to_string(frames)}, faulty("count"));
  EXPECT_THAT(run.err, HasSubstr(counted(frames)));
  const std::string label = "allocations: ";
  return std::stoi(run.err.substr(run.err.find(label) + label.size()));
}

TEST(BreadcrumbsGuest, MemoryGrowsInBlocksAndIsReused) {
  // A block has markers for 1,024 command buffers, and a frame records 8.
  const int few = allocations({}, 2);
  EXPECT_EQ(allocations({}, 200), few);
  EXPECT_EQ(allocations({"--history", "200"}, 200), few + 1);
}

TEST(BreadcrumbsGuest, ExitStatusesTellWhatWentWrong) {
  const auto expect = [](const test::Run& run, int status, const std::string& words) {
    EXPECT_EQ(run.status, status) << run.err;
    EXPECT_THAT(run.err, HasSubstr(words));
  };
  expect(watch({"--expand", "all"}), 2, "--expand takes");
  expect(watch({"--history", "0"}), 2, "--history");
  expect(shaderprobe({"breadcrumbs", "--", "/no/such/program"}), 2, "/no/such/program");
  expect(shaderprobe({"breadcrumbs", "--", "true"}), 3, "never created a Vulkan device");
  expect(watch({}, {"frames=many"}), 3, "exited with status 1, but no hang or loss");
  expect(watch({"--frame", "50"}), 3, "before frame 50 had finished");
}

TEST(BreadcrumbsGuest, FramesOfVkcubeEndAtItsPresents) {
  const os::Output output =
      os::run({{"xvfb-run", "-a", sibling_program("shaderprobe"), "breadcrumbs", "--json",
                "--frame", "6", "--expand", "finished", "--", "vkcube", "--c", "20"}});
  ASSERT_TRUE(output.status.ok()) << output.err;
  const Json frames = Json::parse(output.out)["frames"];
  EXPECT_EQ(column(frames, "number"), Json({4, 5, 6}));
  const Json& pass = find(workers(frames[2])[0]["children"], "kind", "pass");
  const Json& draw = find(pass["children"], "name", "vkCmdDraw");
  EXPECT_EQ(draw["arguments"], Json({36, 1, 0, 0}));
  EXPECT_EQ(draw["state"], "finished");
}

TEST(BreadcrumbsGuest, TheValidationLayerFindsNothing) {
  const Environment validation = {{"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"},
                                  {"VK_LOADER_DEBUG", "layer"}};
  const auto expect_clean = [](const std::string& printed) {
    EXPECT_THAT(printed, HasSubstr(counted(6)));
    EXPECT_THAT(printed, HasSubstr("Inserted device layer \"VK_LAYER_KHRONOS_validation\""));
    EXPECT_THAT(printed, Not(HasSubstr("Validation Error")));
    EXPECT_THAT(printed, Not(HasSubstr("Validation Warning")));
  };
  for (const char* reuse : {"reuse=0", "reuse=1"}) {
    const std::string printed = watch({}, {"frames=6", reuse}, validation).err;
    expect_clean(printed);
    // It sees our commands only from beneath, and the loader lists layers from the bottom.
    EXPECT_LT(printed.find("device layer \"VK_LAYER_KHRONOS_validation"),
              printed.find("device layer \"VK_LAYER_SHADERPROBE_breadcrumbs"));
    const os::Output output = run_api({"frames=6", reuse}, validation).output;
    expect_clean(output.out + output.err);
  }
}

TEST(BreadcrumbsGuest, TheBenchmarkGivesARatioForEachSetting) {
  const os::Output output = os::run({{sibling_program("breadcrumbs-bench"), "1", "0", "2"}});
  ASSERT_TRUE(output.status.ok()) << output.err;
  for (const std::string setting : {"no layer", "idle layer", "breadcrumbs"}) {
    EXPECT_THAT(output.out, testing::ContainsRegex(setting + " +[0-9.]+ ms +[0-9.]+x"));
  }
}

/// Runs the copies that are built with ThreadSanitizer.
class BreadcrumbsThreads : public testing::Test {
 protected:
  /// Lavapipe plays the GPU, whose writes we watch as they come, and has races of its own. A
  /// library that is left out in this way must stay loaded.
  Environment sanitized() const {
    const auto file =
        folder.write("suppressions", "called_from_lib:libvulkan_lvp.so\ncalled_from_lib:libLLVM\n");
    return {{"TSAN_OPTIONS", "verbosity=1 suppressions=" + file.string()},
            {"LD_PRELOAD", "libvulkan_lvp.so"}};
  }

  static void expect_clean(const os::Output& output) {
    EXPECT_TRUE(output.status.ok()) << output.err;
    EXPECT_THAT(output.err, HasSubstr("Running under ThreadSanitizer"));
    EXPECT_THAT(output.err, Not(HasSubstr("WARNING: ThreadSanitizer")));
  }

  TempFolder folder;
  /// Older sanitizers cannot cope with the randomised addresses of newer kernels.
  const Arguments program = {"setarch", "-R", sibling_program("breadcrumbs-subject-tsan")};
};

TEST_F(BreadcrumbsThreads, TheLayerHasNoRace) {
  const std::string file = folder / "report.json";
  Environment environment = sanitized();
  environment.insert({{"VK_ADD_LAYER_PATH", sibling_program("tsan")},
                      {"VK_INSTANCE_LAYERS", breadcrumbs::kLayerName},
                      {breadcrumbs::kEnableVariable, "1"},
                      {breadcrumbs::kTimeoutVariable, kStall},
                      {breadcrumbs::kDescriptorVariable, "7"}});
  for (const char* settings : {"fault=event", "fault=rerun reuse=1 frames=2"}) {
    Arguments arguments = {"sh", "-c",
                           std::string(R"("$@" frames=60 report="$0" 7>"$0" )") + settings, file};
    arguments.insert(arguments.end(), program.begin(), program.end());
    expect_clean(os::run({arguments, environment}));
    EXPECT_THAT(in_flight(Json::parse(os::read_file(file))), testing::EndsWith("vkCmdWaitEvents"));
  }
}

TEST_F(BreadcrumbsThreads, TheApiHasNoRace) {
  const auto [output, report] =
      run_api({"frames=60", "fault=event", "timeout=" + kStall}, sanitized(), program);
  expect_clean(output);
  EXPECT_THAT(in_flight(report), testing::EndsWith("marker \"step 1\""));
}

TEST(BreadcrumbsApi, MarkersWithNoNameAreNumberedAndMisuseIsRefused) {
  gpu::Device device;
  ShaderprobeBreadcrumbsOptions options = SHADERPROBE_BREADCRUMBS_OPTIONS_INIT;
  ShaderprobeBreadcrumbs* crumbs = nullptr;
  EXPECT_EQ(shaderprobe_breadcrumbs_create(&options, &crumbs), SHADERPROBE_INVALID_ARGUMENT);
  options.instance = device.instance();
  options.physical_device = device.physical();
  options.device = device.handle();
  options.get_instance_proc_addr = vkGetInstanceProcAddr;
  options.expand = SHADERPROBE_EXPAND_FINISHED;
  ASSERT_EQ(shaderprobe_breadcrumbs_create(&options, &crumbs), SHADERPROBE_OK);

  VkCommandBuffer commands = device.record([&](VkCommandBuffer cmd) {
    EXPECT_EQ(shaderprobe_breadcrumbs_begin_marker(crumbs, cmd, "early", VK_NULL_HANDLE),
              SHADERPROBE_INVALID_ARGUMENT);
    shaderprobe_breadcrumbs_register_commands(crumbs, cmd, 0, nullptr, 0);
    EXPECT_EQ(shaderprobe_breadcrumbs_end_marker(crumbs, cmd), SHADERPROBE_INVALID_ARGUMENT);
    EXPECT_STREQ(shaderprobe_breadcrumbs_last_error(), "no marker or pass is open");
    for (const char* name : std::array<const char*, 3>{nullptr, "named", nullptr}) {
      shaderprobe_breadcrumbs_begin_marker(crumbs, cmd, name, VK_NULL_HANDLE);
      shaderprobe_breadcrumbs_end_marker(crumbs, cmd);
    }
    shaderprobe_breadcrumbs_end_commands(crumbs, cmd);
  });
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
  EXPECT_EQ(shaderprobe_breadcrumbs_submit(crumbs, device.queue(), 1, &batch, {}), VK_SUCCESS);
  vkDeviceWaitIdle(device.handle());
  Json report;
  shaderprobe_breadcrumbs_report(
      crumbs,
      [](const char*, const char* json, void* to) { *static_cast<Json*>(to) = Json::parse(json); },
      &report);
  shaderprobe_breadcrumbs_destroy(crumbs);
  EXPECT_EQ(column(workers(report["frames"][0])[0]["children"], "name"), Json({"1", "named", "2"}));
}

}  // namespace
}  // namespace shaderprobe::test
