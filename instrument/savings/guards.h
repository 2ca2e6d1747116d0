#pragma once

#include "instrument/savings/savings_pass.h"
#include "instrument/savings/stand_ins.h"

namespace shaderprobe {

/// Puts each of the experiment's spans, or a copy of it, under a branch on whether the chosen
/// experiment is `number`. With 0, skipped code is behind a constant, and so is not compiled.
void guard_spans(spirv::Editor& editor, const ExperimentVariables& variables, Stage stage,
                 const Experiment& experiment, uint32_t number);

/// Readies a module for guard_spans, which splits blocks.
void prepare_for_guards(spirv::Editor& editor);

}  // namespace shaderprobe
