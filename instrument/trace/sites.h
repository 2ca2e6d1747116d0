#pragma once

#include "instrument/source/source.h"
#include "instrument/trace/formula.h"

namespace shaderprobe {

/// Each level adds to the one before.
enum class Detail : uint8_t {
  Inputs,      ///< No steps but the inputs: enough to tell which invocations ran.
  Lines,       ///< Lines, calls, branches, discards and outputs.
  Variables,   ///< Writes, arguments, results of calls, stores and atomics.
  Everything,  ///< Reads of textures and buffers, and results of built-in functions.
};
inline constexpr std::array<std::string_view, 4> kDetailNames = {"inputs", "lines", "variables",
                                                                 "everything"};

enum class StepKind : uint8_t {
  Line,
  Enter,
  Exit,  ///< With the function's result, if it has one.
  Input,
  Value,   ///< A write to a variable of the invocation's own.
  Read,    ///< From a texture, a buffer, shared memory or a large array.
  Store,   ///< To an image, a buffer, or anything else that other invocations can see.
  Atomic,  ///< With the old value.
  Result,  ///< Of a built-in function.
  Branch,  ///< With the condition or the selector.
  Emit,    ///< Of a geometry shader's vertex, after its outputs, or the end of a primitive.
  Output,
  Discard,
  End,      ///< A way to end that is no return and no discard, such as terminateRay.
  Resume,   ///< The shader has switched recording on; steps before this one are missing.
  Unknown,  ///< A variable has a new value that was not recorded, or no longer has one.
};
inline constexpr std::array<std::string_view, 16> kStepKindNames = {
    "line",   "enter",  "exit", "input",  "value",   "read", "store",  "atomic",
    "result", "branch", "emit", "output", "discard", "end",  "resume", "unknown"};

struct Variable {
  std::string name;
  TypeId type = kNone;     ///< None if it is too large; then only its elements are known.
  uint32_t scope = kNone;  ///< None for a global.
  bool is_output = false;
};

/// Whole variables of up to this many words are recorded at each write; of others, the element.
inline constexpr uint32_t kMaxWholeWords = 64;

/// A place in the shader where a step can happen.
///
/// Its words in a record: one for each index in the name; the shift, if `shifted`; the value; and
/// the operand.
struct Site {
  StepKind kind = StepKind::Line;
  std::string name;
  std::vector<uint32_t> index_at;  ///< The offsets in `name` where indices go.
  TypeId type = kNone;
  Location location;
  uint32_t scope = kNone;
  uint32_t instruction = kNone;  ///< Counted from 0 in the original module.

  /// A second value: a texture read's coordinate, or an atomic's operand.
  std::string operand_name;
  TypeId operand_type = kNone;

  uint32_t variable = kNone;
  bool is_whole = false;  ///< The value is all of a variable of at most kMaxWholeWords.
  /// The words of a whole variable that the write sets, before they are shifted left.
  uint64_t written = 0;
  bool shifted = false;
  bool is_argument = false;
  /// The variables that were read since the site before.
  std::vector<uint32_t> uses;

  /// For inputs and outputs.
  std::optional<uint32_t> interface_location;
  std::string built_in;

  /// By word, or empty: how the source computes the value.
  std::vector<Formula> formulas;
  uint32_t offset = 0;  ///< Of its words, after the record's tag.

  uint32_t value_offset() const {
    return static_cast<uint32_t>(index_at.size()) + (shifted ? 1 : 0);
  }
};

/// A word of a record that the GPU leaves out, as the host knows it already.
struct KnownWord {
  uint32_t at = 0;
  /// It is `word` of the latest run of this record, which may be its own. With none, `word` itself.
  uint32_t record = kNone;
  uint32_t word = 0;
};

/// Sites that always run together. The GPU writes one tag for them all, so a line costs nothing.
struct Record {
  uint32_t first_site = 0;
  uint32_t site_count = 0;
  uint32_t words = 0;
  /// The function or inlined call that is running when the record starts.
  uint32_t frame = kNone;
  /// In rising order.
  std::vector<KnownWord> known;
};

/// What it takes to read one shader's traces.
struct SiteTable {
  Source source;
  TypeTable types;
  std::vector<Scope> scopes;
  std::vector<Variable> variables;
  std::vector<Site> sites;
  std::vector<Record> records;
  /// The GPU pads each record, with its tag, to a multiple of this many words.
  uint32_t alignment = 1;
  /// By scope: a record that enters it, followed by one that leaves it. The decoder adds these
  /// where no probe does: around inlined calls, and across a pause.
  std::vector<uint32_t> scope_records;
  std::vector<std::string> warnings;
};

}  // namespace shaderprobe
