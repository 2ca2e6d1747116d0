#include "instrument/trace/line_values.h"

#include <algorithm>

namespace shaderprobe {
namespace {

/// A loop that is all on one line can produce any number of values in one run.
constexpr ptrdiff_t kMaxValues = 32;

bool has_something_to_show(const Site& site) {
  if (site.kind == StepKind::Output) return false;
  return site.type != kNone || site.kind == StepKind::Unknown || site.kind == StepKind::Discard ||
         site.kind == StepKind::Emit;
}

}  // namespace

LineValues::LineValues(const Steps& steps) : steps_(steps), entries_(steps.table().scopes.size()) {
  steps.for_each([&](uint32_t index, const Step& step) {
    const Site& site = step.site();
    if (site.kind == StepKind::Enter) entries_[site.scope].push_back(index);
    if (!site.location.known()) return;
    if (site.kind == StepKind::Line || site.kind == StepKind::Enter) {
      lines_[site.location].starts.push_back(index);
    } else if (has_something_to_show(site)) {
      lines_[site.location].values.push_back(index);
    }
  });
}

bool LineValues::is_stale(uint32_t step, uint32_t position) const {
  const uint32_t scope = steps_[step].site().scope;
  if (scope == kNone) return false;
  const std::vector<uint32_t>& entries = entries_[frame_of(steps_.table().scopes, scope)];
  const auto next = std::ranges::upper_bound(entries, step);
  return next != entries.end() && *next <= position;
}

std::optional<LineValues::Run> LineValues::at(Location line, uint32_t position) const {
  const auto found = lines_.find(line);
  if (found == lines_.end()) return std::nullopt;
  const auto& [starts, values] = found->second;
  // Where a line never runs, as the declaration of a phi does not, each value stands for a run.
  const std::vector<uint32_t>& marks = starts.empty() ? values : starts;
  auto start = std::ranges::upper_bound(marks, position);
  if (start != marks.begin()) --start;
  const auto first = std::ranges::lower_bound(values, *start);
  const auto end =
      start + 1 == marks.end() ? values.end() : std::ranges::lower_bound(values, start[1]);
  const auto now = std::upper_bound(first, end, position);
  const auto from = now - std::min(now - first, kMaxValues);
  return Run{static_cast<uint32_t>(start - marks.begin()),
             static_cast<uint32_t>(starts.size()),
             *start,
             is_stale(*start, position),
             {from, from + std::min(end - from, kMaxValues)}};
}

}  // namespace shaderprobe
