#include "tests/support/capturing_device.h"

#include <shaderprobe/scoped_capture.h>

#include <cstdlib>
#include <stdexcept>

namespace shaderprobe::test {

/// Keeps RenderDoc's layer on only while the device is made.
struct CapturingDevice::LayerSwitch {
  LayerSwitch() {
    if (shaderprobe_load_renderdoc(nullptr) != SHADERPROBE_OK) {
      throw std::runtime_error(shaderprobe_last_error());
    }
  }
  ~LayerSwitch() { unsetenv("ENABLE_VULKAN_RENDERDOC_CAPTURE"); }
};

CapturingDevice::CapturingDevice(const gpu::DeviceOptions& options)
    : CapturingDevice(options, LayerSwitch()) {}

CapturingDevice::CapturingDevice(const gpu::DeviceOptions& options, const LayerSwitch& /*on*/)
    : Device(options) {}

std::filesystem::path CapturingDevice::capture(const std::function<void()>& submissions) {
  std::filesystem::path file = folder_ / ("capture-" + std::to_string(captures_++) + ".rdc");
  ScopedCapture scope(file, "", instance());
  if (scope.running()) submissions();
  if (scope.finish() != SHADERPROBE_OK) throw std::runtime_error(scope.error());
  return file;
}

std::filesystem::path CapturingDevice::capture(const gpu::Commands& commands) {
  return capture([&] { submit(commands); });
}

}  // namespace shaderprobe::test
