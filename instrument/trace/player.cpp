#include "instrument/trace/player.h"

#include <algorithm>
#include <utility>

namespace shaderprobe {
namespace {

std::optional<uint32_t> last_up_to(const std::vector<uint32_t>& steps, uint32_t limit) {
  const auto after = std::ranges::upper_bound(steps, limit);
  return after == steps.begin() ? std::nullopt : std::optional(*(after - 1));
}

/// Writes an element into the value of its whole variable.
void patch(Value& whole, const TypeTable& types, const Variable& variable, const Step& step) {
  const auto part =
      find_part(types, whole.type, split_path(step.name()), split_path(variable.name).size());
  const Value value = step.value();
  if (!part || types[part->type].words != value.words.size()) return;
  for (uint32_t i = 0; i < value.words.size(); ++i) {
    whole.words[part->offset + i] = value.words[i];
    whole.unset[part->offset + i] = !value.is_set({value.type, i});
  }
}

}  // namespace

Player::Player(const Steps& steps)
    : steps_(steps), table_(steps.table()), writes_(table_.variables.size()) {
  uint32_t frame = kNone;
  std::vector<uint32_t> last_lines;
  steps.for_each([&](uint32_t index, const Step& step) {
    const Site& site = step.site();
    if (site.kind == StepKind::Enter) {
      last_lines.push_back(index);
      const auto depth = static_cast<uint32_t>(last_lines.size());
      const uint32_t caller_step = depth > 1 ? last_lines[depth - 2] : index;
      frames_.push_back({site.scope, frame, depth, index, caller_step});
      frame = static_cast<uint32_t>(frames_.size() - 1);
      frame_changes_.emplace_back(index, frame);
    } else if (site.kind == StepKind::Exit && frame != kNone && frames_[frame].parent != kNone) {
      // The entry point's frame stays, so that its variables can be seen at the end.
      last_lines.pop_back();
      frame = frames_[frame].parent;
      frame_changes_.emplace_back(index + 1, frame);
    } else if (site.kind == StepKind::Line && frame != kNone) {
      stops_.push_back({index, frames_[frame].depth, std::exchange(last_lines.back(), index)});
      line_steps_[site.location].push_back(index);
    } else if (site.kind == StepKind::Resume) {
      resumes_.push_back(index);
    } else if (site.variable != kNone && site.kind != StepKind::Output) {
      writes_[site.variable][site.index_at.empty() ? site.name : step.name()].push_back(index);
    }
  });
  for (uint32_t index = 0; index < writes_.size(); ++index) {
    if (!writes_[index].empty())
      variables_by_scope_[table_.variables[index].scope].push_back(index);
  }
}

void Player::seek(uint32_t position) {
  position_ = std::min(position, std::max(steps_.size(), 1U) - 1);
}

uint32_t Player::frame_at(uint32_t step) const {
  const auto after = std::ranges::upper_bound(frame_changes_, std::pair(step, kNone));
  return after == frame_changes_.begin() ? kNone : (after - 1)->second;
}

uint32_t Player::depth_at(uint32_t step) const {
  const uint32_t frame = frame_at(step);
  return frame == kNone ? 1 : frames_[frame].depth;
}

Location Player::location() const {
  if (steps_.size() == 0) return {};
  const Location own = steps_[position_].location();
  if (own.known() || frames_.empty()) return own;
  // Inputs and outputs have no line.
  const Stop* stop = last_stop(position_);
  return steps_[stop == nullptr ? frames_[0].entered : stop->step].location();
}

/// Up to `step`, and not in a call that has returned by then.
const Player::Stop* Player::last_stop(uint32_t step) const {
  const uint32_t depth = depth_at(step);
  const auto from = std::reverse_iterator(std::ranges::upper_bound(stops_, step, {}, &Stop::step));
  const auto stop =
      std::find_if(from, stops_.rend(), [&](const Stop& each) { return each.depth <= depth; });
  return stop == stops_.rend() ? nullptr : &*stop;
}

bool Player::move(Direction direction, uint32_t max_depth) {
  const bool forwards = direction == Direction::Forwards;
  uint32_t target = forwards ? std::max(steps_.size(), 1U) - 1 : 0;
  const auto consider = [&](uint32_t step) {
    target = forwards ? std::min(target, step) : std::max(target, step);
  };
  const auto is_shallow = [&](const Stop& stop) { return stop.depth <= max_depth; };
  if (forwards) {
    const auto from = std::ranges::upper_bound(stops_, position_, {}, &Stop::step);
    const auto found = std::find_if(from, stops_.end(), is_shallow);
    if (found != stops_.end()) consider(found->step);
  } else {
    const auto from = std::ranges::lower_bound(stops_, position_, {}, &Stop::step);
    const auto found = std::find_if(std::reverse_iterator(from), stops_.rend(), is_shallow);
    if (found != stops_.rend()) consider(found->step);
  }
  for (const Location line : breakpoints_) {
    const auto hits = line_steps_.find(line);
    if (hits == line_steps_.end()) continue;
    const auto next = std::ranges::upper_bound(hits->second, position_);
    if (forwards && next != hits->second.end()) consider(*next);
    if (!forwards && position_ > 0) consider(last_up_to(hits->second, position_ - 1).value_or(0));
  }
  return std::exchange(position_, target) != target;
}

bool Player::step_into(Direction direction) {
  return move(direction, kNone);
}

bool Player::step_over(Direction direction) {
  return move(direction, depth_at(position_));
}

bool Player::step_out(Direction direction) {
  return move(direction, depth_at(position_) - 1);
}

bool Player::run(Direction direction) {
  return move(direction, 0);
}

void Player::set_breakpoint(Location line, bool on) {
  if (on) {
    breakpoints_.insert(line);
  } else {
    breakpoints_.erase(line);
  }
}

std::vector<Player::StackFrame> Player::call_stack() const {
  std::vector<StackFrame> stack;
  Location at = location();
  for (uint32_t frame = frame_at(position_); frame != kNone; frame = frames_[frame].parent) {
    const Scope& scope = table_.scopes[frames_[frame].scope];
    stack.push_back({scope.name, scope.kind == Scope::Kind::Inlined, at});
    at = steps_[frames_[frame].caller_step].location();
  }
  return stack;
}

/// The step from which on writes count as changes, as seen from `step`.
uint32_t Player::line_start(uint32_t step) const {
  const uint32_t frame = frame_at(step);
  if (frame == kNone) return 0;
  const Stop* stop = last_stop(step);
  if (stop != nullptr && stop->step == step) return stop->previous;
  return std::max(stop == nullptr ? 0 : stop->step, frames_[frame].entered);
}

void Player::add_states(std::vector<VariableState>& states, uint32_t index, uint32_t since) const {
  const Variable& variable = table_.variables[index];
  const uint32_t resumed = last_up_to(resumes_, position_).value_or(0);
  std::vector<uint32_t> current;
  for (const auto& [name, steps] : writes_[index]) {
    const std::optional<uint32_t> last = last_up_to(steps, position_);
    if (!last || *last < since) continue;
    // It may have been written while recording was off.
    if (*last >= resumed || steps_[*last].kind() == StepKind::Input) current.push_back(*last);
  }
  std::ranges::sort(current);
  const auto lost = std::find_if(current.rbegin(), current.rend(), [&](uint32_t step) {
    return steps_[step].kind() == StepKind::Unknown;
  });
  current.erase(current.begin(), lost.base());
  if (current.empty()) return;
  const bool is_global = variable.scope == kNone;
  const Step last = steps_[current.back()];
  if (last.site().name == variable.name) {
    states.push_back({index, variable.name, last.value(), is_global, false, current.back()});
  } else if (variable.type == kNone) {
    for (const uint32_t step : current) {
      states.push_back({index, steps_[step].name(), steps_[step].value(), is_global, false, step});
    }
  } else {
    const uint32_t words = table_.types[variable.type].words;
    Value whole{variable.type, std::vector<uint32_t>(words), std::vector<bool>(words, true)};
    for (const uint32_t step : current) patch(whole, table_.types, variable, steps_[step]);
    states.push_back({index, variable.name, std::move(whole), is_global, false, current.back()});
  }
}

std::vector<Player::VariableState> Player::variables(size_t levels_up) const {
  std::vector<VariableState> states;
  if (steps_.size() == 0) return states;
  const auto add_scope = [&](uint32_t scope, uint32_t since) {
    const auto found = variables_by_scope_.find(scope);
    if (found == variables_by_scope_.end()) return;
    for (const uint32_t variable : found->second) add_states(states, variable, since);
  };
  uint32_t frame = frame_at(position_);
  uint32_t step = position_;
  for (; frame != kNone && levels_up > 0; --levels_up) {
    step = frames_[frame].caller_step;
    frame = frames_[frame].parent;
  }
  if (frame != kNone) {
    const uint32_t own = frames_[frame].scope;
    uint32_t scope = steps_[step].site().scope;
    const Stop* stop = scope == kNone ? last_stop(step) : nullptr;
    if (stop != nullptr) scope = steps_[stop->step].site().scope;
    if (scope == kNone || frame_of(table_.scopes, scope) != own) scope = own;
    for (; scope != own; scope = table_.scopes[scope].parent)
      add_scope(scope, frames_[frame].entered);
    add_scope(own, frames_[frame].entered);
  }
  add_scope(kNone, 0);
  const uint32_t changed_from = step == position_ ? line_start(step) : step;
  for (VariableState& state : states) state.changed = state.written_at >= changed_from;
  return states;
}

}  // namespace shaderprobe
