#pragma once

#include "replay/live/connection.h"
#include "replay/live/live_program.h"

namespace shaderprobe::live {

/// One of the program's Vulkan devices.
struct ConnectedDevice {
  Connection connection;
  /// Tells it from the others, whose pipelines have the same ids.
  uint32_t number = 0;
  layer::DeviceReport device;
  std::map<Clock, ClockCalibration> clocks;
};

/// What becomes of the layer's notices. The program waits during each call.
struct Handlers {
  std::function<layer::LiveSettings(ConnectedDevice&)> device;
  std::function<std::vector<layer::Swap>(ConnectedDevice&, const layer::NewVariant&)> variant;
  /// These two are only for the first device that comes to the frame.
  std::function<layer::Arming(ConnectedDevice&, const layer::Submission&)> submission;
  std::function<void(ConnectedDevice&)> finished;
};

/// Runs the program under the layer until its frame has finished, and ends it.
void serve(const LiveProgram& program, const Handlers& handlers);

}  // namespace shaderprobe::live
