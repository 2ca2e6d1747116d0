#pragma once

// Turns the records of a check into its result.

#include "replay/analysis/check.h"

namespace shaderprobe {

inline constexpr const char* kLoopsWereBroken =
    "loops were broken at their limit, which changes the outputs, and what later events read";

FaultRecord record_at(std::span<const uint32_t> words, uint32_t offset);
/// `words` start at the header's `data`.
Finding finding_of(uint32_t event, const StageSetup& setup, const FaultTable& table,
                   const FaultSite& site, std::span<const uint32_t> words);
void sort_findings(std::vector<Finding>& findings);

bool has_broken_loops(const CheckResult& result);
void warn_of_unreachable_limit(CheckResult& result, const layer::DeviceReport& device,
                               uint32_t loop_limit);

}  // namespace shaderprobe
