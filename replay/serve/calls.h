#pragma once

#include <atomic>
#include <mutex>

#include "replay/serve/parameters.h"

namespace shaderprobe::serve {

/// What a command printed, and how it ended.
struct Outcome {
  int status = cli::kSuccess;
  std::string output;
  /// The lines that it would have put on standard error, such as warnings.
  std::vector<std::string> notes;
  /// `message` then says what went wrong.
  std::optional<ErrorCode> error;
  std::string message;
  /// The fault is in the parameters, so the command has not run.
  bool is_usage = false;
  std::vector<CompileError::Diagnostic> diagnostics;
};

struct ServerOptions {
  uint32_t max_open = 4;
  /// Parameters for the requests that take them and do not give them.
  Json defaults = Json::object();
};

/// Runs the commands of a server, on captures that stay open.
class Calls {
 public:
  using Progress = std::function<void(const std::string&)>;

  Calls(cli::CommandTypes types, ServerOptions options, const std::atomic<bool>& cancelled);

  /// Null if there is no such command, or it is never served.
  const cli::CommandType* find(std::string_view name) const;
  /// Throws nothing: every failure is in the outcome. `progress` may be empty.
  Outcome run(const cli::CommandType& type, Json params, bool as_json, Progress progress);
  bool close(const std::filesystem::path& capture) { return captures_.close(capture); }

 private:
  void run_in_child(const std::vector<std::string>& arguments, Outcome& outcome) const;

  cli::CommandTypes types_;
  Json defaults_;
  const std::atomic<bool>& cancelled_;
  Progress progress_;
  std::mutex progress_mutex_;
  cli::OpenCaptures captures_;
};

}  // namespace shaderprobe::serve
