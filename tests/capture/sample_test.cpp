#include <gmock/gmock.h>
#include <png.h>
#include <zlib.h>

#include "replay/os/process.h"
#include "tests/capture/inspect.h"
#include "tests/support/folders.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

os::Output run_sample(const TempFolder& folder, os::Launch launch) {
  launch.arguments.insert(launch.arguments.begin(), sibling_program("shaderprobe-sample"));
  launch.directory = folder.path();
  return os::run(launch);
}

std::vector<uint8_t> read_png(const std::filesystem::path& path) {
  png_image png{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_file(&png, path.c_str()) == 0) return {};
  std::vector<uint8_t> pixels(PNG_IMAGE_SIZE(png));
  png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr);
  return pixels;
}

void expect_replay_to_match_picture(std::vector<std::string> flags) {
  const TempFolder folder;
  flags.insert(flags.end(), {"-o", "a.rdc", "--png", "a.png", "--size", "160x90"});
  const os::Output output = run_sample(folder, {.arguments = flags});
  ASSERT_TRUE(output.status.ok()) << output.err;
  const std::vector<uint8_t> pixels = read_png(folder / "a.png");
  ASSERT_EQ(pixels.size(), 160 * 90 * 4);
  EXPECT_GT(pixels[2], pixels[0]) << "the sky at the top left is not blue";
  const Contents contents = inspect(folder / "a.rdc");
  EXPECT_EQ(contents.dispatches, 1);
  EXPECT_EQ(contents.draws, 4);
  EXPECT_EQ(contents.picture_crc, crc32(0, pixels.data(), pixels.size()));
}

TEST(Sample, ItsCaptureReplaysToItsPicture) {
  expect_replay_to_match_picture({});
}

TEST(Sample, SoDoesTheStrippedOne) {
  expect_replay_to_match_picture({"--stripped"});
}

TEST(Sample, GivesNoValidationMessage) {
  const TempFolder folder;
  const os::Output output = run_sample(
      folder, {.arguments = {"--png", "a.png"},
               .environment = {{"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"},
                               {"VK_LAYER_ENABLES",
                                "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"},
                               {"VK_LOADER_DEBUG", "layer"}}});
  EXPECT_TRUE(output.status.ok());
  EXPECT_THAT(output.err, HasSubstr("Insert instance layer \"VK_LAYER_KHRONOS_validation\""));
  EXPECT_EQ(output.out, "");
}

TEST(Sample, ReportsBadUsageAndAnUnwritableOutput) {
  const TempFolder folder;
  for (const char* size : {"0x4", "64", "4x", "4x4x4", "-1x4", "99999999999x4"}) {
    EXPECT_EQ(run_sample(folder, {{"-o", "a.rdc", "--size", size}}).status.code, 2) << size;
  }
  const os::Output output = run_sample(folder, {{"-o", "none/a.rdc", "--size", "8x8"}});
  EXPECT_EQ(output.status.code, 1);
  EXPECT_THAT(output.err, HasSubstr("none/a.rdc: No such file"));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

}  // namespace
}  // namespace shaderprobe::test
