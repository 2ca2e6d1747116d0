#include "replay/cli/context.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include "replay/live/live_target.h"

namespace shaderprobe::cli {

Session& Context::session() {
  if (session_ == nullptr) session_ = &captures_.session(common);
  return *session_;
}

Session& Context::second_session(const std::filesystem::path& capture) {
  session();
  Common other = common;
  other.capture = capture;
  return captures_.session(other, true);
}

Target& Context::target(std::optional<uint32_t> event, std::optional<uint32_t> loop_limit) {
  if (common.live) {
    LiveProgram program = *common.live;
    program.options = session_options(common);
    return *(live_ = std::make_unique<LiveTarget>(std::move(program)));
  }
  Session& opened = session();
  if (!std::exchange(is_edited_, true)) apply_edits(opened, read_edits(common, event), loop_limit);
  return opened;
}

Session& Context::edited_session(std::optional<uint32_t> event) {
  const Event* found = event_with_id(session().events(), event.value_or(0));
  target(found != nullptr && found->runs_shaders() ? event : std::nullopt);
  return session();
}

std::optional<Change> Context::try_edits(std::optional<uint32_t> event,
                                         std::optional<uint32_t> target) {
  if (!common.has_edits()) return std::nullopt;
  Session& opened = session();
  is_edited_ = true;
  return measure_change(opened, event, read_edits(common, event), target);
}

void Context::print(const Json& json) const {
  out << dump(json, 1) << '\n';
}

void Context::warn(const std::vector<std::string>& warnings) const {
  for (const std::string& warning : warnings) print_diagnostic("warning: " + warning);
}

int Context::report_nothing(std::optional<uint32_t> event, const Selection& selection) const {
  print_diagnostic(selection.narrows() ? explain_no_match(event, selection)
                                       : "warning: no invocation ran");
  return selection.narrows() ? kFinding : kSuccess;
}

}  // namespace shaderprobe::cli
