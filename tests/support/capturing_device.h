#pragma once

#include "captures/gpu/gpu.h"
#include "tests/support/folders.h"

namespace shaderprobe::test {

/// A device that RenderDoc watches. Plain devices and child processes stay unwatched.
///
///   test::CapturingDevice device;
///   gpu::Pipeline pipeline(device, {.compute = {test::compile_glsl("a.comp", source)}});
///   auto file = device.capture([&](VkCommandBuffer cmd) { pipeline.dispatch(cmd, 1); });
class CapturingDevice : public gpu::Device {
 public:
  explicit CapturingDevice(const gpu::DeviceOptions& options = {});

  /// Captures all that `submissions` submits, to a new file that lasts as long as this object.
  std::filesystem::path capture(const std::function<void()>& submissions);
  /// Captures one submission of `commands`.
  std::filesystem::path capture(const gpu::Commands& commands);

  /// Where the captures go; free for other files too.
  const TempFolder& folder() const { return folder_; }

 private:
  struct LayerSwitch;
  CapturingDevice(const gpu::DeviceOptions& options, const LayerSwitch& on);

  TempFolder folder_;
  int captures_ = 0;
};

}  // namespace shaderprobe::test
