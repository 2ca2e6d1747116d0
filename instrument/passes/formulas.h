#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "instrument/spirv/module.h"
#include "instrument/trace/formula.h"

namespace shaderprobe {

/// The Variable or Site term that holds the first word of a value, if the trace shows it.
using ShownTerms = std::function<std::optional<FormulaTerm>(spirv::Id value)>;

/// For each component of a float or a vector of floats, how it is computed from constants and from
/// values that the trace shows. A formula is empty where it takes anything else.
std::vector<Formula> formulas_of(const spirv::Module& module, spirv::Id value,
                                 const ShownTerms& shown);

}  // namespace shaderprobe
