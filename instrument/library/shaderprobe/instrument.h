#pragma once

// Adds probes to a shader, for an engine that binds the record buffer itself. See docs/library.md.

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace shaderprobe::engine {

enum class Mode : uint8_t {
  Trace,    ///< The steps of the selected invocations.
  Counts,   ///< How often each function and line ran.
  Heatmap,  ///< The instructions that each pixel or thread ran.
  Printf,   ///< The shader's debugPrintfEXT messages.
  Check,    ///< Where NaNs arise, bad divisions and indices, and runaway loops.
};

/// A pixel, a global invocation id, a launch id, or a vertex's index and instance.
using Id = std::array<uint32_t, 3>;

struct Options {
  Mode mode = Mode::Trace;
  /// May be empty if the module has only one.
  std::string entry;
  /// Where the shader finds the record buffer, a storage buffer.
  uint32_t set = 7;
  uint32_t binding = 0;
  /// Keeps hidden fragments from running, which the probes' writes would make them do. Not for a
  /// shader that discards or writes depth.
  bool early_tests = false;
};

/// What one run is to record. It is data, so another needs no new pipeline.
struct Request {
  /// The invocations from `first` to `last`, inclusive in each component.
  Id first = {0, 0, 0};
  Id last = {~0U, ~0U, ~0U};
  /// Trace: the most invocations.
  uint32_t invocations = 16;
  /// Trace: the room for each, in words. Printf: the room for all messages.
  uint32_t words = 1U << 16;
  /// Heatmap: its cells.
  uint32_t width = 0, height = 0;
  /// Check: a loop is broken and reported after this many passes.
  uint32_t loop_limit = 50'000;
};

struct Place {
  std::string file;
  uint32_t line = 0;
};

struct Step {
  /// As in the JSON of a trace: "enter", "line", "value", "branch" and so on.
  std::string kind;
  /// The variable or function, its type, and its value as in `{1.5, 2}`. Each may be empty.
  std::string name, type, value;
  Place place;
};

struct Invocation {
  Id id;
  std::vector<Step> steps;
  /// Its last steps did not fit.
  bool truncated = false;
};

struct Function {
  std::string name;
  uint64_t calls = 0;
  /// Executed, with and without those of what it calls.
  uint64_t instructions = 0, own_instructions = 0;
};

struct Line {
  Place place;
  uint64_t hits = 0;
};

struct Message {
  Id id;
  std::string text;
  Place place;
};

struct Finding {
  /// "nan", "inf", "division-by-zero", "out-of-bounds" or "loop-limit".
  std::string kind;
  Place place;
  uint64_t count = 0;
  Id example;
};

/// Only the mode's own lists are filled.
struct Results {
  std::vector<Invocation> invocations;
  /// The same as a saved trace, which `shaderprobe trace` and the panel open.
  std::string trace_json;
  std::vector<Function> functions;
  std::vector<Line> lines;
  /// Row by row.
  std::vector<uint64_t> cells;
  std::vector<Message> messages;
  std::vector<Finding> findings;
  /// Invocations, messages or cells found no room.
  bool truncated = false;
  std::vector<std::string> warnings;
};

/// One shader with probes. Copies share it, and may be used from any thread. All functions throw
/// std::runtime_error.
class __attribute__((visibility("default"))) ProbedShader {
 public:
  ProbedShader(std::span<const uint32_t> spirv, const Options& options);

  /// For vkCreateShaderModule.
  const std::vector<uint32_t>& spirv() const;
  /// What the record buffer must hold before the draw or dispatch. That also gives its size.
  std::vector<uint32_t> records(const Request& request) const;
  /// Takes what the record buffer holds afterwards.
  Results read(const Request& request, std::span<const uint32_t> records) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace shaderprobe::engine
