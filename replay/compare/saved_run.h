// What one device computes for a capture, event by event, for another machine to compare with.
#pragma once

#include <iosfwd>

#include "instrument/trace/trace.h"
#include "replay/compare/pictures.h"
#include "replay/history/frame_reader.h"

namespace shaderprobe {

struct SavedRun {
  /// The part of an image that an event has changed. A buffer is a row of its words.
  struct Patch {
    Subimage of;
    uint32_t whole_width = 0, whole_height = 0;
    PixelBox box{};
    std::vector<std::array<float, 4>> texels;
  };
  struct Step {
    uint32_t event = 0;
    std::vector<Patch> patches;
    /// As write_trace_json gives them.
    std::vector<std::string> traces;
  };

  Provenance info;
  std::string driver;
  /// Of the capture's bytes.
  std::string capture_hash;
  std::vector<Step> steps;
};

struct SaveRunRequest {
  /// An invocation to trace beside those that it picks.
  std::optional<uint32_t> event;
  Selection selection;
  /// The events that do not fit are listed as skipped.
  uint64_t max_bytes = uint64_t{1} << 30;
};

/// It replays each event, and traces a few invocations of each shader.
SavedRun run(Session& session, const SaveRunRequest& request);

/// As a saved run names it. RenderDoc makes OpenGL's back buffers while it replays, with ids that
/// differ from driver to driver, so those are numbered afresh.
Subimage on_any_device(Session& session, Subimage place);

/// Each image and buffer that the event writes to, as it is afterwards.
std::map<Subimage, Image> contents_after(FrameReader& frame, uint32_t event);

}  // namespace shaderprobe
