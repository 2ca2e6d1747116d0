#pragma once

#include <map>
#include <set>

#include "instrument/trace/steps.h"

namespace shaderprobe {

/// Moves through one invocation's steps as a debugger would, in both directions.
///
/// At position N, steps 0 to N have happened. Stepping stops at line steps, where the line is about
/// to run, and at both ends. The indices that make seeking a binary search are built once.
class Player {
 public:
  enum class Direction : uint8_t { Forwards, Backwards };

  struct StackFrame {
    std::string function;
    bool inlined = false;
    Location location;  ///< The current line, or that of the call in progress.
  };

  struct VariableState {
    uint32_t variable;  ///< In the site table.
    std::string name;
    Value value;
    bool is_global = false;
    /// Written since the frame's previous line began.
    bool changed = false;
    uint32_t written_at = 0;
  };

  /// `steps` must outlive the player.
  explicit Player(const Steps& steps);

  uint32_t position() const { return position_; }
  bool at_end() const { return position_ + 1 >= steps_.size(); }
  Location location() const;
  void seek(uint32_t position);

  // Each returns whether the position changed. Stepping over and out also stop at breakpoints.
  bool step_into(Direction direction = Direction::Forwards);
  bool step_over(Direction direction = Direction::Forwards);
  bool step_out(Direction direction = Direction::Forwards);
  /// To the next breakpoint, or to the end.
  bool run(Direction direction = Direction::Forwards);

  void set_breakpoint(Location line, bool on = true);
  const std::set<Location>& breakpoints() const { return breakpoints_; }

  /// Innermost first.
  std::vector<StackFrame> call_stack() const;
  /// Those in scope in one frame of call_stack() that have a known value: locals, then globals.
  std::vector<VariableState> variables(size_t frame = 0) const;

  /// The steps at which each line began to run. Their number is the line's hits.
  const std::map<Location, std::vector<uint32_t>>& line_steps() const { return line_steps_; }

 private:
  struct Frame {
    uint32_t scope;
    uint32_t parent;
    uint32_t depth;
    uint32_t entered;
    uint32_t caller_step;  ///< The parent's last step before the call.
  };
  struct Stop {
    uint32_t step;
    uint32_t depth;
    uint32_t previous;  ///< The same frame's line step before this one, or its start.
  };
  /// The steps that wrote a variable, by the name written: its own, or an element's.
  using Writes = std::map<std::string, std::vector<uint32_t>>;

  uint32_t frame_at(uint32_t step) const;
  uint32_t depth_at(uint32_t step) const;
  const Stop* last_stop(uint32_t step) const;
  uint32_t line_start(uint32_t step) const;
  bool move(Direction direction, uint32_t max_depth);
  void add_states(std::vector<VariableState>& states, uint32_t variable, uint32_t since) const;

  const Steps& steps_;
  const SiteTable& table_;
  uint32_t position_ = 0;
  std::set<Location> breakpoints_;

  std::vector<Frame> frames_;
  std::vector<std::pair<uint32_t, uint32_t>> frame_changes_;  ///< Step, and the frame from it on.
  std::vector<Stop> stops_;
  std::vector<uint32_t> resumes_;
  std::map<Location, std::vector<uint32_t>> line_steps_;
  std::vector<Writes> writes_;
  std::map<uint32_t, std::vector<uint32_t>> variables_by_scope_;
};

}  // namespace shaderprobe
