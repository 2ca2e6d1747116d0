#include "replay/report/fidelity_report.h"
#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

/// A target of 2x2 bytes whose bottom right pixel the probes have changed from 100 to `value`.
Fidelity with_one_pixel(uint8_t value, PixelBox shown) {
  const Output target{
      .name = "Albedo",
      .size = 4,
      .image = Output::Layout{
          .format = {"Regular", "UNorm", 1, 1}, .width = 2, .height = 2, .is_target = true}};
  const Outputs plain{{target}, std::vector(4, std::byte{100})};
  Outputs probed = plain;
  probed.bytes[3] = std::byte{value};
  Fidelity fidelity = compare(plain, probed);
  fidelity.note_shown({shown});
  return fidelity;
}

TEST(Fidelities, ALastBitElsewhereIsALineAndNoWarning) {
  const Fidelity slight = with_one_pixel(101, {0, 0});
  EXPECT_THAT(
      fidelity_line(slight),
      HasSubstr("1 of 4 pixels of Albedo differs, by at most 1/255. No pixel that is shown"));
  EXPECT_THAT(warnings_of(slight), IsEmpty());
  EXPECT_THAT(warnings_of(with_one_pixel(101, {1, 1})), SizeIs(1));
  EXPECT_THAT(warnings_of(with_one_pixel(102, {0, 0})), SizeIs(1));
}

TEST(Fidelities, ASavedOneReopensWithTheSameCause) {
  Fidelity fidelity = with_one_pixel(200, {1, 1});
  fidelity.lacks_state = true;
  const std::string reopened = fidelity_line(fidelity_from_json(fidelity_to_json(fidelity)));
  EXPECT_THAT(reopened, HasSubstr("by at most 100/255. A pixel that is shown is among them. The "
                                  "pipeline has state that is newer"));
}

TEST_F(Tracing, WithNothingToCompareFidelityIsNull) {
  const Capture capture = capture_dispatch(
      device, {{compile_glsl("a.comp", "#version 450\nvoid main() { float x = 1.0; }")}});
  EXPECT_EQ(capture.trace({"--thread", "0,0,0"})["fidelity"]["identical"], Json());
}

TEST_F(Tracing, ASumThatTheDriverRegroupsSaysSoBesideItsValue) {
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
void main() {
  float x = gl_FragCoord.x + 1e8;
  float y = x - 1e8;
  color = vec4(y);
})"));
  // Floats near 1e8 are 8 apart, so as written y is 0. A driver may also make it 0.5.
  const Json y =
      find(steps(capture.trace({"--pixel", "0,0"})["invocations"][0], "value"), "name", "y");
  EXPECT_EQ(y.value("as_written", y["value"]), 0);
  EXPECT_EQ(y.contains("as_written"), y["value"] != 0);
}

}  // namespace
}  // namespace shaderprobe::test
