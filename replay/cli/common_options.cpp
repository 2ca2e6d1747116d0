// Puts to use the options that the commands share.

#include <cmath>

#include "replay/analysis/edits.h"
#include "replay/cli/commands.h"
#include "replay/os/files.h"
#include "replay/session/devices.h"

namespace shaderprobe::cli {

SessionOptions session_options(const Common& common) {
  SessionOptions options{.source_directories = common.source_directories};
  options.worker.timeout =
      std::chrono::milliseconds(std::llround(std::ceil(common.timeout * 1000)));
  options.worker.verbose = common.verbose;
  options.worker.renderdoc = common.renderdoc;
  if (!common.device.empty()) options.worker.device = find_device(common.device);
  if (common.verbose) {
    options.progress = tell;
  } else if (os::errors_go_to_terminal()) {
    // Most commands end before anyone would wonder.
    options.progress = [start = std::chrono::steady_clock::now()](const std::string& activity) {
      if (std::chrono::steady_clock::now() - start > std::chrono::seconds(3)) tell(activity);
    };
  }
  return options;
}

void check_has_capture(const Common& common, bool given, const std::string& option) {
  if (common.live && given) throw InputError(option + " needs a capture, not a running program");
}

LiveProgram live_program(const Common& common) {
  LiveProgram program = common.live.value();
  program.options = session_options(common);
  return program;
}

void replace_shaders(Session& session, const Common& common, std::optional<uint32_t> event,
                     std::optional<uint32_t> loop_limit) {
  std::vector<ShaderEdit> edits;
  edits.reserve(common.replacements.size());
  for (const auto& [stage, path] : common.replacements)
    edits.emplace_back(read_edit(stage, path)).event = event;
  apply_edits(session, edits, loop_limit);
}

void check_output(const std::filesystem::path& output, const std::filesystem::path& input) {
  if (output.empty()) return;
  os::check_not_input(output, input);
  os::check_writable(output);
}

}  // namespace shaderprobe::cli
