#pragma once

#include <filesystem>
#include <iosfwd>

#include "replay/compare/device_diff.h"

namespace shaderprobe {

void write_saved_run(std::ostream& out, const SavedRun& saved);
/// Throws InputError.
SavedRun load_saved_run(const std::filesystem::path& path);

/// `capture` is as a word of a command.
void write_diff_text(std::ostream& out, const DeviceDiff& diff, const std::string& capture);
Json diff_to_json(const DeviceDiff& diff, const std::string& capture);

}  // namespace shaderprobe
