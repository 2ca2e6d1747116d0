#pragma once

#include "instrument/spirv/instruction.h"

namespace shaderprobe::spirv {

struct Validation {
  enum class Verdict {
    Valid,
    Invalid,
    /// It uses something that is newer than the installed SPIRV-Tools.
    Unvalidated,
  };
  Verdict verdict;
  std::string message;
};

/// Checks a module by Vulkan's rules, allowing every block layout that a device may offer.
Validation validate(const Words& words);

}  // namespace shaderprobe::spirv
