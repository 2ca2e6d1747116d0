#pragma once

#include <set>

#include "qt_extension/models/trace_rows.h"

namespace shaderprobe::ui {

/// What stands beside the lines of one file of a profile: savings, instructions, reads and lanes.
std::map<uint32_t, LineNote> cost_notes(const ProfileResult& result, const ShaderProfile& shader,
                                        uint32_t file);

/// The lines of each branch of an `#if` that has statements, none of which was compiled. The
/// compiler's own macros are not in the text, so the conditions cannot be worked out.
std::set<uint32_t> inactive_lines(const std::vector<std::string>& text,
                                  const std::set<uint32_t>& compiled);

}  // namespace shaderprobe::ui
