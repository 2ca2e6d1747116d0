#pragma once

#include "capture/layer/control.h"

namespace shaderprobe::layer {

/// What a driver does that we must work around. No other code asks which driver it is. All but the
/// last were seen in Mesa's lavapipe and llvmpipe, and are assumed of any driver on a CPU.
struct Quirks {
  /// It ends a shader's loops after 65,535 passes in all.
  bool caps_loops;
  /// It goes on computing for lanes that have left a loop, with reads that give 0. So a result from
  /// inside the loop may have changed when it is used afterwards, unless a real branch guards it.
  bool recomputes_after_loops;
  /// It interpolates a rectangle differently once its fragments read gl_PrimitiveID.
  bool primitive_id_changes_interpolation;
  /// It runs an invocation's instructions one after the other, where a GPU overlaps them.
  bool never_overlaps_work;
  /// It takes a timestamp in each tile as it gets there, and reports the last.
  bool timestamps_by_tile;
  /// It drops all draws of an OpenGL multi-draw if the first is empty.
  bool drops_draws_after_an_empty_one;
  /// It reads image views that RenderDoc has destroyed: see workarounds.h.
  bool reads_stale_views;
  /// It is a program on the host, so its times say nothing of a GPU's.
  bool times_mean_nothing;
  /// It runs both sides of a branch, with a mask, even if no lane takes one of them.
  bool runs_both_sides;
  /// It takes an unsized array to end at the highest constant index that is read, and refuses an
  /// atomic past that. Seen in NVIDIA's OpenGL, and assumed of any OpenGL.
  bool sizes_arrays_by_reads;
};

inline Quirks quirks_of(const Capabilities& caps) {
  return {.caps_loops = caps.is_cpu,
          .recomputes_after_loops = caps.is_cpu,
          .primitive_id_changes_interpolation = caps.is_cpu,
          .never_overlaps_work = caps.is_cpu,
          .timestamps_by_tile = caps.is_cpu,
          .drops_draws_after_an_empty_one = caps.is_cpu,
          .reads_stale_views = caps.is_cpu,
          .times_mean_nothing = caps.is_cpu,
          .runs_both_sides = caps.is_cpu,
          .sizes_arrays_by_reads = caps.glsl_version != 0};
}

}  // namespace shaderprobe::layer
