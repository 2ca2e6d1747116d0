#pragma once

#include <iosfwd>

#include "instrument/values/value_json.h"
#include "replay/compare/frame_diff.h"
#include "replay/compare/pixel_diff.h"

namespace shaderprobe {

/// `command` is `shaderprobe diff` with both captures, for those that it suggests.
void write_diff_text(std::ostream& out, const FrameDiff& diff, const std::string& command);
Json diff_to_json(const FrameDiff& diff, const std::string& command);

void write_diff_text(std::ostream& out, const PixelDiff& diff);
Json diff_to_json(const PixelDiff& diff);

/// The start of any result of `diff`, with what each side says of itself under `a` and `b`.
Json diff_head(const std::array<Provenance, 2>& info, std::optional<bool> same);
/// As in `2 cause(s) and 30 effect(s).`
std::string verdict_line(const FrameDiff& diff);
/// As in `1,200 of 9,600 pixels of the final image differ`, and how much.
std::string picture_line(const FrameDiff& diff);
/// As in `300 pixels of the final image, in --rect 1,2,30,10`.
std::string region_line(const DifferingEvent& cause);
/// Names the changes that the event has and that were not seen at work.
std::string doubt_line(const DifferingEvent& event);
/// The one that follows a pixel of the cause. Empty if it has none.
std::string pixel_command(const DifferingEvent& cause, const std::string& command);

}  // namespace shaderprobe
