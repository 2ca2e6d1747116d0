#pragma once

#include "capture/breadcrumbs/options.h"

namespace shaderprobe::breadcrumbs {

struct Report;

/// What the environment asks of the layer.
struct Settings {
  bool enabled = false;
  bool core_only = false;
  bool every_draw = false;
  bool dry_run = false;
  Options options;
  /// Our own descriptors, or -1.
  int json = -1;
  int journal = -1;
};

/// Read once. A bad value is named on standard error, and leaves the default.
const Settings& settings();

/// Tells `shaderprobe breadcrumbs` that this process has a device.
void announce_device();
/// Sends it where the settings say, or else as text to standard error.
void publish(const Report& report);

}  // namespace shaderprobe::breadcrumbs
