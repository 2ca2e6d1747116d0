// An event that was not probed, or not to its end, must never pass for a clean one.

#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

class Incomplete : public Tracing {
 protected:
  /// The results of `check` and `batch`, which must both exit with `status`.
  std::array<Json, 2> verdicts(const Capture& capture, int status) {
    const test::Run check = shaderprobe({"check", capture.path, "--json"});
    EXPECT_EQ(check.status, status) << check.err;
    const test::Run batch = shaderprobe(
        {"batch", capture.path, "-o", device.folder() / "out", "--no-timing", "--json"});
    EXPECT_EQ(batch.status, status) << batch.err;
    return {check.json(), batch.json()};
  }
};

TEST_F(Incomplete, LoopsThatTheDriverEndsEarly) {
  const Words words = compile_glsl("a.comp", R"(#version 450
layout(binding = 0) buffer B { uint side, sum; };
void main() {
  for (uint i = 0; i < side; i++)
    for (uint j = 0; j < side; j++) sum++;
})");
  // 40,000 passes are within lavapipe 22's 65,535, and 90,000 are not.
  for (const uint32_t side : {200, 300}) {
    const auto data = gpu::Buffer::holding<uint32_t>(device, {side, 0});
    const Capture capture = capture_dispatch(device, {{words}, {gpu::storage_buffer(data)}});
    const bool is_cut = data.read<uint32_t>()[1] != side * side;
    const Json check = verdicts(capture, is_cut ? 3 : 0)[0];
    EXPECT_EQ(column(check["cut"], "event"), is_cut ? Json(capture.events) : Json::array());
    EXPECT_EQ(check["fidelity"]["identical"], is_cut ? Json() : Json(true));
    EXPECT_EQ(capture.profile({"--repeats", "1"})["cut"], check["cut"]);
  }
}

TEST_F(Incomplete, AShaderThatIsRefusedIsListedAndTheRestAreChecked) {
  const Words words = compile_glsl("a.comp", R"(#version 450
layout(binding = 0) buffer B { float data[]; };
void main() { data[1] = sqrt(data[0] - 1.0); })");
  // Its types nest deeper than we allow.
  std::string nested = "#version 450\nfloat unused";
  for (int i = 0; i < 260; ++i) nested += "[1]";
  const Words refused = compile_glsl("b.comp", nested + ";\nvoid main() {}");
  const std::vector<gpu::Binding> bindings = {
      gpu::storage_buffer(gpu::Buffer(device, {.size = 8}))};
  const gpu::Pipeline odd(device, {{refused}, bindings});
  const gpu::Pipeline usual(device, {{words}, bindings});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    odd.dispatch(cmd, 1);
    gpu::barrier(cmd);
    usual.dispatch(cmd, 1);
  }));
  const auto [check, batch] = verdicts(capture, 3);
  EXPECT_EQ(column(check["skipped"], "event"), Json({capture.events[0]}));
  EXPECT_EQ(column(check["findings"], "event"), Json({capture.events[1]}));
  EXPECT_EQ(column(batch["skipped"], "event"), Json({capture.events[0]}));
  EXPECT_THAT(shaderprobe({"check", capture.path}).out, HasSubstr("could not be checked"));
}

}  // namespace
}  // namespace shaderprobe::test
