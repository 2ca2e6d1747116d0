#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "instrument/trace/trace_json.h"
#include "replay/report/trace_report.h"
#include "replay/text/text.h"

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

void write_shown_pair(std::ostream& out, const TraceComparison& comparison) {
  const auto& [a, b, found] = *comparison.shown;
  const Both both = {a, b};
  out << "A: " << describe(*a) << "\nB: " << describe(*b) << "\n\n";
  if (!found.inputs.empty()) out << "Inputs that differ:\n";
  for (const StepPair& input : found.inputs) write_pair(out, both, input);
  if (found.first_value)
    write_pair(out << "The first value that differs:\n", both, *found.first_value);
  if (found.parting) return write_pair(out << "Their ways part at:\n", both, *found.parting);
  out << (found.first_value ? "They take the same branches"
                            : "They take the same branches and compute the same values")
      << (a->truncated || b->truncated || comparison.common_detail
              ? ", as far as both are recorded.\n"
              : ".\n");
}

}  // namespace

void write_diff_text(std::ostream& out, const TraceComparison& comparison) {
  if (comparison.pairs > 1) {
    out << (comparison.differing_pairs == 0
                ? fmt::format("None of {} pairs of invocations differs. The first:\n\n",
                              comparison.pairs)
                : fmt::format("{} of {} pairs of invocations differ. The first of those:\n\n",
                              comparison.differing_pairs, comparison.pairs));
  }
  if (comparison.shown) write_shown_pair(out, comparison);
  for (size_t side = 0; side < 2; ++side) {
    const std::vector<const Invocation*>& alone = comparison.unpaired[side];
    if (alone.empty()) continue;
    out << fmt::format("{} invocation(s) are only in {}, first the {}.\n", alone.size(), "AB"[side],
                       describe(*alone[0]));
  }
  if (comparison.truncated) out << "Not all was compared: a limit has cut a trace.\n";
  if (const auto detail = comparison.common_detail) {
    out << "Not all was compared: one trace has only --detail "
        << kDetailNames[static_cast<size_t>(*detail)] << ".\n";
  }
}

Json diff_to_json(const TraceComparison& comparison) {
  const std::optional<bool> same = comparison.same();
  Json json = {{"same", same ? Json(*same) : Json()},
               {"truncated", comparison.truncated},
               {"pairs", comparison.pairs},
               {"differing_pairs", comparison.differing_pairs},
               {"only_in_a", comparison.unpaired[0].size()},
               {"only_in_b", comparison.unpaired[1].size()},
               {"inputs", Json::array()}};
  if (comparison.common_detail)
    json["detail"] = kDetailNames[static_cast<size_t>(*comparison.common_detail)];
  if (!comparison.shown) return json;
  const auto& [a, b, found] = *comparison.shown;
  const Both both = {a, b};
  for (const StepPair& input : found.inputs) json["inputs"].push_back(pair_to_json(both, input));
  json.update({{"a", invocation_id_to_json(*a)},
               {"b", invocation_id_to_json(*b)},
               {"first_value", pair_to_json(both, found.first_value)},
               {"parting", pair_to_json(both, found.parting)}});
  return json;
}

}  // namespace shaderprobe
