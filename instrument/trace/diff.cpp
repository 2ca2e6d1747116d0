#include "instrument/trace/diff.h"

#include <algorithm>
#include <map>
#include <set>

namespace shaderprobe {
namespace {

Detail detail_of(StepKind kind) {
  if (kind == StepKind::Read || kind == StepKind::Result) return Detail::Everything;
  const bool is_write = kind == StepKind::Value || kind == StepKind::Store ||
                        kind == StepKind::Atomic || kind == StepKind::Unknown;
  return is_write ? Detail::Variables : Detail::Lines;
}

/// The least that has all the trace's steps.
Detail detail_needed(const Trace& trace) {
  Detail detail = Detail::Lines;
  for (const Invocation& invocation : trace.invocations) {
    std::set<uint32_t> outputs;
    for (const Step& output : outputs_of(invocation)) outputs.insert(output.site().variable);
    invocation.steps.for_each([&](uint32_t, const Step& step) {
      // Every level records the writes to outputs.
      if (step.kind() != StepKind::Value || !outputs.contains(step.site().variable))
        detail = std::max(detail, detail_of(step.kind()));
      if (step.kind() == StepKind::Exit && step.site().type != kNone)
        detail = std::max(detail, Detail::Variables);
    });
  }
  return detail;
}

/// The index of the first step from `index` on that is compared.
uint32_t next_compared(const Steps& steps, uint32_t index, Detail detail) {
  for (; index < steps.size(); ++index) {
    const StepKind kind = steps[index].kind();
    if (kind != StepKind::Line && kind != StepKind::Input && detail_of(kind) <= detail)
      return index;
  }
  return kNone;
}

/// The invocations at each pixel, thread, vertex or primitive. The one that is seen comes first.
using Cells =
    std::map<std::tuple<Stage, uint32_t, uint32_t, uint32_t>, std::vector<const Invocation*>>;

Cells cells_of(const Trace& trace) {
  Cells cells;
  for (const size_t index : reading_order(trace)) {
    const Invocation& each = trace.invocations[index];
    cells[{each.stage, each.key.z, each.key.y, each.key.x}].push_back(&each);
  }
  for (auto& [place, all] : cells) {
    const auto seen = std::find_if(all.rbegin(), all.rend(), [](const Invocation* each) {
      return each->stage == Stage::Fragment && each->rejected != true && !each->discarded();
    });
    if (seen != all.rend()) std::rotate(all.begin(), seen.base() - 1, seen.base());
  }
  return cells;
}

/// Gives `cells` the places of `other`, in order, as far as those go.
Cells moved_onto(const Cells& cells, const Cells& other) {
  Cells moved;
  auto place = other.begin();
  for (const auto& [own, all] : cells) moved[place != other.end() ? place++->first : own] = all;
  return moved;
}

std::map<std::string, uint32_t> first_inputs(const Steps& steps) {
  std::map<std::string, uint32_t> inputs;
  steps.for_each([&](uint32_t index, const Step& step) {
    if (step.kind() == StepKind::Input) inputs.try_emplace(step.name(), index);
  });
  return inputs;
}

/// A saved trace has its indices in its names.
std::string without_indices(const Step& step) {
  std::string pattern;
  bool in_index = false;
  for (const char letter : step.site().name) {
    in_index = letter == '[' || (in_index && letter != ']');
    if (!in_index) pattern += letter;
  }
  return pattern;
}

/// All NaNs are the same: their bits differ between devices, and a saved trace has none.
bool same_values(const Steps& a, const Step& left, const Steps& b, const Step& right) {
  const auto same = [&](const Value& one, const Value& other) {
    return one.same_as(other) || to_text(a.table().types, one) == to_text(b.table().types, other);
  };
  return same(left.value(), right.value()) && same(left.operand(), right.operand());
}

}  // namespace

TraceDiff diff(const Invocation& a, const Invocation& b, Detail detail,
               const std::function<bool(const Step&, const Step&)>& is_harmless) {
  TraceDiff found;
  const auto differ = [&](const Step& left, const Step& right) {
    return (!same_values(a.steps, left, b.steps, right) || left.name() != right.name()) &&
           !(is_harmless && is_harmless(left, right));
  };
  const std::map<std::string, uint32_t> theirs = first_inputs(b.steps);
  for (const auto& [name, index] : first_inputs(a.steps)) {
    const auto other = theirs.find(name);
    if (other != theirs.end() && differ(a.steps[index], b.steps[other->second])) {
      found.inputs.push_back({index, other->second});
    }
  }
  StepPair at = {next_compared(a.steps, 0, detail), next_compared(b.steps, 0, detail)};
  for (; at[0] != kNone && at[1] != kNone; at = {next_compared(a.steps, at[0] + 1, detail),
                                                 next_compared(b.steps, at[1] + 1, detail)}) {
    const Step left = a.steps[at[0]];
    const Step right = b.steps[at[1]];
    if (left.kind() != right.kind() || without_indices(left) != without_indices(right)) break;
    if (left.kind() == StepKind::Branch && !left.value().same_as(right.value())) break;
    // A function's result is a variable's worth of detail.
    if (found.first_value || (left.kind() == StepKind::Exit && detail < Detail::Variables))
      continue;
    if (differ(left, right)) found.first_value = at;
  }
  // Steps that are missing from a cut trace are no difference.
  const bool only_cut = (at[0] == kNone && a.truncated) || (at[1] == kNone && b.truncated);
  if (at != StepPair{kNone, kNone} && !only_cut) found.parting = at;
  return found;
}

std::optional<bool> TraceComparison::same() const {
  const bool has_unpaired = !unpaired[0].empty() || !unpaired[1].empty();
  if (differing_pairs > 0 || (has_unpaired && !truncated)) return false;
  return truncated || common_detail ? std::nullopt : std::optional(true);
}

TraceComparison compare(const Trace& a, const Trace& b) {
  TraceComparison result{.truncated = a.truncated || b.truncated};
  const std::array needed = {detail_needed(a), detail_needed(b)};
  const Detail least = std::min(a.detail.value_or(needed[0]), b.detail.value_or(needed[1]));
  if (std::ranges::max(needed) > least) result.common_detail = least;

  Cells left = cells_of(a), right = cells_of(b);
  if (std::ranges::none_of(right, [&](const auto& cell) { return left.contains(cell.first); }))
    right = moved_onto(right, left);
  for (const auto& [place, all] : right) left.try_emplace(place);
  for (const auto& [place, ours] : left) {
    const std::vector<const Invocation*>& theirs = right[place];
    for (size_t i = 0; i < std::max(ours.size(), theirs.size()); ++i) {
      if (i >= ours.size() || i >= theirs.size()) {
        i < ours.size() ? result.unpaired[0].push_back(ours[i])
                        : result.unpaired[1].push_back(theirs[i]);
        continue;
      }
      TraceDiff found = diff(*ours[i], *theirs[i], least);
      result.truncated |= ours[i]->truncated || theirs[i]->truncated;
      const bool is_first_difference = !found.same() && result.differing_pairs++ == 0;
      if (result.pairs++ == 0 || is_first_difference)
        result.shown = {ours[i], theirs[i], std::move(found)};
    }
  }
  return result;
}

}  // namespace shaderprobe
