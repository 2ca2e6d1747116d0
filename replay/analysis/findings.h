#pragma once

// Turns the records of a check into its result.

#include "instrument/check/check_pass.h"
#include "replay/analysis/check.h"

namespace shaderprobe {

inline constexpr const char* kLoopsWereBroken =
    "loops were broken at their limit, which changes the outputs, and what later events read";

Finding finding_of(const StageSetup& setup, const RecordedFault& fault);

/// An echo is a NaN or an infinity that a stage writes out after an earlier stage made one.
void sort_and_drop_echoes(std::vector<Finding>& findings);

/// Whichever access comes second finds a race, so those of one pair of lines become one finding.
void add_race(std::vector<Finding>& findings, Finding race);

bool has_broken_loops(const CheckResult& result);
/// A loop past our limit is a finding, which says more than that the driver ended it later.
void forget_cuts_of_broken_loops(CheckResult& result);

}  // namespace shaderprobe
