#pragma once

// The analyses, on a frame of a running program. Each call runs the program once, and ends it.
//
// They throw InputError if the program cannot be run or the request does not fit the frame, and
// ReplayError if the frame does not come or cannot be probed.

#include "replay/analysis/check.h"
#include "replay/analysis/printf.h"
#include "replay/analysis/profile.h"
#include "replay/analysis/ranking.h"
#include "replay/analysis/trace.h"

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

/// Commands and markers are numbered from 1, in the order in which they are submitted.
std::vector<Event> list_events(const LiveProgram& program);

TraceResult trace(const LiveProgram& program, const TraceRequest& request);
ProfileResult profile(const LiveProgram& program, const ProfileRequest& request);
Ranking rank_frame(const LiveProgram& program, const std::vector<Stage>& stages = {});
Heatmap heatmap(const LiveProgram& program, const HeatmapRequest& request);
PrintfResult collect_messages(const LiveProgram& program, const PrintfRequest& request);
CheckResult check(const LiveProgram& program, const CheckRequest& request);

}  // namespace shaderprobe
