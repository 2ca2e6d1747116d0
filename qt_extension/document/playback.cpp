#include "qt_extension/document/playback.h"

#include <cmath>

namespace shaderprobe::ui {
namespace {

bool is_finite(const TypeTable& types, const Value& value) {
  bool finite = true;
  if (!value.exists()) return finite;
  for_each_scalar(types, {value.type}, [&](Part part) {
    const auto test = [](auto number) { return std::isfinite(static_cast<double>(number)); };
    finite &= !value.is_set(part) || std::visit(test, value.scalar(types, part));
  });
  return finite;
}

}  // namespace

Playback::Playback(const Document& document) {
  connect(&document, &Document::changed, this, [this, &document] {
    if (trace_ == document.results().trace.value) return;
    leave();
    trace_ = document.results().trace.value;
    choose(trace_ ? trace_->first : 0);
    if (trace_ && goal_) reach(*std::exchange(goal_, std::nullopt));
  });
}

void Playback::reach(const Goal& goal) {
  constexpr size_t kMaxRuns = 20'000;
  if (!indexed_) return;
  const std::vector<SourceFile>& files = table().source.files;
  const Location line{
      static_cast<uint32_t>(std::ranges::find(files, goal.line.file, &SourceFile::name) -
                            files.begin()),
      goal.line.line};
  const auto found = player().line_steps().find(line);
  if (found == player().line_steps().end()) return;
  const std::vector<uint32_t>& runs = found->second;
  for (size_t run = 0; !goal.run && run < std::min(runs.size(), kMaxRuns); ++run) {
    const std::vector<uint32_t> values = lines().at(line, runs[run])->steps;
    for (const uint32_t step : values) {
      if (!is_finite(table().types, steps()[step].value())) return seek(step);
    }
  }
  seek(runs[std::min(goal.run.value_or(0), runs.size() - 1)]);
}

void Playback::leave() {
  if (indexed_) Q_EMIT invocation_leaving();
  indexed_.reset();
}

void Playback::choose(size_t invocation) {
  leave();
  index_ = invocation;
  frame_ = 0;
  if (trace_ && invocation < trace_->result.trace.invocations.size()) {
    indexed_ =
        invocation == trace_->first ? trace_->first_steps : std::make_shared<IndexedSteps>(steps());
    indexed_->player.seek(kNone);
    apply_breakpoints();
  }
  Q_EMIT invocation_changed();
  Q_EMIT moved();
}

Location Playback::location() const {
  return frame_ == 0 ? player().location() : player().call_stack().at(frame_).location;
}

std::vector<Player::VariableState> Playback::variables_at(uint32_t step) const {
  Player& player = indexed_->player;
  const uint32_t position = player.position();
  player.seek(step);
  std::vector<Player::VariableState> variables = player.variables();
  player.seek(position);
  return variables;
}

void Playback::choose_frame(size_t frame) {
  frame_ = frame;
  Q_EMIT moved();
}

void Playback::seek(uint32_t step) {
  if (!indexed_) return;
  indexed_->player.seek(step);
  choose_frame(0);
}

void Playback::move(Move move, Player::Direction direction) {
  if (indexed_ && (indexed_->player.*move)(direction)) choose_frame(0);
}

void Playback::run_to(Location line) {
  if (!indexed_) return;
  const auto runs = player().line_steps().find(line);
  if (runs == player().line_steps().end()) return;
  const auto next = std::ranges::upper_bound(runs->second, player().position());
  seek(next == runs->second.end() ? runs->second.front() : *next);
}

size_t Playback::key_of(const SourceFile& file) {
  size_t key = std::hash<std::string>()(file.name);
  for (const std::string& line : file.lines) key = key * 31 + std::hash<std::string>()(line);
  return key;
}

void Playback::toggle_breakpoint(const SourceFile& file, uint32_t line) {
  std::set<uint32_t>& lines = breakpoints_[key_of(file)];
  if (lines.erase(line) == 0) lines.insert(line);
  if (indexed_) apply_breakpoints();
}

void Playback::apply_breakpoints() {
  Player& player = indexed_->player;
  while (!player.breakpoints().empty()) player.set_breakpoint(*player.breakpoints().begin(), false);
  const std::vector<SourceFile>& files = table().source.files;
  for (uint32_t file = 0; file < files.size(); ++file) {
    for (const uint32_t line : breakpoints(files[file])) player.set_breakpoint({file, line});
  }
}

}  // namespace shaderprobe::ui
