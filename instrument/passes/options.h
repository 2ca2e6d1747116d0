#pragma once

#include <optional>
#include <string>

#include "instrument/clock.h"
#include "instrument/record_layout.h"
#include "instrument/records.h"

namespace shaderprobe {

struct ClockOptions {
  Clock clock = Clock::Subgroup;
  /// The clock's bits, of the low 32. Intervals are taken modulo its width, so it may wrap.
  uint32_t mask = ~0U;
  /// Whether the device overlaps work and favours its oldest invocations, as GPUs do. Probes then
  /// wait for results, and obey ProfilePart::settle_ticks.
  bool overlaps = true;

  auto operator<=>(const ClockOptions&) const = default;
};

/// A line as the user names it.
struct LineName {
  /// The end of a path. Empty for the entry point's file.
  std::string file;
  uint32_t line = 0;

  auto operator<=>(const LineName&) const = default;
};

/// Writing to a buffer makes a driver run a fragment shader before the depth and stencil tests.
enum class EarlyTests : uint8_t { AsDeclared, Force, Forbid };

/// What all passes need to know about the pipeline and the device.
struct ProbeOptions {
  /// All entry points are probed unless these narrow it down.
  std::optional<std::string> entry;
  std::optional<Stage> stage;

  /// The record buffer is a storage buffer here, unless it is reached by its address.
  uint32_t set = 7;
  uint32_t binding = 0;
  bool by_address = false;

  bool int64_atomics = false;
  bool subgroup_vote = false;
  bool subgroup_ballot = false;
  bool fine_derivatives = false;
  /// OpenGL ES cannot ask how many mips an image has.
  bool counts_mips = true;

  /// Built-ins that tell invocations apart, and that only some pipelines may read.
  bool read_primitive = false;
  bool read_layer = false;
  bool read_view = false;
  bool read_sample = false;

  EarlyTests early_tests = EarlyTests::AsDeclared;

  /// Only invocations count in which this variable, or this part of one, is given a value in the
  /// header's ranges.
  std::string watched;
  /// Only invocations count that the shader's own dbg_Enable... calls switch on.
  bool marked = false;
  /// Sums and products are recorded from a copy of the arithmetic: see passes/recomputed_values.h.
  bool recompute = false;
  /// The shader's header is not in the slot, but this entry of a table that the slot points to.
  /// While the slot is all zeros nothing is recorded, so one word switches an event on and off; and
  /// a ray tracing pipeline's shaders of one stage can each have a header.
  std::optional<uint32_t> table_entry;
  /// Unless the header's `flipped_rows` is 0, a key's y counts down from that many rows.
  bool may_flip_rows = false;
  /// A fragment may cover several pixels. Its key is then the first of them that is selected.
  bool may_be_coarse = false;
  /// The driver may end loops early: see passes/loop_cap.h.
  bool driver_caps_loops = false;
  /// See Quirks::sizes_arrays_by_reads.
  bool driver_sizes_arrays = false;
  /// See Quirks::recomputes_after_loops. Assumed of a driver that is not known.
  bool driver_recomputes_after_loops = true;

  auto operator<=>(const ProbeOptions&) const = default;
};

}  // namespace shaderprobe
