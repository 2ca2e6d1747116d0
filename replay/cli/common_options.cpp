// Puts to use the options that the commands share.

#include <cmath>
#include <set>

#include "replay/analysis/edits.h"
#include "replay/cli/common_options.h"
#include "replay/cli/console.h"
#include "replay/os/files.h"
#include "replay/session/devices.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {

SessionOptions session_options(const Common& common) {
  SessionOptions options{.source_directories = common.source_directories};
  options.worker.timeout =
      std::chrono::milliseconds(std::llround(std::ceil(common.timeout * 1000)));
  options.worker.verbose = common.verbose;
  options.worker.renderdoc = common.renderdoc;
  if (!common.device.empty()) options.worker.device = find_device(common.device);
  if (common.verbose) {
    options.progress = print_diagnostic;
  } else if (os::errors_go_to_terminal()) {
    // Most commands end before anyone would wonder.
    options.progress = [start = std::chrono::steady_clock::now()](const std::string& activity) {
      if (std::chrono::steady_clock::now() - start > std::chrono::seconds(3))
        print_diagnostic(activity);
    };
  }
  return options;
}

void check_has_capture(const Common& common, bool given, const std::string& option) {
  if (common.live && given) throw InputError(option + " needs a capture, not a running program");
}

std::string capture_words(const Common& common) {
  std::string words = shell_word(common.capture);
  for (const auto& [shader, path] : common.replacements)
    words += " --replace " + shell_word(shader + "=" + path.string());
  for (const Setting& setting : common.settings)
    words += " --set " + shell_word(setting.name + "=" + setting.value);
  return words;
}

Edits read_edits(const Common& common, std::optional<uint32_t> event) {
  Edits edits{.settings = common.settings};
  for (Setting& setting : edits.settings) setting.event = event;
  for (const auto& [shader, path] : common.replacements) {
    const auto stage = enum_named<Stage>(kStageNames, shader);
    ShaderEdit& edit = edits.shaders.emplace_back(read_edit(stage.value_or(Stage::Fragment), path));
    edit.event = event;
    if (!stage) edit.shader = shader;
  }
  return edits;
}

void check_outputs(const Common& common, const std::vector<std::filesystem::path>& outputs,
                   std::vector<std::filesystem::path> inputs) {
  namespace fs = std::filesystem;
  // Which files are included, or are found in a --source-dir, is known only after the replay.
  static const std::set<std::string> source_extensions = {
      ".vert", ".tesc", ".tese",  ".geom",  ".frag",  ".comp",  ".task",
      ".mesh", ".rgen", ".rint",  ".rahit", ".rchit", ".rmiss", ".rcall",
      ".glsl", ".hlsl", ".hlsli", ".slang", ".h",     ".inc"};
  inputs.push_back(common.capture);
  for (const auto& [shader, path] : common.replacements) inputs.push_back(path);
  if (common.live)
    inputs.insert(inputs.end(), common.live->arguments.begin(), common.live->arguments.end());

  std::set<fs::path> written;
  for (const fs::path& output : outputs) {
    if (output.empty()) continue;
    for (const fs::path& input : inputs) os::check_not_input(output, input);
    os::check_writable(output);
    std::error_code ignored;
    if (fs::is_other(output, ignored)) continue;
    const fs::path real = fs::weakly_canonical(fs::absolute(output), ignored);
    if (fs::exists(real, ignored) && source_extensions.contains(lower_case(real.extension())))
      throw InputError("cannot write " + output.string() + ": it is a shader's source");
    if (!written.insert(real).second)
      throw InputError("cannot write " + output.string() + ": it is named for two outputs");
  }
}

}  // namespace shaderprobe::cli
