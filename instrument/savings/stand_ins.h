#pragma once

#include <map>

#include "instrument/flow/effects.h"
#include "instrument/passes/value_words.h"

namespace shaderprobe {

/// The private variables by which the host steers an experiment, and hides it from the compiler.
struct ExperimentVariables {
  spirv::Id chosen = 0;  ///< The number of the experiment to run, from 1.
  spirv::Id zero = 0;
  /// What is mixed into this seems to reach an output, so the compiler must compute it.
  spirv::Id sink = 0;
};

/// The largest value that is kept alive or disguised.
inline constexpr uint32_t kMaxDisguisedWords = 16;

/// Keeps a driver's compiler from seeing through a skipped or a doubled span. It would otherwise
/// drop the work that only feeds skipped code, fold the code that follows it, and merge the two
/// copies of doubled code.
class StandIns {
 public:
  StandIns(spirv::Editor& editor, const ExperimentVariables& variables, Stage stage);

  /// Writes what runs in place of a span. Returns a value for each of its `results` that is a
  /// number.
  std::map<spirv::Id, spirv::Id> replace(spirv::Code& code, CodeSpan span,
                                         const std::vector<spirv::Id>& results);

  /// The values of variables, to be stored again.
  using Saved = std::map<spirv::Id, spirv::Id>;
  /// For the start of a span's copy. Adds to `renamed` a disguise for each value that it uses.
  Saved begin_copy(spirv::Code& code, CodeSpan span, std::map<spirv::Id, spirv::Id>& renamed);
  void end_copy(spirv::Code& code, CodeSpan span, const std::map<spirv::Id, spirv::Id>& renamed,
                const Saved& saved);
  /// The same value, as far as the compiler can tell another.
  spirv::Id disguise(spirv::Code& code, spirv::Id value, spirv::Id type);

 private:
  bool is_small(spirv::Id type);
  spirv::Id type_in(spirv::Id variable) const { return module_.pointee(module_.type_of(variable)); }
  spirv::Id load(spirv::Code& code, spirv::Id variable) const;
  /// Those that are small and the invocation's own.
  std::vector<spirv::Id> small_variables(const std::set<spirv::Id>& all);
  /// The small values that the span uses and the code before it computes.
  std::vector<spirv::Id> inputs_of(CodeSpan span);
  /// The small variables that the span reads and the code before it may have written.
  std::vector<spirv::Id> variables_read(CodeSpan span, const Effects& effects);
  /// Adds the words to the sink, and returns them mixed into one.
  spirv::Uint keep_alive(spirv::Code& code, const spirv::Words& words) const;
  spirv::Id mixed(spirv::Id value, spirv::Id type, spirv::Uint seed, uint32_t float_bits);

  const spirv::Module& module_;
  ValueWords values_;
  EffectFinder effects_;
  ExperimentVariables variables_;
  Stage stage_;
  /// A driver may rely on folding an index into an array of descriptors, so integers stay plain.
  bool indexes_descriptors_;
  uint32_t leaves_ = 0;
};

}  // namespace shaderprobe
