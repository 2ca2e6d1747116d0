#pragma once

#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// A profile's counters and timers. Each invocation keeps its own and adds them to the buffer at
/// its end, unless counts_in_buffer.
class Sums {
 public:
  Sums(Runtime& runtime, uint32_t count);

  /// For the wrapper.
  void begin(spirv::Code& code) const;
  void add(spirv::Uint index, spirv::Uint::Operand value) const;
  /// The same sums, for adding to those from `first` on.
  Sums from(uint32_t first) const;
  /// The function to call at the invocation's ends.
  spirv::Id define_finish() const;

 private:
  spirv::Id slot(spirv::Uint index) const;
  spirv::Uint start_of_shard(spirv::Code& code) const;

  Runtime& runtime_;
  uint32_t count_;
  uint32_t first_ = 0;
  /// The array of sums, or else where they start in the buffer: 0 unless the invocation counts.
  spirv::Id variable_;
  spirv::Id add_to_buffer_ = 0;
};

}  // namespace shaderprobe
