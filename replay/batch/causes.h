// Tells what has changed in a capture since the baseline from what only follows from that.
#pragma once

#include "replay/batch/record.h"
#include "replay/compare/suspects.h"

namespace shaderprobe::batch {

/// Fills in the verdict's causes and effects. Returns, by the name of each resource that differs
/// through them, the index of the cause that weighs most on it.
std::map<std::string, size_t> find_causes(const Fingerprints& frames,
                                          const std::vector<Suspect>& suspects, Verdict& verdict);

/// Fingerprints tell alike events apart better than their costs do.
Matches matches_in(const std::vector<Suspect>& suspects, const Measurement& old,
                   const Measurement& now);

/// What a report says of a capture first, and what it folds away.
struct Outline {
  /// By cause: the regressions of that event.
  std::vector<std::vector<const Regression*>> of_causes;
  /// Those that only follow from the causes, and the rest.
  std::vector<const Regression*> following, others;
};
Outline outline_of(const Verdict& verdict);

/// A line of text, with the command that shows it if there is one.
struct VerdictLine {
  std::string text, command;
};
/// The causes with their regressions, the other regressions, and one line for all that follows.
/// Empty if there is no regression.
std::vector<VerdictLine> lines_of(const Verdict& verdict);

}  // namespace shaderprobe::batch
