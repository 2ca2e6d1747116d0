#pragma once

#include "replay/history/why.h"
#include "replay/report/history_report.h"

namespace shaderprobe {

struct WhyTextOptions {
  /// What follows a command's name in those that are suggested: the capture, and its edits.
  std::string capture_words;
  /// All of the cause's sources and statements, and not only what fits on a screen.
  bool all = false;
};

/// The cause comes first, and then the way from it to the pixel.
void write_why_text(std::ostream& out, const Why& why, const Resources& resources,
                    const WhyTextOptions& options);
Json why_to_json(const Why& why, const Resources& resources, const std::string& capture_words);

}  // namespace shaderprobe
