#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <iostream>
#include <nlohmann/json.hpp>

#include "replay/analysis/edits.h"
#include "replay/cli/commands.h"
#include "replay/os/files.h"
#include "replay/report/text.h"
#include "replay/session/devices.h"

namespace shaderprobe::cli {

void tell(const std::string& message) {
  std::cout.flush();
  std::cerr << "shaderprobe: " + printable(message) + "\n";
}

void tell_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) tell("warning: " + warning);
}

void print_json(const Json& json) {
  std::cout << dump(json, 1) << '\n';
}

int guarded(const std::function<int()>& program) {
  try {
    const int status = program();
    if (!std::cout.flush()) throw InputError("cannot write to standard output");
    return status;
  } catch (const CompileError& error) {
    for (const auto& [file, line, text] : error.diagnostics)
      tell(line == 0 ? "error: " + text : fmt::format("{}:{}: error: {}", file, line, text));
    if (error.diagnostics.empty()) tell(std::string("error: ") + error.what());
    return kBadInput;
  } catch (const InputError& error) {
    tell(std::string("error: ") + error.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    tell("error: out of memory");
  } catch (const std::exception& error) {
    tell(std::string("error: ") + error.what());
  }
  return kReplayFailed;
}

SessionOptions session_options(const Common& common) {
  SessionOptions options{.source_directories = common.source_directories};
  options.worker.timeout =
      std::chrono::milliseconds(std::llround(std::ceil(common.timeout * 1000)));
  options.worker.verbose = common.verbose;
  if (!common.device.empty()) options.worker.device = find_device(common.device);
  if (common.verbose) {
    options.progress = tell;
  } else if (isatty(STDERR_FILENO) != 0) {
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
  namespace fs = std::filesystem;
  if (output.empty()) return;
  std::error_code ignored;
  const std::string cannot = "cannot write " + output.string() + ": ";
  os::check_not_input(output, input);
  if (fs::is_directory(output, ignored)) throw InputError(cannot + "it is a folder");
  const fs::path folder = output.has_parent_path() ? output.parent_path() : ".";
  if (!fs::is_other(output, ignored) && access(folder.c_str(), W_OK) != 0) {
    throw InputError(cannot + std::strerror(errno));
  }
}

}  // namespace shaderprobe::cli
