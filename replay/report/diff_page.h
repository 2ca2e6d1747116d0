// Two pictures and their difference, as a PNG and as a web page.
#pragma once

#include <iosfwd>

#include "replay/compare/frame_diff.h"
#include "replay/report/canvas.h"

namespace shaderprobe {

/// The second picture in dim grey, with the pixels that differ from blue to yellow by their colour
/// distance.
Canvas draw_difference(const Image& old, const Image& now, double tolerance);

/// Two PNG files, one over the other, with a slider that wipes between them. It needs kSliderStyle.
std::string slider_html(std::string_view name, const std::string& before, const std::string& after);
std::string figure_html(std::string_view name, const std::string& png);
extern const char* const kSliderStyle;

/// A cause's changes as HTML.
std::string alterations_html(const DifferingEvent& cause);

/// One file that needs no other. `command` is as for write_diff_text.
void write_diff_page(std::ostream& out, const FrameDiff& diff, double tolerance,
                     const std::string& command);

}  // namespace shaderprobe
