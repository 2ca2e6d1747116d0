#include "instrument/trace/diff.h"

#include <map>

namespace shaderprobe {
namespace {

/// The index of the first step from `index` on that is compared.
uint32_t next_compared(const Steps& steps, uint32_t index) {
  for (; index < steps.size(); ++index) {
    const StepKind kind = steps[index].kind();
    if (kind != StepKind::Line && kind != StepKind::Input) return index;
  }
  return kNone;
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

TraceDiff diff(const Invocation& a, const Invocation& b) {
  TraceDiff found;
  const std::map<std::string, uint32_t> theirs = first_inputs(b.steps);
  for (const auto& [name, index] : first_inputs(a.steps)) {
    const auto other = theirs.find(name);
    if (other != theirs.end() &&
        !same_values(a.steps, a.steps[index], b.steps, b.steps[other->second])) {
      found.inputs.push_back({index, other->second});
    }
  }
  StepPair at = {next_compared(a.steps, 0), next_compared(b.steps, 0)};
  for (; at[0] != kNone && at[1] != kNone;
       at = {next_compared(a.steps, at[0] + 1), next_compared(b.steps, at[1] + 1)}) {
    const Step left = a.steps[at[0]];
    const Step right = b.steps[at[1]];
    if (left.kind() != right.kind() || without_indices(left) != without_indices(right)) break;
    if (left.kind() == StepKind::Branch && !left.value().same_as(right.value())) break;
    if (found.first_value) continue;
    if (!same_values(a.steps, left, b.steps, right) || left.name() != right.name())
      found.first_value = at;
  }
  // Steps that are missing from a cut trace are no difference.
  const bool only_cut = (at[0] == kNone && a.truncated) || (at[1] == kNone && b.truncated);
  if (at != StepPair{kNone, kNone} && !only_cut) found.parting = at;
  return found;
}

}  // namespace shaderprobe
