#pragma once

#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// Runs `use` with the index of a cell in the GridSize at the header's field `grid`. For one
/// outside it, the header is told the size that is needed, unless it has no grid.
inline void with_cell(Runtime& runtime, uint32_t grid, spirv::Uint x, spirv::Uint y,
                      const std::function<void(spirv::Uint)>& use) {
  spirv::Code& code = *x.code;
  const auto field = [grid](size_t bytes) { return grid + static_cast<uint32_t>(bytes / 4); };
  const spirv::Uint width = runtime.header(code, field(offsetof(GridSize, width)));
  const spirv::Uint height = runtime.header(code, field(offsetof(GridSize, height)));
  const auto need = [&](size_t bytes, spirv::Uint last) {
    runtime.buffer.atomic(spirv::Op::OpAtomicUMax, runtime.header_index(code, field(bytes)),
                          last + 1U);
  };
  code.when((x < width) & (y < height), [&] { use(y * width + x); },
            [&] {
              code.when(width.is_not(0U), [&] {
                need(offsetof(GridSize, needed_width), x);
                need(offsetof(GridSize, needed_height), y);
              });
            });
}

/// Runs `write` with the invocation's seat, if it wins one in the WriterElection at `at`. Returns
/// the best rank before this one's, which is 0 for the first to come.
inline spirv::Uint elect(RecordBuffer& buffer, spirv::Uint at, spirv::Uint rank,
                         spirv::Uint::Operand seats,
                         const std::function<void(spirv::Uint seat)>& write) {
  spirv::Code& code = *at.code;
  const spirv::Uint best = buffer.atomic(spirv::Op::OpAtomicUMax, at, rank);
  code.when(best <= rank, [&] {
    const spirv::Uint seat = buffer.atomic(spirv::Op::OpAtomicIAdd, at + 1U, 1U);
    code.when(seat < seats, [&] { write(seat); });
  });
  return best;
}

}  // namespace shaderprobe
