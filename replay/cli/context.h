#pragma once

#include "replay/analysis/change.h"
#include "replay/cli/console.h"
#include "replay/cli/open_captures.h"

namespace shaderprobe::cli {

/// What one run of a command works on, and where its output goes.
class Context {
 public:
  using Printer = std::function<void(const std::string&)>;

  Context(const Common& common, std::ostream& out, Printer print_diagnostic, OpenCaptures& captures)
      : common(common),
        out(out),
        print_diagnostic(std::move(print_diagnostic)),
        captures_(captures) {}

  /// The capture, which is opened at the first call.
  Session& session();
  /// Another capture beside it, with the same options.
  Session& second_session(const std::filesystem::path& capture);
  /// The running program, or else the capture after --replace and --set, which apply to the shaders
  /// of `event` if there is one.
  Target& target(std::optional<uint32_t> event, std::optional<uint32_t> loop_limit = {});
  /// The capture after them, for a command whose event may be any. They apply to its shaders if it
  /// has any.
  Session& edited_session(std::optional<uint32_t> event);
  /// Applies --replace and --set, and measures the event or the frame before and after. Nothing if
  /// neither is given.
  std::optional<Change> try_edits(std::optional<uint32_t> event,
                                  std::optional<uint32_t> target = {});

  void print(const Json& json) const;
  void warn(const std::vector<std::string>& warnings) const;
  /// Nothing ran. Returns the exit status: a failure only if certain invocations were asked for.
  int report_nothing(std::optional<uint32_t> event, const Selection& selection) const;

  const Common& common;
  std::ostream& out;
  /// Takes a line for the user that is no part of the result.
  const Printer print_diagnostic;

 private:
  OpenCaptures& captures_;
  Session* session_ = nullptr;
  std::unique_ptr<Target> live_;
  bool is_edited_ = false;
};

}  // namespace shaderprobe::cli
