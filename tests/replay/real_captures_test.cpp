// Every draw and dispatch of real programs: all three analyses work, and change nothing.

#include <gtest/gtest.h>

#include "replay/analysis/heatmap.h"
#include "replay/analysis/profile.h"
#include "replay/analysis/trace.h"
#include "replay/report/fidelity_report.h"
#include "replay/session/session.h"
#include "tests/support/replaying.h"

namespace shaderprobe {
namespace {

namespace fs = std::filesystem;

void expect_unchanged(const Provenance& info, const char* analysis) {
  const Fidelity& fidelity = info.fidelity;
  EXPECT_TRUE(fidelity.identical || fidelity.deterministic == false)
      << analysis << ": " << fidelity_line(fidelity);
}

float srgb_encoded(float linear) {
  return linear <= 0.0031308F ? linear * 12.92F : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

/// What a target of this format holds after `value` is written, and how far rounding may move it.
std::pair<float, float> stored(const Image& image, float value, size_t component) {
  if (image.is_float) {
    const float precision = image.format.find("32") != std::string::npos ? 0
                            : image.format.starts_with("R11")            ? 1 / 32.0F
                                                                         : 1 / 1024.0F;
    return {value, std::abs(value) * precision + (precision > 0 ? 1e-7F : 0)};
  }
  value = std::clamp(value, 0.0F, 1.0F);
  if (image.format.ends_with("SRGB") && component < 3) return {srgb_encoded(value), 1 / 255.0F};
  const bool two_bits = component == 3 && image.format.find("A2") != std::string::npos;
  return {value, two_bits                                      ? 1 / 6.0F
                 : image.format.find('5') != std::string::npos ? 1 / 62.0F
                                                               : 0.6F / 255};
}

class Checker {
 public:
  explicit Checker(const fs::path& capture) : session_(capture) {}

  /// Returns how many traced pixels could be compared with the picture.
  int check_all() {
    int events = 0;
    for (const Event& event : session_.events()) {
      if (!event.runs_shaders()) continue;
      SCOPED_TRACE(session_.capture().filename().string() + ", event " + std::to_string(event.id));
      check(event);
      ++events;
    }
    EXPECT_GT(events, 0);
    const Heatmap frame = run(session_, HeatmapRequest{.metric = Metric::Invocations});
    expect_unchanged(frame.info, "the frame's heatmap");
    for (const HeatmapEvent& event : frame.events) {
      EXPECT_EQ(event.invocations, invocations_.at(event.id))
          << "event " << event.id << ", alone and in the frame";
    }
    return pixels_compared_;
  }

 private:
  void check(const Event& event) {
    const Heatmap counts =
        run(session_,
            HeatmapRequest{.first = event.id, .last = event.id, .metric = Metric::Invocations});
    expect_unchanged(counts.info, "heatmap of invocations");
    expect_unchanged(
        run(session_, HeatmapRequest{.first = event.id, .last = event.id, .repeats = 1}).info,
        "heatmap of time");
    const ProfileResult costs =
        run(session_, ProfileRequest{.event = event.id, .clocks = {Clock::Subgroup}, .repeats = 1});
    expect_unchanged(costs.info, "profile");
    invocations_[event.id] = counts.events.at(0).invocations.value();
    EXPECT_EQ(costs.invocations(), invocations_[event.id]);

    if (event.is_draw() && event.vertices * event.instances > 0) {
      const TraceResult vertices =
          run(session_,
              TraceRequest{event.id, {.instance = event.first_instance}, Detail::Everything, 2});
      expect_unchanged(vertices.info, "trace of vertices");
      EXPECT_FALSE(vertices.trace.invocations.empty());
    }
    if (counts.stage == Stage::Fragment || counts.stage == Stage::Compute)
      trace_one_cell(event, counts);
  }

  void trace_one_cell(const Event& event, const Heatmap& counts) {
    std::vector<uint32_t> cells;
    for (const bool only_once : {true, false}) {
      for (uint32_t i = 0; i < counts.cells.size() && (only_once || cells.empty()); ++i) {
        if (only_once ? counts.cells[i] == 1 : counts.cells[i] > 0) cells.push_back(i);
      }
    }
    if (cells.empty()) return;
    const uint32_t x = cells[cells.size() * 5 / 9] % counts.width;
    const uint32_t y = cells[cells.size() * 5 / 9] / counts.width;
    TraceRequest request{event.id};
    if (event.is_draw()) request.selection.pixels = {x, y};
    if (event.is_dispatch()) request.selection.thread = {x, y, event.first_group[2]};
    const TraceResult result = run(session_, request);
    expect_unchanged(result.info, "trace");
    EXPECT_FALSE(result.trace.truncated);
    ASSERT_FALSE(result.trace.invocations.empty());
    if (event.is_draw()) compare_with_picture(event, result.trace, x, y);
  }

  void compare_with_picture(const Event& event, const Trace& traced, uint32_t x, uint32_t y) {
    const Json state = session_.state(event.id);
    const Invocation* shown = nullptr;
    for (const Invocation& fragment : traced.invocations) {
      if (fragment.discarded() || fragment.rejected == true) continue;
      if (!fragment.rejected || (shown != nullptr && event.instances > 1)) return;
      shown = &fragment;
    }
    if (shown == nullptr) return;
    const TypeTable& types = shown->steps.table().types;
    for (const Step& output : outputs_of(*shown)) {
      const std::optional<uint32_t> location = output.site().interface_location;
      if (!location || *location >= state["blend"].size() ||
          state["blend"][*location]["enabled"] == true)
        continue;
      const std::optional<Image> image = session_.target(event.id, location);
      if (!image || image->format.find("INT") != std::string::npos ||
          state["targets"][0]["samples"] > 1)
        continue;
      const std::string mask = state["blend"][*location]["write_mask"];
      const Value value = output.value();
      for_each_scalar(types, {value.type}, [&](Part part) {
        if (part.offset >= image->components || !value.is_set(part) ||
            mask.find("RGBA"[part.offset]) == std::string::npos)
          return;
        const auto [expected, tolerance] =
            stored(*image, std::get<float>(value.scalar(types, part)), part.offset);
        EXPECT_NEAR(image->at(x, y)[part.offset], expected, tolerance)
            << x << "," << y << " of " << image->format;
        pixels_compared_ += part.offset == 0 ? 1 : 0;
      });
    }
  }

  Session session_;
  std::map<uint32_t, uint64_t> invocations_;
  int pixels_compared_ = 0;
};

TEST(RealCaptures, FreshVkcube) {
  const test::TempFolder folder;
  const test::Run run = test::shaderprobe(
      {"capture", "-o", folder / "cube.rdc", "--frame", "3", "--", "xvfb-run", "-a", "vkcube"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(Checker(folder / "cube.rdc").check_all(), 1);
}

TEST(RealCaptures, FreshEs2gears) {
  const test::TempFolder folder;
  const test::Run run = test::shaderprobe({"capture", "--opengl", "-o", folder / "gears.rdc",
                                           "--frame", "3", "--", "xvfb-run", "-a", "es2gears_x11"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_GE(Checker(folder / "gears.rdc").check_all(), 1);
}

TEST(RealCaptures, OpenGlSample) {
  const test::TempFolder folder;
  ASSERT_TRUE(
      os::run({{test::sibling_program("shaderprobe-opengl-sample"), "-o", folder / "a.rdc"}})
          .status.ok());
  EXPECT_EQ(Checker(folder / "a.rdc").check_all(), 1);
}

/// The folder that SHADERPROBE_CAPTURES names gets a test for each capture in it.
class FolderTest : public testing::Test {
 public:
  explicit FolderTest(fs::path capture) : capture_(std::move(capture)) {}

  void TestBody() override {
    std::optional<Checker> checker;
    try {
      checker.emplace(capture_);
    } catch (const std::runtime_error& error) {
      // A folder may also hold captures of other APIs and devices; those must be refused by name.
      const std::string message = error.what();
      if (message.find("only Vulkan") == std::string::npos &&
          message.find("does not support") == std::string::npos)
        throw;
      EXPECT_NE(message.find(capture_.filename()), std::string::npos);
      GTEST_SKIP() << message;
    }
    std::cout << checker->check_all() << " traced pixels were compared with the picture\n";
  }

 private:
  fs::path capture_;
};

const bool kRegistered = [] {
  const std::optional<std::string> folder = os::environment("SHADERPROBE_CAPTURES");
  if (!folder) return false;
  std::error_code error;
  std::set<fs::path> captures;
  for (const fs::directory_entry& entry : fs::directory_iterator(*folder, error)) {
    if (entry.path().extension() == ".rdc") captures.insert(entry.path());
  }
  // This fails, as a folder that was named but holds nothing should.
  if (captures.empty()) captures.insert(fs::path(*folder) / "no captures.rdc");
  for (const fs::path& capture : captures) {
    std::string name = capture.stem();
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    testing::RegisterTest("CaptureFolder", name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [capture]() -> testing::Test* { return new FolderTest(capture); });
  }
  return true;
}();

}  // namespace
}  // namespace shaderprobe
