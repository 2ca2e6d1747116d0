#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "instrument/trace/trace_json.h"
#include "replay/report/text.h"
#include "replay/report/trace_report.h"

namespace shaderprobe {
namespace {

using Both = std::array<const Invocation*, 2>;

void write_pair(std::ostream& out, const Both& both, const StepPair& steps) {
  std::string last_line;
  for (size_t side = 0; side < 2; ++side) {
    const Steps& all = both[side]->steps;
    std::string text = "ends";
    if (steps[side] != kNone) {
      const Step step = all[steps[side]];
      const Source& source = all.table().source;
      const Location at = step.location();
      const std::string line =
          fmt::format("{}:{}. {}", source.file_name(at), at.line, source.text(at));
      if (at.known() && line != last_line) out << "  " << printable(last_line = line) << '\n';
      text = step_text(all.table(), step) + fmt::format("  (step {})", steps[side]);
    }
    out << "    "
        << "AB"[side] << ": " << printable(text) << '\n';
  }
}

Json pair_to_json(const Both& both, const std::optional<StepPair>& steps) {
  if (!steps) return nullptr;
  Json json;
  for (size_t side = 0; side < 2; ++side) {
    Json& entry = json[side == 0 ? "a" : "b"];
    const uint32_t index = (*steps)[side];
    if (index == kNone) continue;
    entry = step_to_json(both[side]->steps.table(), both[side]->steps[index]);
    entry["step"] = index;
  }
  return json;
}

}  // namespace

void write_diff_text(std::ostream& out, const Invocation& a, const Invocation& b,
                     const TraceDiff& found) {
  const Both both = {&a, &b};
  out << "A: " << describe(a) << "\nB: " << describe(b) << "\n\n";
  if (!found.inputs.empty()) out << "Inputs that differ:\n";
  for (const StepPair& input : found.inputs) write_pair(out, both, input);
  if (found.first_value)
    write_pair(out << "The first value that differs:\n", both, *found.first_value);
  if (found.parting) write_pair(out << "Their ways part at:\n", both, *found.parting);
  if (!found.parting) {
    out << (found.first_value ? "They take the same branches"
                              : "They take the same branches and compute the same values")
        << (a.truncated || b.truncated ? ", as far as both are recorded.\n" : ".\n");
  }
}

Json diff_to_json(const Invocation& a, const Invocation& b, const TraceDiff& found) {
  const Both both = {&a, &b};
  Json inputs = Json::array();
  for (const StepPair& input : found.inputs) inputs.push_back(pair_to_json(both, input));
  return {{"same", found.same()},
          {"truncated", a.truncated || b.truncated},
          {"a", invocation_id_to_json(a)},
          {"b", invocation_id_to_json(b)},
          {"inputs", inputs},
          {"first_value", pair_to_json(both, found.first_value)},
          {"parting", pair_to_json(both, found.parting)}};
}

}  // namespace shaderprobe
