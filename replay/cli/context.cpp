#include "replay/cli/context.h"

#include <nlohmann/json.hpp>

namespace shaderprobe::cli {

Session& Context::session() {
  if (session_ == nullptr) session_ = &captures_.session(common);
  return *session_;
}

Session& Context::edited_session(std::optional<uint32_t> event,
                                 std::optional<uint32_t> loop_limit) {
  Session& opened = session();
  apply_edits(opened, read_edits(common, event), loop_limit);
  return opened;
}

std::optional<Change> Context::try_replacements(uint32_t event, std::optional<uint32_t> target) {
  if (common.replacements.empty()) return std::nullopt;
  Session& opened = session();
  return measure_change(opened, event, read_edits(common, event), target);
}

void Context::print(const Json& json) const {
  out << dump(json, 1) << '\n';
}

void Context::warn(const std::vector<std::string>& warnings) const {
  for (const std::string& warning : warnings) tell("warning: " + warning);
}

int Context::report_nothing(uint32_t event, const Selection& selection) const {
  tell(selection.narrows() ? explain_no_match(event, selection) : "warning: no invocation ran");
  return selection.narrows() ? kFinding : kSuccess;
}

}  // namespace shaderprobe::cli
