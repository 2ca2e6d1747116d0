#pragma once

#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// One word of a value, as ValueWords::flatten gives them. With no value, `word` is a constant.
struct WordOrigin {
  spirv::Id value = 0;
  uint32_t word = 0;

  auto operator<=>(const WordOrigin&) const = default;
};

/// Follows a word back through the instructions that only move it. Words with the same origin are
/// equal within one run of a block.
WordOrigin origin_of(Runtime& runtime, WordOrigin word);

}  // namespace shaderprobe
