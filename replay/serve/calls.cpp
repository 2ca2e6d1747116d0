#include "replay/serve/calls.h"

#include <sstream>

#include "replay/cli/command_line.h"
#include "replay/os/files.h"
#include "replay/os/process.h"

namespace shaderprobe::serve {

Calls::Calls(cli::CommandTypes types, ServerOptions options, const std::atomic<bool>& cancelled)
    : types_(types),
      defaults_(std::move(options.defaults)),
      cancelled_(cancelled),
      captures_(options.max_open, [this](SessionOptions& session) {
        session.worker.cancel = &cancelled_;
        session.progress = [this](const std::string& activity) {
          // `diff` replays two captures side by side.
          const std::scoped_lock lock(progress_mutex_);
          if (progress_) progress_(activity);
        };
      }) {}

const cli::CommandType* Calls::find(std::string_view name) const {
  const auto found = std::ranges::find(types_, name, &cli::CommandType::name);
  return found == types_.end() || (*found)->serving == cli::Serving::Never ? nullptr : *found;
}

void Calls::run_in_child(const std::vector<std::string>& arguments, Outcome& outcome) const {
  using namespace std::chrono_literals;
  const os::Descriptor out = os::Descriptor::memory_file("stdout");
  const os::Descriptor errors = os::Descriptor::memory_file("stderr");
  os::Launch launch{.arguments = arguments,
                    .descriptors = {{1, out.number()}, {2, errors.number()}}};
  launch.arguments.insert(launch.arguments.begin(), os::own_program());
  os::Process child(launch);

  size_t taken = 0;
  std::string pending;
  const auto take_lines = [&] {
    std::string more(errors.size() - taken, '\0');
    errors.read_at(std::exchange(taken, taken + more.size()),
                   std::as_writable_bytes(std::span(more)));
    pending += more;
    const size_t end = pending.rfind('\n') + 1;
    std::istringstream lines(pending.substr(0, end));
    pending.erase(0, end);
    // The others are those of a program that it runs, and may end within a line.
    constexpr std::string_view kOurs = "shaderprobe: ";
    for (std::string line; std::getline(lines, line);) {
      const size_t ours = line.find(kOurs);
      if (ours == std::string::npos) continue;
      outcome.notes.push_back(line.substr(ours + kOurs.size()));
      if (progress_) progress_(outcome.notes.back());
    }
  };
  std::optional<os::ExitStatus> status;
  while (!status && !cancelled_) {
    status = child.wait_for(50ms);
    take_lines();
  }
  if (!status) {
    // It needs some seconds to end a program that it has started.
    child.stop(5s);
    throw Cancelled();
  }
  outcome.output = out.tail();
  outcome.status = status->code;
  if (status->signal != 0) throw ReplayError(arguments[0] + " " + status->describe());
  constexpr std::string_view kError = "error: ";
  if (status->code <= cli::kFinding || outcome.notes.empty() ||
      !outcome.notes.back().starts_with(kError))
    return;
  const std::string message = outcome.notes.back().substr(kError.size());
  outcome.notes.pop_back();
  throw Error(message,
              status->code == cli::kBadInput ? ErrorCode::BadInput : ErrorCode::ReplayFailed);
}

Outcome Calls::run(const cli::CommandType& type, Json params, bool as_json, Progress progress) {
  progress_ = std::move(progress);
  Outcome outcome{.is_usage = true};
  std::ostringstream out;
  try {
    const Parameters parameters(type);
    for (const auto& [name, value] : defaults_.items()) {
      // To `capture` and `breadcrumbs`, which replay nothing, it is that of their program.
      const bool means_else = name == "timeout" && !parameters.has("device");
      if (parameters.has(name) && !means_else && !params.contains(name)) params[name] = value;
    }
    std::vector<std::string> arguments = parameters.arguments(params);
    if (as_json) arguments.insert(arguments.begin() + 1, "--json");
    cli::CommandLine line(std::array{&type});
    const cli::CommandLine::Parsed parsed = line.parse(arguments).value();
    outcome.is_usage = false;
    if (cancelled_) throw Cancelled();
    if (type.serving == cli::Serving::InChild || parsed.common.live) {
      run_in_child(arguments, outcome);
    } else {
      const auto note = [&](const std::string& text) { outcome.notes.push_back(text); };
      cli::Context context(parsed.common, out, note, captures_);
      outcome.status = parsed.run(context);
    }
  } catch (const Error& error) {
    outcome.error = error.code;
    outcome.message = error.what();
    if (const auto* compile = dynamic_cast<const CompileError*>(&error))
      outcome.diagnostics = compile->diagnostics;
  } catch (const std::exception& error) {
    outcome.error = ErrorCode::ReplayFailed;
    outcome.message = error.what();
  }
  if (outcome.error) outcome.status = cli::exit_status_of(*outcome.error);
  outcome.output += std::move(out).str();
  progress_ = nullptr;
  return outcome;
}

}  // namespace shaderprobe::serve
