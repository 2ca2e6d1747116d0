#pragma once

#include "qt_extension/document/document.h"

namespace shaderprobe::ui {

/// The invocation that is shown, and the position in it. All views of the trace follow this.
class Playback : public QObject {
  Q_OBJECT

 public:
  using Move = bool (Player::*)(Player::Direction);

  explicit Playback(const Document& document);

  /// The accessors below it need an invocation.
  bool has_invocation() const { return indexed_ != nullptr; }
  size_t index() const { return index_; }
  const Invocation& invocation() const { return trace_->result.trace.invocations[index_]; }
  const Steps& steps() const { return invocation().steps; }
  const SiteTable& table() const { return steps().table(); }
  const Player& player() const { return indexed_->player; }
  const LineValues& lines() const { return indexed_->lines; }
  const Loops& loops() const { return indexed_->loops; }
  /// The chosen frame of the call stack, from the innermost, and its line.
  size_t frame() const { return frame_; }
  Location location() const;
  /// The innermost frame's variables at another step.
  std::vector<Player::VariableState> variables_at(uint32_t step) const;

  /// Starts at the end, where every line has its values.
  void choose(size_t invocation);
  void choose_frame(size_t frame);
  void seek(uint32_t step);
  void move(Move move, Player::Direction direction);
  /// To the next time that the line runs, or else to the first.
  void run_to(Location line);

  /// Where the next trace is to open: at a line's run with that number, or without one at its
  /// first value that is not finite, or else at its first run.
  struct Goal {
    LineName line;
    std::optional<size_t> run;
  };
  void aim_at(Goal goal) { goal_ = std::move(goal); }

  /// Breakpoints stay with a file's text, from one trace to the next.
  const std::set<uint32_t>& breakpoints(const SourceFile& file) {
    return breakpoints_[key_of(file)];
  }
  void toggle_breakpoint(const SourceFile& file, uint32_t line);

 Q_SIGNALS:
  /// Views into the invocation are about to become invalid.
  void invocation_leaving();
  void invocation_changed();
  void moved();

 private:
  static size_t key_of(const SourceFile& file);
  void leave();
  void reach(const Goal& goal);
  void apply_breakpoints();

  std::shared_ptr<const TraceInfo> trace_;
  std::shared_ptr<IndexedSteps> indexed_;
  std::optional<Goal> goal_;
  size_t index_ = 0;
  size_t frame_ = 0;
  std::map<size_t, std::set<uint32_t>> breakpoints_;
};

}  // namespace shaderprobe::ui
