#pragma once

#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// Runs `use` with the index of a cell in the header's grid. For one outside it, the header is told
/// the size that is needed, unless it has no grid.
inline void with_cell(Runtime& runtime, spirv::Uint x, spirv::Uint y,
                      const std::function<void(spirv::Uint)>& use) {
  spirv::Code& code = *x.code;
  const spirv::Uint width = runtime.header(code, HEADER_FIELD(width));
  const auto need = [&](uint32_t field, spirv::Uint last) {
    runtime.buffer.atomic(spirv::Op::OpAtomicUMax, runtime.header_index(code, field), last + 1U);
  };
  code.when((x < width) & (y < runtime.header(code, HEADER_FIELD(height))),
            [&] { use(y * width + x); },
            [&] {
              code.when(width.is_not(0U), [&] {
                need(HEADER_FIELD(needed_width), x);
                need(HEADER_FIELD(needed_height), y);
              });
            });
}

/// Lets one of the invocations that compete for the Contest at `at` run `win`. Returns the best
/// rank before this one's, which is 0 for the first to come.
inline spirv::Uint compete(RecordBuffer& buffer, spirv::Uint at, spirv::Uint rank,
                           const std::function<void()>& win) {
  spirv::Code& code = *at.code;
  const spirv::Uint best = buffer.atomic(spirv::Op::OpAtomicUMax, at, rank);
  code.when(best <= rank, [&] {
    code.when(buffer.atomic(spirv::Op::OpAtomicExchange, at + 1U, 1U).is(0U), win);
  });
  return best;
}

}  // namespace shaderprobe
