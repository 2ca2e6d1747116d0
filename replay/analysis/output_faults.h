// Whether a fault in an output matters depends on what takes the output: a target, or the next
// stage.
#pragma once

#include "replay/analysis/check.h"
#include "replay/session/session.h"

namespace shaderprobe {

/// By the variable of each output of the stage that the event's fragment shader reads: that
/// input's.
std::map<uint32_t, uint32_t> varyings_of(Target& target, const ShaderEvent& work, Stage stage);

/// Masks the findings whose output nothing uses, and drops those of a range that their target
/// holds.
void judge_outputs(Session& session, EventRange events, std::vector<Finding>& findings);

}  // namespace shaderprobe
