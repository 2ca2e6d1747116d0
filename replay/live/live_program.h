#pragma once

#include "replay/session/session.h"

namespace shaderprobe {

struct LiveProgram {
  std::vector<std::string> arguments;
  /// From 0. A frame ends with a present; all the work of a program that has none is frame 0.
  uint64_t frame = 0;
  /// Each queue submission is a frame.
  bool count_submissions = false;
  /// Waits for the program to end by itself.
  bool keep_running = false;
  /// Its time-out is the longest that the program may stay silent.
  SessionOptions options;
};

}  // namespace shaderprobe
