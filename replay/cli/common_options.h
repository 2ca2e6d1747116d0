#pragma once

#include "replay/analysis/edits.h"
#include "replay/cli/arguments.h"
#include "replay/live/live_program.h"

namespace shaderprobe::cli {

/// What the commands that replay have in common.
struct Common {
  std::filesystem::path capture;
  std::string device;
  double timeout = 300;
  std::vector<std::filesystem::path> source_directories;
  bool json = false;
  bool verbose = false;
  std::vector<ReplaceArgument> replacements;
  std::vector<Setting> settings;
  /// In place of the capture. Its options are not filled in.
  std::optional<LiveProgram> live;
  std::string renderdoc;
  /// The whole command line, without the program's name.
  std::vector<std::string> arguments;

  bool has_edits() const { return !replacements.empty() || !settings.empty(); }
};

SessionOptions session_options(const Common& common);
/// Throws InputError if `option` is given with a program in place of a capture.
void check_has_capture(const Common& common, bool given, const std::string& option);
/// The capture with its --replace and --set, as words of a command that is suggested.
std::string capture_words(const Common& common);

Edits read_edits(const Common& common, std::optional<uint32_t> event);

/// Fails early, before a long replay, if an output cannot be written, or is an input or another
/// output. `inputs` are those that `common` does not name. Empty paths are passed over.
void check_outputs(const Common& common, const std::vector<std::filesystem::path>& outputs,
                   std::vector<std::filesystem::path> inputs = {});

}  // namespace shaderprobe::cli
